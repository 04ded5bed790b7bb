#include "front/glsl/check/layouts.h"

#include <algorithm>
#include <bit>

#include "base/limits.h"
#include "front/glsl/builtins/variables.h"
#include "front/glsl/check/conversions.h"
#include "spirv/newer.h"

namespace lanewise::glsl {
namespace {

struct LayoutName {
  std::string_view name;
  LayoutId id;
  int sites;
  std::optional<uint32_t> value;  // for one that takes none
  Stages stages = in_any_stage;
  Gate gate;
};

using enum LayoutId;
constexpr std::nullopt_t a_number = std::nullopt;
constexpr uint32_t largest_number = (1 << 24) - 1;

constexpr LayoutName packing_name(std::string_view name, Packing which, Gate gate = {}) {
  return {name, packing, on_block | for_blocks, static_cast<uint32_t>(which), in_any_stage, gate};
}

constexpr LayoutName mode_name(std::string_view name, spv::ExecutionMode mode, Site site, Gate gate = {}) {
  return {name, execution_mode, site, static_cast<uint32_t>(mode), in_fragment, gate};
}

// clang-format off
constexpr LayoutName layout_names[] = {
  {"location", location, on_input | on_output | on_opaque, a_number},
  {"component", component, on_input | on_output, a_number, in_any_stage, gates::enhanced_layouts},
  {"index", index, on_output, a_number, in_fragment},
  {"set", set, on_opaque | on_block, a_number},
  {"binding", binding, on_opaque | on_block, a_number},
  {"offset", offset, on_member, a_number},
  {"align", align, on_block | on_member, a_number},
  {"input_attachment_index", input_attachment_index, on_opaque, a_number, in_fragment},
  {"constant_id", constant_id, on_constant, a_number},
  {"push_constant", push_constant, on_block, 1},
  {"buffer_reference", buffer_reference, on_block, 1, in_any_stage, gates::references},
  {"buffer_reference_align", buffer_reference_align, on_block, a_number, in_any_stage, gates::references},
  packing_name("std140", Packing::std140),
  packing_name("std430", Packing::std430),
  packing_name("scalar", Packing::scalar, only_with(Extension::EXT_scalar_block_layout)),
  {"row_major", row_major, on_block | on_member | for_blocks, 1},
  {"column_major", row_major, on_block | on_member | for_blocks, 0},
  {"xfb_buffer", xfb_buffer, on_output | for_outputs, a_number, in_vertex, gates::enhanced_layouts},
  {"xfb_offset", xfb_offset, on_output, a_number, in_vertex, gates::enhanced_layouts},
  {"xfb_stride", xfb_stride, on_output | for_outputs, a_number, in_vertex, gates::enhanced_layouts},
  {"local_size_x", local_size_x, for_inputs, a_number, in_compute},
  {"local_size_y", local_size_y, for_inputs, a_number, in_compute},
  {"local_size_z", local_size_z, for_inputs, a_number, in_compute},
  {"local_size_x_id", local_size_x_id, for_inputs, a_number, in_compute},
  {"local_size_y_id", local_size_y_id, for_inputs, a_number, in_compute},
  {"local_size_z_id", local_size_z_id, for_inputs, a_number, in_compute},
  {"origin_upper_left", fragment_origin, on_built_in, 1, in_fragment, gates::desktop},
  {"depth_any", fragment_origin, on_built_in, 0, in_fragment},
  mode_name("depth_greater", spv::ExecutionMode::DepthGreater, on_built_in),
  mode_name("depth_less", spv::ExecutionMode::DepthLess, on_built_in),
  mode_name("depth_unchanged", spv::ExecutionMode::DepthUnchanged, on_built_in),
  mode_name("early_fragment_tests", spv::ExecutionMode::EarlyFragmentTests, for_inputs),
  mode_name("post_depth_coverage", spv::ExecutionMode::PostDepthCoverage, for_inputs, only_with(Extension::EXT_post_depth_coverage, Extension::ARB_post_depth_coverage)),
  mode_name("quad_derivatives", spirv::newer::QuadDerivativesKHR, for_inputs, only_with(Extension::EXT_shader_quad_control)),
  mode_name("full_quads", spirv::newer::RequireFullQuadsKHR, for_inputs, only_with(Extension::EXT_shader_quad_control)),
};

// In the order of spv::ImageFormat.
constexpr std::string_view format_names[] = {
  "", "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f", "r11f_g11f_b10f", "r16f", "rgba16", "rgb10_a2",
  "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm", "r8_snorm", "rgba32i", "rgba16i",
  "rgba8i", "r32i", "rg32i", "rg16i", "rg8i", "r16i", "r8i", "rgba32ui", "rgba16ui", "rgba8ui", "r32ui", "rgb10_a2ui",
  "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui", "r64ui", "r64i",
};
// clang-format on

std::optional<LayoutName> layout_named(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (const auto* row = std::ranges::find(layout_names, name, &LayoutName::name); row != std::end(layout_names))
    return *row;
  const auto* found = std::ranges::find(format_names, name);
  if (found == std::end(format_names)) return std::nullopt;
  return LayoutName{*found, format, on_opaque | on_parameter, found - format_names};
}

std::string fault_in_value(LayoutId id, uint32_t value) {
  const auto at_most = [&](uint32_t most) { return value <= most ? "" : fmt::format("can be at most {}", most); };
  switch (id) {
    case component: return at_most(3);
    case index: return at_most(1);
    case location: return at_most(4094);
    case xfb_buffer: return at_most(built_in_limit("gl_MaxTransformFeedbackBuffers") - 1);
    case xfb_stride: return at_most(4 * built_in_limit("gl_MaxTransformFeedbackInterleavedComponents"));
    case align:
    case buffer_reference_align: return std::has_single_bit(value) ? at_most(largest_number) : "must be a power of two";
    case local_size_x:
    case local_size_y:
    case local_size_z: return value == 0 ? "must be at least 1" : at_most(limits::workgroup_invocations);
    default: return "";
  }
}

}  // namespace

void add_layout(Context& context, Qualifiers& qualifiers, const Token& name, Expr* value) {
  // In Vulkan, advanced blending needs nothing of the shader.
  if (name.text.starts_with("blend_support_") && context.language.stage == in_fragment) return;
  Report& report = context.report;
  const std::optional<LayoutName> row = layout_named(std::string(name.text));
  if (!row) {
    Suggestion meant(name.text);
    for (const LayoutName& each : layout_names) meant.consider(each.name);
    for (const std::string_view each : format_names) meant.consider(each);
    const bool is_of_opengl = name.is("shared") || name.is("packed") || name.is("pixel_center_integer");
    report.error(name.place, "{} no layout {}{}", is_of_opengl ? "Vulkan has" : "there is", quoted(name), meant.text());
    return;
  }
  if (!context.require_stage(name.place, row->stages, quoted(name))) return;
  context.require(name.place, row->gate, quoted(name));
  if (row->value.has_value() == (value != nullptr)) {
    report.error(name.place, "{} {}", quoted(name), value != nullptr ? "takes no value" : "needs a value");
    return;
  }
  const std::optional<uint32_t> number = value != nullptr ? as_count(context, value, quoted(name)) : row->value;
  if (!number) return;
  if (const std::string fault = fault_in_value(row->id, *number); !fault.empty()) {
    report.error(name.place, "{} {}", quoted(name), fault);
    return;
  }
  qualifiers.layout.push_back({row->id, *number, static_cast<uint16_t>(row->sites), row->name, name.place});
}

void check_layout_site(Context& context, const Qualifiers& qualifiers, Site site, std::string_view what) {
  for (const LayoutItem& item : qualifiers.layout) {
    if ((item.sites & site) == 0) context.report.error(item.place, "the layout '{}' is not for {}", item.name, what);
  }
}

Scalar scalar_of(spv::ImageFormat format) {
  const std::string_view name = format_names[static_cast<size_t>(format)];
  return name.ends_with('i') ? integer_of(name.starts_with("r64") ? 64 : 32, !name.ends_with("ui")) : Scalar::f32;
}

}  // namespace lanewise::glsl
