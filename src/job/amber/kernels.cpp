#include "job/amber/kernels.h"

#include <numeric>

#include <lanewise/passes.h>

#include "base/error.h"
#include "job/amber/element.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

uint32_t subgroup_size_of(const amber::SubgroupControl& control, const SubgroupSizes& sizes, uint32_t otherwise) {
  switch (control.size) {
    case amber::SubgroupControl::Size::any: return otherwise;
    case amber::SubgroupControl::Size::smallest: return sizes.smallest;
    case amber::SubgroupControl::Size::largest: return sizes.largest;
    case amber::SubgroupControl::Size::exact: return control.exact_size;
  }
  LW_UNREACHABLE();
}

// As in Vulkan, a value for an id that the shader lacks has no effect.
Result<std::map<uint32_t, uint64_t>> specialization_of(const amber::Attached& pipeline, const spirv::Module& module,
                                                       const std::shared_ptr<const Source>& source) {
  std::map<uint32_t, uint64_t> bits;
  for (const spirv::SpecConstant& constant : spirv::spec_constants(module)) {
    const auto found = pipeline.specializations.find(constant.spec_id);
    if (found == pipeline.specializations.end()) continue;

    const auto& [scalar, value] = found->second;
    const spirv::ScalarType type = scalar_type_of(scalar);
    const bool is_float = constant.type.kind == spirv::ScalarKind::floating_point;
    if (is_float ? type.bits != constant.type.bits : type.bits < constant.type.bits) {
      return error({source, value.line, value.column}, "constant {} is of type {}, but this value has {} bits",
                   constant.spec_id, scalar_type_name(constant.type), type.bits);
    }
    bits[constant.spec_id] = LW_TRY(bits_of(value, type, source));
  }
  return bits;
}

Result<> check_entry_point(const amber::Pipeline& pipeline, const spirv::Module& module) {
  if (LW_TRY(spirv::find_entry_point(module, pipeline.entry_point)).stage == spv::ExecutionModel::GLCompute) return {};
  return error(pipeline.location, "the entry point '{}' is not a compute shader", pipeline.entry_point);
}

// Vulkan fills subgroups where their size divides the workgroup's width, so one that is left open shrinks until it
// does.
Result<uint32_t> size_that_fills(const amber::Pipeline& pipeline, const spirv::Module& module,
                                 const KernelOptions& options, const SubgroupSizes& sizes) {
  spirv::Module specialized = module.clone();
  LW_TRY(passes::specialize(specialized, options.specialization));
  const uint32_t width = LW_TRY(spirv::find_entry_point(specialized, options.entry)).workgroup_size[0];
  const uint32_t size = options.subgroup_size != 0 ? options.subgroup_size : sizes.usual;
  if (width % size == 0) return size;
  if (pipeline.subgroup.size != amber::SubgroupControl::Size::any) {
    return error(pipeline.location, "subgroups of {} cannot be FULLY_POPULATED in a workgroup that is {} wide", size,
                 width);
  }
  // No GPU can fill any other, yet published jobs ask for it and expect a partial subgroup.
  return width % sizes.smallest == 0 ? std::gcd(width, size) : size;
}

}  // namespace

Result<Kernel*> Kernels::kernel_for(const amber::Pipeline& pipeline) {
  const spirv::Module& module = job_.shaders[pipeline.shader.index].module;
  const SubgroupSizes sizes = device_.subgroup_sizes();
  KernelOptions options = {.entry = pipeline.entry_point,
                           .specialization = LW_TRY(specialization_of(pipeline, module, job_.script->source)),
                           .subgroup_size = subgroup_size_of(pipeline.subgroup, sizes, subgroup_size_)};
  if (pipeline.subgroup.is_fully_populated)
    options.subgroup_size = LW_TRY(size_that_fills(pipeline, module, options, sizes));

  std::unique_ptr<Kernel>& kernel =
      built_[{pipeline.shader, options.entry, options.specialization, options.subgroup_size}];
  if (!kernel) {
    LW_TRY(check_entry_point(pipeline, module));
    kernel = LW_TRY(device_.create_kernel(module, options));
  }
  return kernel.get();
}

Result<std::unique_ptr<Renderer>> Kernels::renderer_for(const amber::Pipeline& pipeline) {
  const auto code_of = [&](const amber::Attached& attached) -> Result<StageCode> {
    const spirv::Module& module = job_.shaders[attached.shader.index].module;
    return StageCode{&module,
                     {attached.entry_point, LW_TRY(specialization_of(attached, module, job_.script->source)),
                      subgroup_size_of(pipeline.subgroup, device_.subgroup_sizes(), subgroup_size_)}};
  };
  const std::optional<amber::Attached>& fragment = pipeline.graphics->fragment;
  StageCode second = fragment ? LW_TRY(code_of(*fragment)) : StageCode();
  if (fragment) give_framebuffer_height(second, pipeline.graphics->state.size[1]);
  return device_.create_renderer(LW_TRY(code_of(pipeline)), second);
}

}  // namespace lanewise::job
