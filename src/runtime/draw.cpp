#include "runtime/draw.h"

#include "base/error.h"
#include "base/limits.h"
#include "spirv/scalar_text.h"

namespace lanewise {
namespace {

Result<> check_target(const Image& target, const DrawState& state, bool is_for_depth) {
  const ImageLevel& level = target.levels[0];
  if (level.width < state.size[0] || level.height < state.size[1]) {
    return error({}, "a target is {} by {}, which is smaller than the framebuffer", level.width, level.height);
  }
  if ((target.format.has_depth || target.format.has_stencil) == is_for_depth) return {};
  return error({}, "the format {} cannot hold {}", format_name(target.format),
               is_for_depth ? "depth or stencil" : "colour");
}

Result<> check_attributes(const StageView& vertex, const Draw& draw) {
  const spirv::Module& module = vertex.module;
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() != spv::Op::OpVariable || spv::StorageClass{global.operand(0)} != spv::StorageClass::Input)
      continue;
    const auto location = module.decoration(global.result(), spv::Decoration::Location);
    if (!location || draw.attributes.contains(location->front())) continue;
    return error({}, "the vertex shader reads {} at location {}, for which there is no data",
                 module.describe(global.result()), location->front());
  }
  return {};
}

}  // namespace

Result<> check_draw(const Renderer& renderer, const Bindings& bindings, const Draw& draw) {
  const std::vector<StageView> stages = renderer.stages();
  for (const StageView& stage : stages) LW_TRY(check_bindings(stage.module, stage.entry, bindings));
  LW_TRY(check_attributes(stages[0], draw));
  const auto [width, height] = draw.state.size;
  if (std::min(width, height) == 0 || std::max(width, height) > limits::framebuffer_side) {
    return error({}, "the framebuffer is {} by {}, and a side must be from 1 to {}", width, height,
                 limits::framebuffer_side);
  }
  for (const auto& [location, target] : draw.colors) LW_TRY(check_target(target, draw.state, false));
  if (draw.depth_stencil) LW_TRY(check_target(*draw.depth_stencil, draw.state, true));
  if (draw.index_bytes != 0 && uint64_t{draw.first} + draw.count > draw.indices.size() / draw.index_bytes) {
    return error({}, "the draw reads {} indices, and there are {}", uint64_t{draw.first} + draw.count,
                 draw.indices.size() / draw.index_bytes);
  }
  return {};
}

void give_framebuffer_height(StageCode& fragment, uint32_t height) {
  for (const spirv::SpecConstant& constant : spirv::spec_constants(*fragment.module)) {
    if (constant.name != "FRAMEBUFFER_HEIGHT" || constant.default_bits != 0) continue;
    const bool is_float = constant.type.kind == spirv::ScalarKind::floating_point;
    fragment.options.specialization.emplace(constant.spec_id,
                                            is_float ? spirv::float_bits(constant.type, height) : height);
  }
}

}  // namespace lanewise
