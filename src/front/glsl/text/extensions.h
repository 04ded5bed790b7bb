// The extensions that we compile, each of which is also a macro. Those that became part of GLSL are all here, even
// where they add nothing to our stages.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lanewise::glsl {

// clang-format off
#define LANEWISE_GLSL_EXTENSIONS(X)                                                                                    \
  X(AMD_gcn_shader) X(AMD_gpu_shader_half_float) X(AMD_gpu_shader_int16) X(AMD_shader_ballot)                          \
  X(AMD_shader_explicit_vertex_parameter) X(AMD_shader_fragment_mask) X(AMD_shader_image_load_store_lod)               \
  X(AMD_shader_trinary_minmax) X(AMD_texture_gather_bias_lod) X(ARB_arrays_of_arrays) X(ARB_blend_func_extended)       \
  X(ARB_compute_shader) X(ARB_conservative_depth) X(ARB_cull_distance) X(ARB_derivative_control)                       \
  X(ARB_draw_instanced) X(ARB_enhanced_layouts) X(ARB_explicit_attrib_location) X(ARB_explicit_uniform_location)       \
  X(ARB_fragment_coord_conventions) X(ARB_fragment_layer_viewport) X(ARB_gl_spirv) X(ARB_gpu_shader5)                  \
  X(ARB_gpu_shader_fp64) X(ARB_gpu_shader_int64) X(ARB_post_depth_coverage) X(ARB_sample_shading)                      \
  X(ARB_separate_shader_objects) X(ARB_shader_atomic_counter_ops) X(ARB_shader_atomic_counters) X(ARB_shader_ballot)   \
  X(ARB_shader_bit_encoding) X(ARB_shader_clock) X(ARB_shader_draw_parameters) X(ARB_shader_group_vote)                \
  X(ARB_shader_image_load_store) X(ARB_shader_image_size) X(ARB_shader_precision) X(ARB_shader_stencil_export)         \
  X(ARB_shader_storage_buffer_object) X(ARB_shader_texture_image_samples) X(ARB_shader_texture_lod)                    \
  X(ARB_shader_viewport_layer_array) X(ARB_shading_language_420pack) X(ARB_shading_language_include)                   \
  X(ARB_shading_language_packing) X(ARB_tessellation_shader) X(ARB_texture_cube_map_array) X(ARB_texture_gather)       \
  X(ARB_texture_multisample) X(ARB_texture_query_levels) X(ARB_texture_query_lod) X(ARB_texture_rectangle)             \
  X(ARB_uniform_buffer_object) X(ARB_vertex_attrib_64bit) X(ARB_viewport_array) X(EXT_blend_func_extended)             \
  X(EXT_buffer_reference) X(EXT_buffer_reference2) X(EXT_buffer_reference_uvec2) X(EXT_clip_cull_distance)             \
  X(EXT_control_flow_attributes) X(EXT_control_flow_attributes2) X(EXT_debug_printf)                                   \
  X(EXT_demote_to_helper_invocation) X(EXT_device_group) X(EXT_expect_assume) X(EXT_frag_depth)                        \
  X(EXT_fragment_shader_barycentric)                                                                                   \
  X(EXT_geometry_point_size) X(EXT_geometry_shader) X(EXT_gpu_shader5) X(EXT_integer_dot_product)                      \
  X(EXT_maximal_reconvergence) X(EXT_multiview) X(EXT_nonuniform_qualifier) X(EXT_null_initializer)                    \
  X(EXT_post_depth_coverage) X(EXT_primitive_bounding_box) X(EXT_samplerless_texture_functions)                        \
  X(EXT_scalar_block_layout) X(EXT_shader_16bit_storage) X(EXT_shader_8bit_storage) X(EXT_shader_atomic_float)         \
  X(EXT_shader_atomic_float2) X(EXT_shader_atomic_int64) X(EXT_shader_explicit_arithmetic_types)                       \
  X(EXT_shader_explicit_arithmetic_types_float16) X(EXT_shader_explicit_arithmetic_types_float32)                      \
  X(EXT_shader_explicit_arithmetic_types_float64) X(EXT_shader_explicit_arithmetic_types_int16)                        \
  X(EXT_shader_explicit_arithmetic_types_int32) X(EXT_shader_explicit_arithmetic_types_int64)                          \
  X(EXT_shader_explicit_arithmetic_types_int8) X(EXT_shader_image_int64) X(EXT_shader_image_load_formatted)            \
  X(EXT_shader_implicit_conversions) X(EXT_shader_integer_mix) X(EXT_shader_io_blocks)                                 \
  X(EXT_shader_non_constant_global_initializers) X(EXT_shader_quad_control) X(EXT_shader_realtime_clock)               \
  X(EXT_shader_subgroup_extended_types_float16) X(EXT_shader_subgroup_extended_types_int16)                            \
  X(EXT_shader_subgroup_extended_types_int64) X(EXT_shader_subgroup_extended_types_int8) X(EXT_shader_texture_lod)     \
  X(EXT_shadow_samplers) X(EXT_shared_memory_block) X(EXT_spirv_intrinsics) X(EXT_subgroup_uniform_control_flow)       \
  X(EXT_terminate_invocation) X(EXT_tessellation_point_size) X(EXT_tessellation_shader) X(EXT_texture_buffer)          \
  X(EXT_texture_cube_map_array) X(EXT_texture_shadow_lod) X(GOOGLE_cpp_style_line_directive)                           \
  X(GOOGLE_include_directive) X(KHR_blend_equation_advanced) X(KHR_memory_scope_semantics)                             \
  X(KHR_shader_subgroup_arithmetic) X(KHR_shader_subgroup_ballot) X(KHR_shader_subgroup_basic)                         \
  X(KHR_shader_subgroup_clustered) X(KHR_shader_subgroup_quad) X(KHR_shader_subgroup_rotate)                           \
  X(KHR_shader_subgroup_shuffle) X(KHR_shader_subgroup_shuffle_relative) X(KHR_shader_subgroup_vote)                   \
  X(KHR_vulkan_glsl) X(NV_shader_noperspective_interpolation) X(OES_geometry_point_size) X(OES_geometry_shader)        \
  X(OES_gpu_shader5) X(OES_primitive_bounding_box) X(OES_sample_variables) X(OES_shader_image_atomic)                  \
  X(OES_shader_io_blocks) X(OES_shader_multisample_interpolation) X(OES_standard_derivatives)                          \
  X(OES_tessellation_point_size) X(OES_tessellation_shader) X(OES_texture_3D) X(OES_texture_buffer)                    \
  X(OES_texture_cube_map_array) X(OES_texture_storage_multisample_2d_array)
// clang-format on

enum class Extension : uint8_t {
  none,
#define LANEWISE_ENUMERATOR(name) name,
  LANEWISE_GLSL_EXTENSIONS(LANEWISE_ENUMERATOR)
#undef LANEWISE_ENUMERATOR
      count,
};

// With its "GL_".
std::string_view name_of(Extension extension);
std::optional<Extension> extension_named(std::string_view name);
// Whether turning the first on or off does the same to the second.
bool implies(Extension extension, Extension other);

}  // namespace lanewise::glsl
