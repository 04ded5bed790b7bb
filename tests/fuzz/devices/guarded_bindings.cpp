#include "fuzz/devices/guarded_bindings.h"

#include <algorithm>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/owned_image.h"

namespace lanewise::test {
namespace {

constexpr std::byte guard{0xA5};
constexpr size_t buffer_sizes[] = {4, 20, 64, 252, 1024, 4096, 16388};
constexpr uint32_t most_descriptors = 16;  // a longer array is left short, and so is refused

const size_t page_bytes = sysconf(_SC_PAGESIZE);

Format format_for(const spirv::Module& module, const spirv::Instruction& image, std::mt19937& random) {
  if (const std::optional<Format> declared = format_of(spv::ImageFormat{image.operand(6)})) return *declared;
  const spirv::ScalarType texel = spirv::scalar_type(module, image.id_operand(0)).value_or(spirv::ScalarType());
  if (texel.kind == spirv::ScalarKind::floating_point) {
    constexpr const char* names[] = {"R8G8B8A8_UNORM", "R32G32B32A32_SFLOAT", "R16_SFLOAT", "R8G8B8_SRGB",
                                     "D32_SFLOAT"};
    return *format_named(names[random() % std::size(names)]);
  }
  const char sign = texel.kind == spirv::ScalarKind::signed_integer ? 'S' : 'U';
  return *format_named(fmt::format("R{}_{}INT", texel.bits == 64 ? 64 : 32, sign));
}

}  // namespace

GuardedBindings::GuardedBindings(const Kernel& kernel, std::mt19937& random) : random_(random) {
  const auto any_buffer = [&] { return new_buffer(buffer_sizes[random_() % std::size(buffer_sizes)]); };
  for (const spirv::Resource& resource : kernel.entry_point().resources) {
    const uint32_t count = resource.count == 0 ? 3 : std::min(resource.count, most_descriptors);
    for (uint32_t index = 0; index < count; ++index) {
      Descriptor descriptor = {.sampler = new_sampler()};
      if (resource.kind <= spirv::ResourceKind::uniform_buffer) {
        bindings_.addressable.push_back(descriptor.buffer = any_buffer());
      } else if (resource.kind != spirv::ResourceKind::sampler) {
        descriptor.image = new_image(kernel.module(), resource);
      }
      bindings_.bind(resource.set, resource.binding, descriptor, index);
    }
  }
  bindings_.push_constants = any_buffer();
}

GuardedBindings::~GuardedBindings() {
  for (const Mapping& each : mappings_) munmap(each.pages.data() - page_bytes, each.pages.size() + 2 * page_bytes);
}

bool GuardedBindings::are_guards_whole() const {
  const auto is_guard = [](std::byte each) { return each == guard; };
  return std::ranges::all_of(mappings_, [&](const Mapping& each) {
    return std::all_of(each.pages.data(), each.bytes.data(), is_guard) &&
           std::all_of(std::to_address(each.bytes.end()), std::to_address(each.pages.end()), is_guard);
  });
}

Buffer GuardedBindings::new_buffer(size_t size) {
  const size_t usable = (size / page_bytes + 1) * page_bytes;
  void* const start = mmap(nullptr, usable + 2 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  LW_ASSERT(start != MAP_FAILED);
  const Buffer pages(static_cast<std::byte*>(start) + page_bytes, usable);
  LW_ASSERT(mprotect(pages.data(), usable, PROT_READ | PROT_WRITE) == 0);
  std::memset(pages.data(), static_cast<int>(guard), usable);

  const Buffer bytes = random_() % 4 == 0 ? pages.first(size) : pages.last(size);
  // Small words make loops end and indices land near the edges.
  const uint32_t mask = random_() % 3 == 0 ? UINT32_MAX : random_() % 2 == 0 ? 0xFF : 7;
  for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
    const uint32_t word = random_() & mask;
    std::memcpy(&bytes[at], &word, std::min(sizeof word, size - at));
  }
  mappings_.push_back({pages, bytes});
  return bytes;
}

const Image* GuardedBindings::new_image(const spirv::Module& module, const spirv::Resource& resource) {
  const spirv::Instruction* type = &module.at(resource.type);
  if (type->opcode() == spv::Op::OpTypeSampledImage) type = &module.at(type->id_operand(0));
  const spv::Dim dimensions{type->operand(1)};
  const bool is_cube = dimensions == spv::Dim::Cube;
  const bool is_row = dimensions == spv::Dim::Dim1D || dimensions == spv::Dim::Buffer;
  const uint32_t layers = type->operand(3) != 0 || dimensions == spv::Dim::Dim3D ? 1 + random_() % 3 : 1;
  const uint32_t width = 1 + random_() % 20;
  const uint32_t height = is_cube ? width : is_row ? 1 : 1 + random_() % 9;
  const uint32_t depth = is_cube ? 6 * layers : layers;
  const Format format = format_for(module, *type, random_);
  const Buffer texels = new_buffer(size_t{format.bytes} * width * height * depth);
  return &images_.emplace_back(image_over(texels.data(), format, width, height, depth));
}

const Sampler* GuardedBindings::new_sampler() {
  const auto filter = static_cast<Filter>(random_() % 2);
  const auto mode = static_cast<AddressMode>(random_() % 5);
  return &samplers_.emplace_back(Sampler{.magnify = filter, .minify = filter, .address = {mode, mode, mode}});
}

}  // namespace lanewise::test
