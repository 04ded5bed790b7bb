#include "front/glsl/builtins/variables.h"

#include <algorithm>

#include "base/limits.h"

namespace lanewise::glsl {
namespace {

using Which = spv::BuiltIn;
constexpr Storage in = Storage::in;
constexpr Storage out = Storage::out;

constexpr Gate clipping = {0, Gate::never, {Extension::EXT_clip_cull_distance}};
constexpr Gate culling = {450, Gate::never, {Extension::ARB_cull_distance, Extension::EXT_clip_cull_distance}};
constexpr Gate draw_parameters = only_with(Extension::ARB_shader_draw_parameters);
constexpr Gate layered = only_with(Extension::ARB_shader_viewport_layer_array);
constexpr int32_t widest_group = limits::workgroup_invocations;

// clang-format off
constexpr BuiltInVariable variable_table[] = {
  {"gl_GlobalInvocationID", "uvec3", in, Which::GlobalInvocationId, in_compute},
  {"gl_LocalInvocationID", "uvec3", in, Which::LocalInvocationId, in_compute},
  {"gl_LocalInvocationIndex", "uint", in, Which::LocalInvocationIndex, in_compute},
  {"gl_WorkGroupID", "uvec3", in, Which::WorkgroupId, in_compute},
  {"gl_NumWorkGroups", "uvec3", in, Which::NumWorkgroups, in_compute},

  {"gl_VertexIndex", "int", in, Which::VertexIndex, in_vertex},
  {"gl_InstanceIndex", "int", in, Which::InstanceIndex, in_vertex},
  {"gl_BaseVertex", "int", in, Which::BaseVertex, in_vertex, {460, Gate::never}},
  {"gl_BaseInstance", "int", in, Which::BaseInstance, in_vertex, {460, Gate::never}},
  {"gl_DrawID", "int", in, Which::DrawIndex, in_vertex, {460, Gate::never}},
  {"gl_BaseVertexARB", "int", in, Which::BaseVertex, in_vertex, draw_parameters},
  {"gl_BaseInstanceARB", "int", in, Which::BaseInstance, in_vertex, draw_parameters},
  {"gl_DrawIDARB", "int", in, Which::DrawIndex, in_vertex, draw_parameters},
  {"gl_Position", "vec4", out, Which::Position, in_vertex},
  {"gl_PointSize", "float", out, Which::PointSize, in_vertex},
  {"gl_ClipDistance", "float[]", out, Which::ClipDistance, in_vertex, clipping},
  {"gl_CullDistance", "float[]", out, Which::CullDistance, in_vertex, culling},
  {"gl_Layer", "int", out, Which::Layer, in_vertex, layered},
  {"gl_ViewportIndex", "int", out, Which::ViewportIndex, in_vertex, layered},

  {"gl_FragCoord", "vec4", in, Which::FragCoord, in_fragment},
  {"gl_FrontFacing", "bool", in, Which::FrontFacing, in_fragment},
  {"gl_PointCoord", "vec2", in, Which::PointCoord, in_fragment},
  {"gl_ClipDistance", "float[]", in, Which::ClipDistance, in_fragment, clipping},
  {"gl_CullDistance", "float[]", in, Which::CullDistance, in_fragment, culling},
  {"gl_PrimitiveID", "int", in, Which::PrimitiveId, in_fragment, {150, 320, {Extension::EXT_geometry_shader, Extension::OES_geometry_shader}}},
  {"gl_Layer", "int", in, Which::Layer, in_fragment, {430, 320, {Extension::ARB_fragment_layer_viewport, Extension::EXT_geometry_shader, Extension::OES_geometry_shader}}},
  {"gl_ViewportIndex", "int", in, Which::ViewportIndex, in_fragment, {430, Gate::never, {Extension::ARB_fragment_layer_viewport}}},
  {"gl_HelperInvocation", "bool", in, Which::HelperInvocation, in_fragment, {450, 0}},
  {"gl_SampleID", "int", in, Which::SampleId, in_fragment, gates::sample_variables},
  {"gl_SamplePosition", "vec2", in, Which::SamplePosition, in_fragment, gates::sample_variables},
  {"gl_SampleMaskIn", "int[1]", in, Which::SampleMask, in_fragment, gates::sample_variables},
  {"gl_SampleMask", "int[1]", out, Which::SampleMask, in_fragment, gates::sample_variables},
  {"gl_FragColor", "vec4", out, std::nullopt, in_fragment},
  {"gl_FragData", "vec4[32]", out, std::nullopt, in_fragment},
  {"gl_FragDepth", "float", out, Which::FragDepth, in_fragment},
  {"gl_FragStencilRefARB", "int", out, Which::FragStencilRefEXT, in_fragment, only_with(Extension::ARB_shader_stencil_export)},
  {"gl_BaryCoordNoPerspAMD", "vec2", in, Which::BaryCoordNoPerspAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordNoPerspCentroidAMD", "vec2", in, Which::BaryCoordNoPerspCentroidAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordNoPerspSampleAMD", "vec2", in, Which::BaryCoordNoPerspSampleAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordSmoothAMD", "vec2", in, Which::BaryCoordSmoothAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordSmoothCentroidAMD", "vec2", in, Which::BaryCoordSmoothCentroidAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordSmoothSampleAMD", "vec2", in, Which::BaryCoordSmoothSampleAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordPullModelAMD", "vec3", in, Which::BaryCoordPullModelAMD, in_fragment, gates::explicit_vertex},
  {"gl_BaryCoordEXT", "vec3", in, Which::BaryCoordKHR, in_fragment, gates::barycentric},
  {"gl_BaryCoordNoPerspEXT", "vec3", in, Which::BaryCoordNoPerspKHR, in_fragment, gates::barycentric},

  {"gl_DeviceIndex", "int", in, Which::DeviceIndex, in_any_stage, only_with(Extension::EXT_device_group)},
  {"gl_ViewIndex", "int", in, Which::ViewIndex, in_graphics, only_with(Extension::EXT_multiview)},
  {"gl_NumSubgroups", "uint", in, Which::NumSubgroups, in_compute, gates::subgroups},
  {"gl_SubgroupID", "uint", in, Which::SubgroupId, in_compute, gates::subgroups},
  {"gl_SubgroupSize", "uint", in, Which::SubgroupSize, in_any_stage, gates::subgroups},
  {"gl_SubgroupInvocationID", "uint", in, Which::SubgroupLocalInvocationId, in_any_stage, gates::subgroups},
  {"gl_SubgroupEqMask", "uvec4", in, Which::SubgroupEqMask, in_any_stage, gates::subgroup_ballot},
  {"gl_SubgroupGeMask", "uvec4", in, Which::SubgroupGeMask, in_any_stage, gates::subgroup_ballot},
  {"gl_SubgroupGtMask", "uvec4", in, Which::SubgroupGtMask, in_any_stage, gates::subgroup_ballot},
  {"gl_SubgroupLeMask", "uvec4", in, Which::SubgroupLeMask, in_any_stage, gates::subgroup_ballot},
  {"gl_SubgroupLtMask", "uvec4", in, Which::SubgroupLtMask, in_any_stage, gates::subgroup_ballot},
  {"gl_SubGroupSizeARB", "uint", in, Which::SubgroupSize, in_any_stage, gates::arb_ballot},
  {"gl_SubGroupInvocationARB", "uint", in, Which::SubgroupLocalInvocationId, in_any_stage, gates::arb_ballot},
  {"gl_SubGroupEqMaskARB", "uvec4", in, Which::SubgroupEqMask, in_any_stage, gates::arb_ballot, "uint64_t"},
  {"gl_SubGroupGeMaskARB", "uvec4", in, Which::SubgroupGeMask, in_any_stage, gates::arb_ballot, "uint64_t"},
  {"gl_SubGroupGtMaskARB", "uvec4", in, Which::SubgroupGtMask, in_any_stage, gates::arb_ballot, "uint64_t"},
  {"gl_SubGroupLeMaskARB", "uvec4", in, Which::SubgroupLeMask, in_any_stage, gates::arb_ballot, "uint64_t"},
  {"gl_SubGroupLtMaskARB", "uvec4", in, Which::SubgroupLtMask, in_any_stage, gates::arb_ballot, "uint64_t"},
  {"gl_SIMDGroupSizeAMD", "uint", in, Which::SubgroupSize, in_any_stage, only_with(Extension::AMD_gcn_shader), "int"},
};

// The limits are those that shaders get from other compilers by default. A device has its own.
constexpr BuiltInConstant constant_table[] = {
  {"gl_MaxComputeWorkGroupCount", {65535, 65535, 65535}}, {"gl_MaxComputeWorkGroupSize", {widest_group, widest_group, widest_group}},
  {"gl_MaxComputeUniformComponents", {1024}}, {"gl_MaxComputeTextureImageUnits", {16}}, {"gl_MaxComputeImageUniforms", {8}},
  {"gl_MaxComputeAtomicCounters", {8}}, {"gl_MaxComputeAtomicCounterBuffers", {1}},
  {"gl_MaxVertexAttribs", {64}}, {"gl_MaxVertexUniformComponents", {4096}}, {"gl_MaxVertexUniformVectors", {128}},
  {"gl_MaxVertexOutputComponents", {64}}, {"gl_MaxVertexOutputVectors", {16}}, {"gl_MaxVertexTextureImageUnits", {32}},
  {"gl_MaxVertexImageUniforms", {0}}, {"gl_MaxVertexAtomicCounters", {0}}, {"gl_MaxVertexAtomicCounterBuffers", {0}},
  {"gl_MaxFragmentUniformComponents", {4096}}, {"gl_MaxFragmentUniformVectors", {16}},
  {"gl_MaxFragmentInputComponents", {128}}, {"gl_MaxFragmentInputVectors", {15}}, {"gl_MaxFragmentImageUniforms", {8}},
  {"gl_MaxFragmentAtomicCounters", {8}}, {"gl_MaxFragmentAtomicCounterBuffers", {1}},
  {"gl_MaxVaryingComponents", {60}}, {"gl_MaxVaryingFloats", {64}}, {"gl_MaxVaryingVectors", {8}},
  {"gl_MaxCombinedTextureImageUnits", {80}}, {"gl_MaxCombinedImageUniforms", {8}}, {"gl_MaxCombinedAtomicCounters", {8}},
  {"gl_MaxCombinedAtomicCounterBuffers", {1}}, {"gl_MaxCombinedShaderOutputResources", {8}},
  {"gl_MaxCombinedImageUnitsAndFragmentOutputs", {8}}, {"gl_MaxCombinedClipAndCullDistances", {8}},
  {"gl_MaxAtomicCounterBindings", {1}}, {"gl_MaxAtomicCounterBufferSize", {16384}},
  {"gl_MaxTextureImageUnits", {32}}, {"gl_MaxImageUnits", {8}}, {"gl_MaxImageSamples", {0}}, {"gl_MaxSamples", {4}},
  {"gl_MaxDrawBuffers", {32}}, {"gl_MaxViewports", {16}}, {"gl_MaxClipDistances", {8}}, {"gl_MaxCullDistances", {8}},
  {"gl_MinProgramTexelOffset", {-8}}, {"gl_MaxProgramTexelOffset", {7}},
  {"gl_MaxTransformFeedbackBuffers", {4}}, {"gl_MaxTransformFeedbackInterleavedComponents", {64}},
  {"gl_MaxPatchVertices", {32}}, {"gl_MaxTessGenLevel", {64}}, {"gl_MaxTessPatchComponents", {120}},
  {"gl_MaxTessControlInputComponents", {128}}, {"gl_MaxTessControlOutputComponents", {128}},
  {"gl_MaxTessControlTotalOutputComponents", {4096}}, {"gl_MaxTessControlUniformComponents", {1024}},
  {"gl_MaxTessControlTextureImageUnits", {16}}, {"gl_MaxTessControlImageUniforms", {0}},
  {"gl_MaxTessControlAtomicCounters", {0}}, {"gl_MaxTessControlAtomicCounterBuffers", {0}},
  {"gl_MaxTessEvaluationInputComponents", {128}}, {"gl_MaxTessEvaluationOutputComponents", {128}},
  {"gl_MaxTessEvaluationUniformComponents", {1024}}, {"gl_MaxTessEvaluationTextureImageUnits", {16}},
  {"gl_MaxTessEvaluationImageUniforms", {0}}, {"gl_MaxTessEvaluationAtomicCounters", {0}},
  {"gl_MaxTessEvaluationAtomicCounterBuffers", {0}},
  {"gl_MaxGeometryInputComponents", {64}}, {"gl_MaxGeometryOutputComponents", {128}}, {"gl_MaxGeometryOutputVertices", {256}},
  {"gl_MaxGeometryTotalOutputComponents", {1024}}, {"gl_MaxGeometryUniformComponents", {1024}},
  {"gl_MaxGeometryVaryingComponents", {64}}, {"gl_MaxGeometryTextureImageUnits", {16}}, {"gl_MaxGeometryImageUniforms", {0}},
  {"gl_MaxGeometryAtomicCounters", {0}}, {"gl_MaxGeometryAtomicCounterBuffers", {0}},
  {"gl_MaxLights", {32}}, {"gl_MaxClipPlanes", {6}}, {"gl_MaxTextureUnits", {32}}, {"gl_MaxTextureCoords", {32}},

  {"gl_ScopeDevice", {1}, gates::memory_scopes}, {"gl_ScopeWorkgroup", {2}, gates::memory_scopes},
  {"gl_ScopeSubgroup", {3}, gates::memory_scopes}, {"gl_ScopeInvocation", {4}, gates::memory_scopes},
  {"gl_ScopeQueueFamily", {5}, gates::memory_scopes},
  {"gl_SemanticsRelaxed", {0}, gates::memory_scopes}, {"gl_SemanticsAcquire", {0x2}, gates::memory_scopes},
  {"gl_SemanticsRelease", {0x4}, gates::memory_scopes}, {"gl_SemanticsAcquireRelease", {0x8}, gates::memory_scopes},
  {"gl_SemanticsMakeAvailable", {0x2000}, gates::memory_scopes}, {"gl_SemanticsMakeVisible", {0x4000}, gates::memory_scopes},
  {"gl_SemanticsVolatile", {0x8000}, gates::memory_scopes},
  {"gl_StorageSemanticsNone", {0}, gates::memory_scopes}, {"gl_StorageSemanticsBuffer", {0x40}, gates::memory_scopes},
  {"gl_StorageSemanticsShared", {0x100}, gates::memory_scopes}, {"gl_StorageSemanticsImage", {0x800}, gates::memory_scopes},
  {"gl_StorageSemanticsOutput", {0x1000}, gates::memory_scopes},
};
// clang-format on

}  // namespace

std::span<const BuiltInVariable> built_in_variables() { return variable_table; }
std::span<const BuiltInConstant> built_in_constants() { return constant_table; }

int32_t built_in_limit(std::string_view name) {
  return std::ranges::find(constant_table, name, &BuiltInConstant::name)->value[0];
}

}  // namespace lanewise::glsl
