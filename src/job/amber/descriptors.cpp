#include "job/amber/descriptors.h"

#include "base/error.h"

namespace lanewise::job {
namespace {

Sampler runtime_sampler(const amber::Sampler& sampler) {
  return {.magnify = sampler.magnify,
          .minify = sampler.minify,
          .address = sampler.address,
          .border = sampler.border,
          .compare = sampler.compares ? sampler.compare : CompareOp::never,
          .normalized_coordinates = sampler.normalized_coordinates,
          .min_lod = sampler.min_lod,
          .max_lod = sampler.max_lod};
}

Result<Buffer> window_of(const JobBuffer& buffer, const amber::Descriptor& descriptor) {
  const Buffer bytes = buffer.bytes();
  const uint64_t end = descriptor.offset + descriptor.range.value_or(1);
  if (end > bytes.size()) {
    return error({}, "the binding reaches byte {} of '{}', which has {} bytes", end - 1, buffer.name(), bytes.size());
  }
  return bytes.subspan(descriptor.offset, descriptor.range.value_or(std::dynamic_extent));
}

Result<Image> view_of(const JobBuffer& buffer, const amber::Binding& binding) {
  if (!buffer.layout.format) return error({}, "'{}' holds matrices or structs, which are not texels", buffer.name());
  if (binding.kind == amber::BindingKind::texel_buffer) {
    return image_over(buffer.bytes().data(), *buffer.layout.format, buffer.element_count());
  }
  const Image* const image = buffer.image();
  if (image == nullptr) return error({}, "'{}' has no width and height; declare it with IMAGE", buffer.name());
  if (binding.base_mip_level >= image->level_count) {
    return error({}, "'{}' has no mip level {}; its last is {}", buffer.name(), binding.base_mip_level,
                 image->level_count - 1);
  }
  return levels_from(*image, binding.base_mip_level);
}

Result<Descriptor> resolve(const amber::Descriptor& written, const amber::Binding& binding, const amber::Script& script,
                           std::span<const JobBuffer> buffers, Descriptors& owner) {
  Descriptor descriptor;
  if (written.sampler) {
    owner.samplers.push_back(std::make_unique<Sampler>(runtime_sampler(script.samplers[written.sampler->index])));
    descriptor.sampler = owner.samplers.back().get();
  }
  if (!written.buffer) return descriptor;

  const JobBuffer& buffer = buffers[written.buffer->index];
  if (buffer.bytes().empty()) return error({}, "'{}' is empty, so it cannot be bound", buffer.name());
  if (binding.kind == amber::BindingKind::buffer) {
    descriptor.buffer = LW_TRY(window_of(buffer, written));
  } else {
    const Image view = LW_TRY(view_of(buffer, binding));
    descriptor.image = owner.views.emplace_back(std::make_unique<Image>(view)).get();
  }
  return descriptor;
}

}  // namespace

Result<Descriptors> bind_pipeline(const amber::Script& script, const amber::Pipeline& pipeline,
                                  std::span<const JobBuffer> buffers) {
  Descriptors result;
  if (pipeline.push_constants) result.bindings.push_constants = buffers[pipeline.push_constants->index].bytes();
  for (const auto& [slot, binding] : pipeline.bindings) {
    for (uint32_t index = 0; index < binding.descriptors.size(); ++index) {
      const Result<Descriptor> descriptor = resolve(binding.descriptors[index], binding, script, buffers, result);
      if (!descriptor) return located(descriptor.error(), binding.location);
      result.bindings.bind(slot.first, slot.second, *descriptor, index);
    }
  }
  return result;
}

}  // namespace lanewise::job
