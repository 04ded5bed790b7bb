#include "front/tgsi/emit/resources.h"

#include <algorithm>

#include "base/limits.h"

namespace lanewise::tgsi {
namespace {

// A file's place here is its descriptor set.
constexpr File descriptor_sets[] = {File::buffer, File::constant, File::sampler,
                                    File::image,  File::view,     File::counter};

uint32_t set_of(File file) { return static_cast<uint32_t>(std::ranges::find(descriptor_sets, file) - descriptor_sets); }

std::string resource_name(File file, uint32_t slot) { return fmt::format("{}{}", name_of(file), slot); }

}  // namespace

Id Resources::block(File file, uint32_t slot, Id array) {
  const std::vector<spirv::BlockMember> members = {{resource_name(file, slot), array}};
  return file == File::constant ? build_.uniform_buffer(set_of(file), slot, members)
                                : build_.storage_buffer(set_of(file), slot, members);
}

Id Resources::constant(uint32_t buffer, Id index) {
  const uint32_t count = program_.declared(File::constant).at(buffer).elements;
  const std::optional<uint64_t> known = build_.module().scalar_constant_bits(index);
  if (program_.has_debug_info && (!known || *known >= count))
    build_.check_index(fmt::format("{}[{}]", name_of(File::constant), buffer), index, count);
  if (known && *known >= count) return build_.zero_register();

  const Id length = build_.uint_constant(count);
  Id& variable = variables_[{File::constant, buffer}];
  if (variable == Id::none)
    variable = block(File::constant, buffer, build_.array_type(build_.type_for(Scalar::f32, 4), length));
  const Id zero = build_.uint_constant(0);
  const auto at = [&](Id element) {
    return build_.as(Scalar::u32, build_.load(build_.access_chain(variable, {zero, element})));
  };
  if (known) return at(index);
  const Id is_declared = build_.less(index, length);
  return build_.select(is_declared, at(build_.select(is_declared, index, zero)), build_.zero_register());
}

Id Resources::words(File file, uint32_t slot) {
  // Every MEMORY register names the one shared memory.
  Id& variable = variables_[{file, file == File::memory ? 0 : slot}];
  if (variable != Id::none) return variable;
  if (file != File::memory) return variable = block(file, slot, build_.runtime_array_type(build_.uint_type()));

  if (program_.stage != Stage::GLCompute) build_.refuse(Failure::bad_input, "MEMORY is only for compute programs");
  const Id length = build_.uint_constant(limits::tgsi_shared_bytes / 4);
  variable = build_.global_variable(spv::StorageClass::Workgroup, build_.array_type(build_.uint_type(), length));
  build_.name(variable, name_of(file));
  return variable;
}

Id Resources::word(File file, uint32_t slot, Id index, const Instruction& access) {
  const Id variable = words(file, slot);
  if (file == File::memory) return build_.access_chain(variable, {index});
  qualify(variable, access);
  return build_.access_chain(variable, {build_.uint_constant(0), index});
}

Id Resources::bytes_in(File file, uint32_t slot) {
  if (file == File::memory) return build_.uint_constant(limits::tgsi_shared_bytes);
  if (file == File::constant) return build_.uint_constant(16 * program_.declared(file).at(slot).elements);
  const Id length = build_.emit(spv::Op::OpArrayLength, build_.uint_type(), {words(file, slot), 0});
  return build_.multiply(length, build_.uint_constant(4));
}

// TGSI qualifies an access, and SPIR-V's simple memory model a whole variable.
void Resources::qualify(Id variable, const Instruction& access) {
  const auto decorate_once = [&](spv::Decoration decoration) {
    if (!build_.module().decoration(variable, decoration)) build_.decorate(variable, decoration);
  };
  if (access.is_coherent || access.is_volatile) decorate_once(spv::Decoration::Coherent);
  if (access.is_volatile) decorate_once(spv::Decoration::Volatile);
}

Id Resources::opaque(File file, uint32_t slot, Id type) {
  const Id variable = build_.global_variable(spv::StorageClass::UniformConstant, type);
  build_.name(variable, resource_name(file, slot));
  build_.decorate(variable, spv::Decoration::DescriptorSet, {set_of(file)});
  build_.decorate(variable, spv::Decoration::Binding, {slot});
  return variable;
}

Image Resources::image_type(const Target& target, Format format, bool is_sampled) {
  // Vulkan has no rectangles.
  const spv::Dim dim = target.dim == spv::Dim::Rect ? spv::Dim::Dim2D : target.dim;
  const Id type =
      build_.type(spv::Op::OpTypeImage, {build_.type_for(format.texel), dim, target.is_shadow && is_sampled,
                                         target.is_array, target.is_multisampled, is_sampled ? 1 : 2, format.format});
  return {.type = type, .target = &target, .format = format};
}

Image Resources::storage_image(uint32_t slot, const Instruction& access) {
  Image& image = images_[{File::image, slot}];
  if (image.variable == Id::none) {
    const Declaration& declared = program_.declared(File::image).at(slot);
    const bool is_open = declared.format.format == spv::ImageFormat::Unknown && access.format;
    image = image_type(*declared.target, is_open ? *access.format : declared.format, false);
    image.variable = opaque(File::image, slot, image.type);
  }
  qualify(image.variable, access);
  return image;
}

const Image* Resources::texture(uint32_t slot, const Target& target) {
  const Key key = {File::sampler, slot};
  if (variables_.contains(key)) return nullptr;
  if (const auto known = images_.find(key); known != images_.end()) {
    return known->second.target->is_shaped_like(target) ? &known->second : nullptr;
  }
  Format format;
  const std::map<uint32_t, Declaration>& views = program_.declared(File::view);
  if (const auto declared = views.find(slot); declared != views.end()) {
    if (!declared->second.target->is_shaped_like(target)) return nullptr;
    format = declared->second.format;
  }
  Image& image = images_[key] = image_type(target, format, true);
  const bool has_sampler = target.dim != spv::Dim::Buffer;
  image.variable =
      opaque(File::sampler, slot, has_sampler ? build_.type(spv::Op::OpTypeSampledImage, {image.type}) : image.type);
  return &image;
}

Image Resources::view(uint32_t slot) {
  Image& image = images_[{File::view, slot}];
  if (image.variable == Id::none) {
    const Declaration& declared = program_.declared(File::view).at(slot);
    image = image_type(*declared.target, declared.format, true);
    image.variable = opaque(File::view, slot, image.type);
  }
  return image;
}

Id Resources::sampler(uint32_t slot) {
  const Key key = {File::sampler, slot};
  if (images_.contains(key)) return Id::none;
  Id& variable = variables_[key];
  if (variable == Id::none) variable = opaque(File::sampler, slot, build_.type(spv::Op::OpTypeSampler));
  return variable;
}

}  // namespace lanewise::tgsi
