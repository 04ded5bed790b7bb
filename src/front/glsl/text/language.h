// Which GLSL is being read, and so which of its features may be used.
#pragma once

#include <array>
#include <bitset>

#include <lanewise/spirv/io.h>

#include "front/glsl/text/extensions.h"

namespace lanewise::glsl {

enum Stages : uint8_t { in_vertex = 1, in_fragment = 2, in_compute = 4, in_graphics = 3, in_any_stage = 7 };

// A feature comes with a version of desktop GLSL or of ES, or with any one of some extensions.
struct Gate {
  static constexpr uint16_t never = 9999;

  uint16_t desktop = 0;
  uint16_t es = 0;
  std::array<Extension, 4> extensions = {};
};

constexpr Gate only_with(Extension first, Extension second = {}, Extension third = {}, Extension fourth = {}) {
  return {Gate::never, Gate::never, {first, second, third, fourth}};
}

struct Language {
  uint32_t version = 450;
  bool is_es = false;
  Stages stage = in_compute;
  spirv::TargetEnv env;
  std::bitset<static_cast<size_t>(Extension::count)> enabled;

  bool has(Extension extension) const { return enabled[static_cast<size_t>(extension)]; }
  // Extension::none stands for all.
  void set(Extension extension, bool is_on);
  bool allows(const Gate& gate) const;
  // What would open the gate, as the end of a sentence: "needs '#version 400'".
  std::string remedy_for(const Gate& gate) const;
};

std::string_view name_of(Stages stage);

namespace gates {

using enum Extension;
constexpr uint16_t never = Gate::never;

constexpr Gate desktop = {0, never};
constexpr Gate pack420 = {420, never, {ARB_shading_language_420pack}};
constexpr Gate shader5 = {400, 310, {ARB_gpu_shader5}};
constexpr Gate late_shader5 = {400, 320, {ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5}};
constexpr Gate interpolation = {400, 320, {ARB_gpu_shader5, OES_shader_multisample_interpolation}};
constexpr Gate sample_variables = {400, 320, {ARB_sample_shading, OES_sample_variables, ARB_gpu_shader5}};
constexpr Gate images = {420, 310, {ARB_shader_image_load_store}};
constexpr Gate buffers = {430, 310, {ARB_shader_storage_buffer_object, ARB_compute_shader}};
constexpr Gate enhanced_layouts = {440, never, {ARB_enhanced_layouts}};
constexpr Gate doubles = {
    400, never, {ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit, EXT_shader_explicit_arithmetic_types_float64}};
constexpr Gate int64 =
    only_with(EXT_shader_explicit_arithmetic_types_int64, ARB_gpu_shader_int64, AMD_gcn_shader, AMD_shader_ballot);
constexpr Gate float16 = only_with(EXT_shader_explicit_arithmetic_types_float16, AMD_gpu_shader_half_float);
constexpr Gate int16 = only_with(EXT_shader_explicit_arithmetic_types_int16, AMD_gpu_shader_int16);
constexpr Gate int8 = only_with(EXT_shader_explicit_arithmetic_types_int8);
constexpr Gate memory_scopes = only_with(KHR_memory_scope_semantics);
constexpr Gate intrinsics = only_with(EXT_spirv_intrinsics);
constexpr Gate references = only_with(EXT_buffer_reference);
constexpr Gate subgroups = only_with(KHR_shader_subgroup_basic);
constexpr Gate subgroup_ballot = only_with(KHR_shader_subgroup_ballot);
constexpr Gate arb_ballot = only_with(ARB_shader_ballot);
constexpr Gate explicit_vertex = only_with(AMD_shader_explicit_vertex_parameter);
constexpr Gate barycentric = only_with(EXT_fragment_shader_barycentric);

}  // namespace gates

}  // namespace lanewise::glsl
