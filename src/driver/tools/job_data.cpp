#include "driver/tools/job_data.h"

#include <algorithm>
#include <cstring>

#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "runtime/sampler_words.h"

namespace lanewise::driver {
namespace {

using spirv::ResourceKind;

// 0 unless every scalar is a float of one size.
uint8_t float_bits_in(const spirv::Layout& layout, const spirv::Module& module) {
  if (const auto scalar = layout.scalar()) return scalar->kind == spirv::ScalarKind::floating_point ? scalar->bits : 0;
  const bool is_struct = module.at(layout.type()).opcode() == spv::Op::OpTypeStruct;
  if (is_struct && layout.part_count() == 0) return 0;
  const uint8_t bits = float_bits_in(layout.part(0), module);
  for (uint32_t index = 1; is_struct && index < layout.part_count(); ++index) {
    if (float_bits_in(layout.part(index), module) != bits) return 0;
  }
  return bits;
}

bool is_block(ResourceKind kind) {
  return kind == ResourceKind::storage_buffer || kind == ResourceKind::uniform_buffer;
}

bool is_storage(ResourceKind kind) {
  return kind == ResourceKind::storage_buffer || kind == ResourceKind::storage_image ||
         kind == ResourceKind::storage_texel_buffer;
}

// What follows AS.
std::string_view use_of(ResourceKind kind) {
  constexpr std::string_view uses[] = {"storage",
                                       "uniform",
                                       "storage_image",
                                       "sampled_image",
                                       "combined_image_sampler",
                                       "",
                                       "storage_texel_buffer",
                                       "uniform_texel_buffer"};
  return uses[static_cast<size_t>(kind)];
}

std::string place_of(const spirv::Resource& resource) {
  return fmt::format("DESCRIPTOR_SET {} BINDING {}", resource.set, resource.binding);
}

uintptr_t start_of(Buffer memory) { return reinterpret_cast<uintptr_t>(memory.data()); }
uintptr_t end_of(Buffer memory) { return start_of(memory) + memory.size(); }

// A descriptor that the shader does not use may outlive its memory. What is gone reads as zero.
std::vector<std::byte> copy_of_what_remains(Buffer memory) {
  const size_t page = getpagesize();
  std::vector<std::byte> bytes(memory.size());
  for (size_t done = 0; done < bytes.size();) {
    const iovec from = {&memory[done], bytes.size() - done};
    const iovec to = {&bytes[done], from.iov_len};
    const ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    if (count < 0 && errno != EFAULT) return {memory.begin(), memory.end()};
    done += count > 0 ? count : page - (start_of(memory) + done) % page;
  }
  return bytes;
}

JobStore store_over(const Image& image, JobStore::Kind kind) {
  JobStore store = {.kind = kind, .format = image.format};
  const ImageLevel& level = image.levels[0];
  if (image.level_count == 0 || level.width == 0) return store;
  store.level = level;
  store.memory = {level.data, bytes_spanned(level, image.format)};
  const Channel& red = image.format.channels[0];
  if (red.encoding == Encoding::sfloat && !image.format.has_stencil) store.float_bits = red.bits;
  return store;
}

bool is_same_view(const JobStore& one, const JobStore& other) {
  const auto identity = [](const JobStore& store) {
    return std::tuple(store.kind, store.format, start_of(store.memory), store.memory.size(), store.level.width,
                      store.level.height, store.level.depth);
  };
  return identity(one) == identity(other);
}

std::string sampler_options(const Sampler& sampler) {
  const auto word = [](const auto& words, auto value) { return words[static_cast<size_t>(value)]; };
  std::string text = fmt::format(
      "MAG_FILTER {} MIN_FILTER {} BORDER_COLOR float_{} MIN_LOD {} MAX_LOD {} \\\n"
      "  ADDRESS_MODE_U {} ADDRESS_MODE_V {} ADDRESS_MODE_W {}",
      word(filter_words, sampler.magnify), word(filter_words, sampler.minify), word(border_words, sampler.border),
      sampler.min_lod, sampler.max_lod, word(address_words, sampler.address[0]),
      word(address_words, sampler.address[1]), word(address_words, sampler.address[2]));
  if (!sampler.normalized_coordinates) text += " UNNORMALIZED_COORDS";
  if (sampler.compare != CompareOp::never)
    text += fmt::format(" COMPARE on COMPARE_OP {}", word(compare_words, sampler.compare));
  return text;
}

}  // namespace

std::vector<std::byte> JobStore::contents() const {
  std::vector<std::byte> bytes = copy_of_what_remains(memory);
  if (kind == Kind::buffer) return bytes;
  const size_t row_bytes = size_t{level.width} * format.bytes;
  size_t packed = 0;
  for (size_t slice = 0; slice < level.depth; ++slice) {
    for (size_t row = 0; row < level.height; ++row, packed += row_bytes)
      std::memmove(&bytes[packed], &bytes[slice * level.slice_pitch + row * level.row_pitch], row_bytes);
  }
  bytes.resize(packed);
  return bytes;
}

std::string JobStore::declaration(std::string_view as) const {
  if (kind == Kind::texel_buffer)
    return fmt::format("BUFFER {} DATA_TYPE {} SIZE {}", as, format_name(format), level.width);
  if (kind == Kind::image) {
    return fmt::format("IMAGE {} FORMAT {} DIM_{}D WIDTH {} HEIGHT {}{}", as, format_name(format),
                       level.depth > 1 ? 3 : 2, level.width, level.height,
                       level.depth > 1 ? fmt::format(" DEPTH {}", level.depth) : "");
  }
  const uint64_t bytes = memory.empty() ? vacant_bytes : memory.size();
  if (float_bits != 0) {
    const std::string_view type = float_bits == 16 ? "float16" : float_bits == 32 ? "float" : "double";
    return fmt::format("BUFFER {} DATA_TYPE {} SIZE {}", as, type, bytes * 8 / float_bits);
  }
  const uint32_t width = bytes % 4 == 0 ? 4 : 1;
  return fmt::format("BUFFER {} DATA_TYPE uint{} SIZE {}", as, 8 * width, bytes / width);
}

Result<JobData> JobData::of(const Kernel& kernel, const Bindings& bindings) {
  JobData data;
  const std::vector<Slot> slots = slots_of(kernel, bindings);
  data.join_buffers(slots);
  for (const Slot& slot : slots) {
    std::string line;
    if (is_block(slot.first.kind)) {
      line = data.bind_buffers(slot);
    } else {
      line = LW_TRY(slot.first.kind == ResourceKind::sampler ? data.bind_samplers(slot) : data.bind_texels(slot));
    }
    data.bind_lines_ += fmt::format("  BIND {}\n", line);
  }
  LW_TRY(data.check_overlaps());
  return data;
}

std::vector<JobData::Slot> JobData::slots_of(const Kernel& kernel, const Bindings& bindings) {
  std::vector<Slot> slots;
  for (const spirv::Resource& resource : kernel.entry_point().resources) {
    if (slots.empty() || slots.back().first.set != resource.set || slots.back().first.binding != resource.binding)
      slots.push_back({resource, bindings.at(resource.set, resource.binding)});
    Slot& slot = slots.back();
    const bool writes = resource.writable && is_storage(resource.kind);
    if (is_block(resource.kind)) {
      const spirv::Layout layout(kernel.module(), resource.type, spirv::Packing::decorated);
      slot.least_bytes = std::max(slot.least_bytes, layout.size());
      const uint8_t bits = float_bits_in(layout, kernel.module());
      if (writes) slot.float_bits = !slot.is_written || slot.float_bits == bits ? bits : 0;
    }
    slot.is_written |= writes;
  }
  return slots;
}

JobStore& JobData::add_store(JobStore store) {
  constexpr std::string_view stems[] = {"buffer", "texels", "image"};
  store.name = fmt::format("{}{}", stems[static_cast<size_t>(store.kind)], stores_.size());
  return stores_.emplace_back(std::move(store));
}

// Ranges that overlap become parts of one buffer, so that they alias in the job too.
void JobData::join_buffers(std::span<const Slot> slots) {
  std::vector<Buffer> ranges;
  for (const Slot& slot : slots) {
    for (const Descriptor& descriptor : slot.descriptors) {
      if (is_block(slot.first.kind) && !descriptor.buffer.empty()) ranges.push_back(descriptor.buffer);
    }
  }
  std::ranges::sort(ranges, {}, start_of);
  for (const Buffer range : ranges) {
    if (stores_.empty() || end_of(stores_.back().memory) <= start_of(range)) add_store({.memory = range});
    Buffer& joined = stores_.back().memory;
    joined = {joined.data(), std::max(end_of(joined), end_of(range)) - start_of(joined)};
  }
}

std::string JobData::bind_buffers(const Slot& slot) {
  std::string names;
  std::string offsets;
  std::string ranges;
  bool is_partial = false;
  const JobStore* stand_in = nullptr;
  for (const Descriptor& descriptor : slot.descriptors) {
    const Buffer range = descriptor.buffer;
    if (range.empty()) {
      if (stand_in == nullptr) stand_in = &add_store({.vacant_bytes = slot.least_bytes});
      names += " " + stand_in->name;
      offsets += " 0";
      ranges += " -1";
      continue;
    }
    JobStore& store =
        *std::ranges::find_if(stores_, [&](const JobStore& each) { return end_of(each.memory) > start_of(range); });
    const uint64_t offset = start_of(range) - start_of(store.memory);
    if (slot.is_written) {
      const bool fits = slot.float_bits != 0 && (8 * (offset | store.memory.size())) % slot.float_bits == 0;
      store.float_bits = fits && (!store.is_written || store.float_bits == slot.float_bits) ? slot.float_bits : 0;
      store.is_written = true;
    }
    names += " " + store.name;
    offsets += fmt::format(" {}", offset);
    ranges += fmt::format(" {}", range.size());
    is_partial |= range.size() != store.memory.size();
  }
  return fmt::format("BUFFER{}{} AS {} {}{}", slot.first.is_array ? "_ARRAY" : "", names, use_of(slot.first.kind),
                     place_of(slot.first),
                     is_partial ? fmt::format(" DESCRIPTOR_OFFSET{} DESCRIPTOR_RANGE{}", offsets, ranges) : "");
}

Result<std::string> JobData::bind_texels(const Slot& slot) {
  const ResourceKind kind = slot.first.kind;
  const bool is_row = kind == ResourceKind::storage_texel_buffer || kind == ResourceKind::uniform_texel_buffer;
  std::string names;
  const Sampler* sampler = nullptr;
  for (const Descriptor& descriptor : slot.descriptors) {
    const Image& image = *descriptor.image;
    if (!is_storage(kind) && image.level_count > 1)
      return unsupported({}, "{} has several mip levels, and a job can fill only the first", describe(slot.first));
    if (!is_storage(kind) && image.swizzles != identity_swizzles)
      return unsupported({}, "{} has a swizzle, which a job cannot give it", describe(slot.first));
    if (kind == ResourceKind::combined_image_sampler && image.level_count != 0) {
      if (sampler != nullptr && *sampler != *descriptor.sampler)
        return unsupported({}, "{} has several samplers, and a job gives an array only one", describe(slot.first));
      sampler = descriptor.sampler;
    }
    const JobStore wanted = store_over(image, is_row ? JobStore::Kind::texel_buffer : JobStore::Kind::image);
    const auto known = std::ranges::find_if(stores_, [&](const JobStore& each) { return is_same_view(each, wanted); });
    JobStore& store = known != stores_.end() ? *known : add_store(wanted);
    store.is_written |= slot.is_written && !store.memory.empty();
    names += " " + store.name;
  }
  std::string use(use_of(kind));
  if (kind == ResourceKind::combined_image_sampler)
    use += " SAMPLER " + LW_TRY(sampler_name(sampler != nullptr ? *sampler : Sampler()));
  return fmt::format("BUFFER{}{} AS {} {}", slot.first.is_array ? "_ARRAY" : "", names, use, place_of(slot.first));
}

Result<std::string> JobData::bind_samplers(const Slot& slot) {
  std::string names;
  for (const Descriptor& descriptor : slot.descriptors) names += " " + LW_TRY(sampler_name(*descriptor.sampler));
  return fmt::format("SAMPLER{}{} {}", slot.first.is_array ? "_ARRAY" : "", names, place_of(slot.first));
}

Result<std::string> JobData::sampler_name(const Sampler& sampler) {
  // With one mip level, all that a bias can do is to choose the filter.
  if (sampler.lod_bias != 0 && sampler.magnify != sampler.minify)
    return unsupported({}, "a sampler has a bias for the level of detail, which a job cannot give it");
  const size_t index = std::ranges::find(samplers_, sampler) - samplers_.begin();
  std::string name = fmt::format("sampler{}", index);
  if (index == samplers_.size()) {
    samplers_.push_back(sampler);
    sampler_lines_ += fmt::format("SAMPLER {} {}\n", name, sampler_options(sampler));
  }
  return name;
}

Result<> JobData::check_overlaps() const {
  for (const JobStore& one : stores_) {
    if (std::max<uint64_t>(one.memory.size(), one.vacant_bytes) > limits::buffer_bytes)
      return unsupported({}, "it binds 4 GiB or more in one piece, which is more than a job's buffer holds");
    const auto overlaps = [&](const JobStore& other) {
      return &other != &one && start_of(one.memory) < end_of(other.memory) &&
             start_of(other.memory) < end_of(one.memory);
    };
    if (one.is_written && std::ranges::any_of(stores_, overlaps))
      return unsupported({}, "it writes memory that it also binds as another format or shape, which a job cannot do");
  }
  return {};
}

}  // namespace lanewise::driver
