#include <spirv/unified1/AMD_gcn_shader.h>
#include <spirv/unified1/AMD_shader_ballot.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "front/glsl/builtins/functions.h"
#include "spirv/newer.h"

namespace lanewise::glsl {
namespace {

using enum spv::Op;
using enum Extension;
using enum Form;
using spv::Scope;

constexpr Contents f16 = holds(Scalar::f16);
constexpr Contents f32 = holds(Scalar::f32);
constexpr Contents f64 = holds(Scalar::f64);
constexpr Contents i32 = holds(Scalar::i32);
constexpr Contents u32 = holds(Scalar::u32);
constexpr Contents truth = holds(Scalar::boolean);
constexpr Contents ints32 = i32 | u32;
constexpr Contents ints16 = holds(Scalar::i16) | holds(Scalar::u16);
constexpr Contents short_integer = holds_integer & ~holds_64_bits;
constexpr Contents small_real = f16 | f32;
constexpr Contents real = small_real | f64;
constexpr Contents signs = holds(Scalar::i8) | holds(Scalar::i16) | i32 | holds(Scalar::i64);
constexpr Contents number = real | holds_integer;
constexpr Contents any = number | truth;
constexpr Contents atomic_integer = ints32 | holds(Scalar::i64) | holds(Scalar::u64);

constexpr Gate bit_encoding = {330, 0, {ARB_shader_bit_encoding, ARB_gpu_shader5}};
constexpr Gate packing = {400, 0, {ARB_shading_language_packing, ARB_gpu_shader5}};
constexpr Gate late_packing = {420, 0, {ARB_shading_language_packing}};
// Their types have gates of their own.
constexpr Gate sized_types = {
    450,
    310,
    {EXT_shader_explicit_arithmetic_types, ARB_gpu_shader_int64, AMD_gpu_shader_half_float, AMD_gpu_shader_int16}};
constexpr Gate fine = {450, Gate::never, {ARB_derivative_control}};
constexpr Gate gathering = {400, 0, {ARB_texture_gather, ARB_gpu_shader5}};
constexpr Gate image_atomics = {420, 320, {ARB_shader_image_load_store, OES_shader_image_atomic}};
constexpr Gate vote = only_with(KHR_shader_subgroup_vote);
constexpr Gate quad = only_with(KHR_shader_subgroup_quad);
constexpr Gate ballot = gates::subgroup_ballot;
constexpr Gate amd = only_with(AMD_shader_ballot);
constexpr Gate gcn = only_with(AMD_gcn_shader);
constexpr Gate trinary = only_with(AMD_shader_trinary_minmax);
constexpr Gate dots = only_with(EXT_integer_dot_product);
constexpr Gate gather_lod = only_with(AMD_texture_gather_bias_lod);

constexpr uint16_t buffer_memory = 0x40;
constexpr uint16_t shared_memory = 0x100;
constexpr uint16_t image_memory = 0x800;
constexpr uint16_t all_memory = buffer_memory | shared_memory | image_memory;

constexpr uint16_t scope(Scope which) { return static_cast<uint16_t>(which); }

// clang-format off
#define LANEWISE_SUBGROUP(name, scalars, ...)                                                                          \
  {"subgroup" name, "T T", scalars, subgroup, {__VA_ARGS__}, 1, only_with(KHR_shader_subgroup_arithmetic)},            \
  {"subgroupInclusive" name, "T T", scalars, subgroup, {__VA_ARGS__}, 2, only_with(KHR_shader_subgroup_arithmetic)},   \
  {"subgroupExclusive" name, "T T", scalars, subgroup, {__VA_ARGS__}, 3, only_with(KHR_shader_subgroup_arithmetic)},   \
  {"subgroupClustered" name, "T T #uint", scalars, subgroup, {__VA_ARGS__}, 4, only_with(KHR_shader_subgroup_clustered)}
#define LANEWISE_AMD_GROUP(name, ending, ...)                                                                          \
  {name "Invocations" ending, "T T", number, amd_group, {__VA_ARGS__}, 1, amd},                                        \
  {name "InvocationsInclusiveScan" ending, "T T", number, amd_group, {__VA_ARGS__}, 2, amd},                           \
  {name "InvocationsExclusiveScan" ending, "T T", number, amd_group, {__VA_ARGS__}, 3, amd}
#define LANEWISE_ATOMIC(name, scalars, ...)                                                                            \
  {"atomic" name, "S @S", scalars, atomic, {__VA_ARGS__}, 0, gates::buffers},                                          \
  {"imageAtomic" name, "", scalars, image_atomic, {__VA_ARGS__}, 0, image_atomics}

constexpr BuiltIn function_table[] = {
  {"radians", "T T", small_real, std450, {GLSLstd450Radians}},
  {"degrees", "T T", small_real, std450, {GLSLstd450Degrees}},
  {"sin", "T T", small_real, std450, {GLSLstd450Sin}},
  {"cos", "T T", small_real, std450, {GLSLstd450Cos}},
  {"tan", "T T", small_real, std450, {GLSLstd450Tan}},
  {"asin", "T T", small_real, std450, {GLSLstd450Asin}},
  {"acos", "T T", small_real, std450, {GLSLstd450Acos}},
  {"atan", "T T", small_real, std450, {GLSLstd450Atan}},
  {"atan", "T T T", small_real, std450, {GLSLstd450Atan2}},
  {"sinh", "T T", small_real, std450, {GLSLstd450Sinh}},
  {"cosh", "T T", small_real, std450, {GLSLstd450Cosh}},
  {"tanh", "T T", small_real, std450, {GLSLstd450Tanh}},
  {"asinh", "T T", small_real, std450, {GLSLstd450Asinh}},
  {"acosh", "T T", small_real, std450, {GLSLstd450Acosh}},
  {"atanh", "T T", small_real, std450, {GLSLstd450Atanh}},
  {"pow", "T T T", small_real, std450, {GLSLstd450Pow}},
  {"exp", "T T", small_real, std450, {GLSLstd450Exp}},
  {"log", "T T", small_real, std450, {GLSLstd450Log}},
  {"exp2", "T T", small_real, std450, {GLSLstd450Exp2}},
  {"log2", "T T", small_real, std450, {GLSLstd450Log2}},
  {"sqrt", "T T", real, std450, {GLSLstd450Sqrt}},
  {"inversesqrt", "T T", real, std450, {GLSLstd450InverseSqrt}},

  {"abs", "T T", real | signs, std450, {GLSLstd450FAbs, GLSLstd450SAbs}},
  {"sign", "T T", real | signs, std450, {GLSLstd450FSign, GLSLstd450SSign}},
  {"floor", "T T", real, std450, {GLSLstd450Floor}},
  {"trunc", "T T", real, std450, {GLSLstd450Trunc}},
  {"round", "T T", real, std450, {GLSLstd450Round}},
  {"roundEven", "T T", real, std450, {GLSLstd450RoundEven}},
  {"ceil", "T T", real, std450, {GLSLstd450Ceil}},
  {"fract", "T T", real, std450, {GLSLstd450Fract}},
  {"mod", "T T T|V V s", real, core, {OpFMod}},
  {"modf", "T T &T", real, two_results, {OpExtInst}, GLSLstd450ModfStruct},
  {"min", "T T T|V V s", number, std450, {GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin}},
  {"max", "T T T|V V s", number, std450, {GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax}},
  {"clamp", "T T T T|V V s s", number, std450, {GLSLstd450FClamp, GLSLstd450SClamp, GLSLstd450UClamp}},
  {"mix", "T T T T|V V V s", real, std450, {GLSLstd450FMix}},
  {"mix", "T T T B", real, select, {OpSelect}},
  {"mix", "T T T B", holds_integer | truth, select, {OpSelect}, 0, {450, 0, {EXT_shader_integer_mix}}},
  {"step", "T T T|V s V", real, std450, {GLSLstd450Step}},
  {"smoothstep", "T T T T|V s s V", real, std450, {GLSLstd450SmoothStep}},
  {"isnan", "B T", real, core, {OpIsNan}},
  {"isinf", "B T", real, core, {OpIsInf}},
  {"fma", "T T T T", real, std450, {GLSLstd450Fma}, 0, {400, 320, {ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5, ARB_gpu_shader_fp64}}},
  {"frexp", "T T &I", real, two_results, {OpExtInst}, GLSLstd450FrexpStruct, gates::shader5},
  {"frexp", "T T &i16", f16, two_results, {OpExtInst}, GLSLstd450FrexpStruct, gates::int16},
  {"ldexp", "T T I", real, std450, {GLSLstd450Ldexp}, 0, gates::shader5},

  {"floatBitsToInt", "I T", f32, core, {OpBitcast}, 0, bit_encoding},
  {"floatBitsToUint", "U T", f32, core, {OpBitcast}, 0, bit_encoding},
  {"intBitsToFloat", "F T", i32, core, {OpBitcast}, 0, bit_encoding},
  {"uintBitsToFloat", "F T", u32, core, {OpBitcast}, 0, bit_encoding},
  {"doubleBitsToInt64", "i64 T", f64, core, {OpBitcast}, 0, sized_types},
  {"doubleBitsToUint64", "u64 T", f64, core, {OpBitcast}, 0, sized_types},
  {"int64BitsToDouble", "T i64", f64, core, {OpBitcast}, 0, sized_types},
  {"uint64BitsToDouble", "T u64", f64, core, {OpBitcast}, 0, sized_types},
  {"float16BitsToInt16", "i16 f16", f32, core, {OpBitcast}, 0, sized_types},
  {"float16BitsToUint16", "u16 f16", f32, core, {OpBitcast}, 0, sized_types},
  {"halfBitsToInt16", "i16 f16", f32, core, {OpBitcast}, 0, sized_types},
  {"halfBitsToUint16", "u16 f16", f32, core, {OpBitcast}, 0, sized_types},
  {"int16BitsToFloat16", "f16 i16", f32, core, {OpBitcast}, 0, sized_types},
  {"uint16BitsToFloat16", "f16 u16", f32, core, {OpBitcast}, 0, sized_types},
  {"int16BitsToHalf", "f16 i16", f32, core, {OpBitcast}, 0, sized_types},
  {"uint16BitsToHalf", "f16 u16", f32, core, {OpBitcast}, 0, sized_types},

  {"packUnorm2x16", "uint vec2", f32, std450, {GLSLstd450PackUnorm2x16}, 0, packing},
  {"packSnorm2x16", "uint vec2", f32, std450, {GLSLstd450PackSnorm2x16}, 0, late_packing},
  {"packUnorm4x8", "uint vec4", f32, std450, {GLSLstd450PackUnorm4x8}, 0, packing},
  {"packSnorm4x8", "uint vec4", f32, std450, {GLSLstd450PackSnorm4x8}, 0, packing},
  {"packHalf2x16", "uint vec2", f32, std450, {GLSLstd450PackHalf2x16}, 0, late_packing},
  {"unpackUnorm2x16", "vec2 uint", f32, std450, {GLSLstd450UnpackUnorm2x16}, 0, packing},
  {"unpackSnorm2x16", "vec2 uint", f32, std450, {GLSLstd450UnpackSnorm2x16}, 0, late_packing},
  {"unpackUnorm4x8", "vec4 uint", f32, std450, {GLSLstd450UnpackUnorm4x8}, 0, packing},
  {"unpackSnorm4x8", "vec4 uint", f32, std450, {GLSLstd450UnpackSnorm4x8}, 0, packing},
  {"unpackHalf2x16", "vec2 uint", f32, std450, {GLSLstd450UnpackHalf2x16}, 0, late_packing},
  {"packDouble2x32", "double uvec2", f32, std450, {GLSLstd450PackDouble2x32}, 0, gates::doubles},
  {"unpackDouble2x32", "uvec2 double", f32, std450, {GLSLstd450UnpackDouble2x32}, 0, gates::doubles},
  {"packInt2x32", "int64_t ivec2", f32, core, {OpBitcast}, 0, sized_types},
  {"packUint2x32", "uint64_t uvec2", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackInt2x32", "ivec2 int64_t", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackUint2x32", "uvec2 uint64_t", f32, core, {OpBitcast}, 0, sized_types},
  {"packFloat2x16", "uint f16vec2", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackFloat2x16", "f16vec2 uint", f32, core, {OpBitcast}, 0, sized_types},
  {"packInt2x16", "int i16vec2", f32, core, {OpBitcast}, 0, sized_types},
  {"packUint2x16", "uint u16vec2", f32, core, {OpBitcast}, 0, sized_types},
  {"packInt4x16", "int64_t i16vec4", f32, core, {OpBitcast}, 0, sized_types},
  {"packUint4x16", "uint64_t u16vec4", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackInt2x16", "i16vec2 int", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackUint2x16", "u16vec2 uint", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackInt4x16", "i16vec4 int64_t", f32, core, {OpBitcast}, 0, sized_types},
  {"unpackUint4x16", "u16vec4 uint64_t", f32, core, {OpBitcast}, 0, sized_types},
  {"pack16", "int16_t i8vec2|uint16_t u8vec2", f32, core, {OpBitcast}, 0, sized_types},
  {"pack32", "int i8vec4|uint u8vec4|int i16vec2|uint u16vec2", f32, core, {OpBitcast}, 0, sized_types},
  {"pack64", "int64_t i16vec4|uint64_t u16vec4|int64_t ivec2|uint64_t uvec2", f32, core, {OpBitcast}, 0, sized_types},
  {"unpack8", "i8vec2 int16_t|u8vec2 uint16_t|i8vec4 int|u8vec4 uint", f32, core, {OpBitcast}, 0, sized_types},
  {"unpack16", "i16vec2 int|u16vec2 uint|i16vec4 int64_t|u16vec4 uint64_t", f32, core, {OpBitcast}, 0, sized_types},
  {"unpack32", "ivec2 int64_t|uvec2 uint64_t", f32, core, {OpBitcast}, 0, sized_types},

  {"length", "S T", real, std450, {GLSLstd450Length}},
  {"distance", "S T T", real, std450, {GLSLstd450Distance}},
  {"dot", "S T T", real, dot, {OpDot}},
  {"cross", "T3 T3 T3", real, std450, {GLSLstd450Cross}},
  {"normalize", "T T", real, std450, {GLSLstd450Normalize}},
  {"faceforward", "T T T T", real, std450, {GLSLstd450FaceForward}},
  {"reflect", "T T T", real, std450, {GLSLstd450Reflect}},
  {"refract", "T T T S", real, std450, {GLSLstd450Refract}},
  {"matrixCompMult", "M M M", real, each_component, {OpFMul}},
  {"outerProduct", "M C R", real, core, {OpOuterProduct}},
  {"transpose", "N M", real, core, {OpTranspose}},
  {"determinant", "S Q", real, std450, {GLSLstd450Determinant}, 0, {150, 0}},
  {"inverse", "Q Q", real, std450, {GLSLstd450MatrixInverse}},

  {"lessThan", "B V V", number, core, {OpFOrdLessThan, OpSLessThan, OpULessThan}},
  {"lessThanEqual", "B V V", number, core, {OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual}},
  {"greaterThan", "B V V", number, core, {OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan}},
  {"greaterThanEqual", "B V V", number, core, {OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual}},
  {"equal", "B V V", any, core, {OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual}},
  {"notEqual", "B V V", any, core, {OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual}},
  {"any", "S V", truth, core, {OpAny}},
  {"all", "S V", truth, core, {OpAll}},
  {"not", "V V", truth, core, {OpLogicalNot}},

  {"uaddCarry", "T T T &T", u32, two_results, {OpIAddCarry}, 0, gates::shader5},
  {"usubBorrow", "T T T &T", u32, two_results, {OpISubBorrow}, 0, gates::shader5},
  {"umulExtended", "void T T &T &T", u32, two_results, {OpUMulExtended}, 0, gates::shader5},
  {"imulExtended", "void T T &T &T", i32, two_results, {OpSMulExtended}, 0, gates::shader5},
  {"bitfieldExtract", "T T int int", short_integer, core, {OpNop, OpBitFieldSExtract, OpBitFieldUExtract}, in_words, gates::shader5},
  {"bitfieldInsert", "T T T int int", short_integer, core, {OpBitFieldInsert}, in_words, gates::shader5},
  {"bitfieldReverse", "T T", short_integer, core, {OpBitReverse}, in_words, gates::shader5},
  {"bitCount", "J T", holds_integer, core, {OpBitCount}, in_words, gates::shader5},
  {"findLSB", "J T", holds_integer, std450, {GLSLstd450FindILsb}, in_words, gates::shader5},
  {"findMSB", "J T", holds_integer, std450, {0, GLSLstd450FindSMsb, GLSLstd450FindUMsb}, in_words, gates::shader5},
  {"dotEXT", "W V V|Y Z Z|W V Z|W Z V", signs, integer_dot, {OpSDot, OpUDot, OpSUDot}, 0, dots},
  {"dotAccSatEXT", "W V V W|Y Z Z Y|W V Z W|W Z V W", signs, integer_dot, {OpSDotAccSat, OpUDotAccSat, OpSUDotAccSat}, 0, dots},
  {"dotPacked4x8EXT", "int int int|uint uint uint|int int uint|int uint int", f32, integer_dot, {OpSDot, OpUDot, OpSUDot}, 1, dots},
  {"dotPacked4x8AccSatEXT", "int int int int|uint uint uint uint|int int uint int|int uint int int", f32, integer_dot, {OpSDotAccSat, OpUDotAccSat, OpSUDotAccSat}, 1, dots},

  {"dFdx", "T T", real, core, {OpDPdx}, in_words, {}, in_fragment},
  {"dFdy", "T T", real, core, {OpDPdy}, in_words, {}, in_fragment},
  {"fwidth", "T T", real, core, {OpFwidth}, in_words, {}, in_fragment},
  {"dFdxFine", "T T", real, core, {OpDPdxFine}, in_words, fine, in_fragment},
  {"dFdyFine", "T T", real, core, {OpDPdyFine}, in_words, fine, in_fragment},
  {"fwidthFine", "T T", real, core, {OpFwidthFine}, in_words, fine, in_fragment},
  {"dFdxCoarse", "T T", real, core, {OpDPdxCoarse}, in_words, fine, in_fragment},
  {"dFdyCoarse", "T T", real, core, {OpDPdyCoarse}, in_words, fine, in_fragment},
  {"fwidthCoarse", "T T", real, core, {OpFwidthCoarse}, in_words, fine, in_fragment},
  {"interpolateAtCentroid", "T @T", real, interpolate, {GLSLstd450InterpolateAtCentroid}, 0, gates::interpolation, in_fragment},
  {"interpolateAtSample", "T @T int", real, interpolate, {GLSLstd450InterpolateAtSample}, 0, gates::interpolation, in_fragment},
  {"interpolateAtOffset", "T @T vec2", small_real, interpolate, {GLSLstd450InterpolateAtOffset}, 0, gates::interpolation, in_fragment},
  {"interpolateAtOffset", "T @T dvec2", f64, interpolate, {GLSLstd450InterpolateAtOffset}, 0, gates::interpolation, in_fragment},
  {"interpolateAtVertexAMD", "T @T #uint", small_real | ints32, at_vertex, {1}, 0, gates::explicit_vertex, in_fragment},
  {"helperInvocationEXT", "bool", f32, core, {OpIsHelperInvocationEXT}, 0, only_with(EXT_demote_to_helper_invocation), in_fragment},

  {"barrier", "void", f32, barrier, {OpControlBarrier, Scope::Workgroup}, shared_memory, {}, in_compute},
  {"memoryBarrier", "void", f32, barrier, {OpMemoryBarrier, Scope::Device}, all_memory},
  {"memoryBarrierBuffer", "void", f32, barrier, {OpMemoryBarrier, Scope::Device}, buffer_memory},
  {"memoryBarrierImage", "void", f32, barrier, {OpMemoryBarrier, Scope::Device}, image_memory},
  {"memoryBarrierShared", "void", f32, barrier, {OpMemoryBarrier, Scope::Device}, shared_memory, {}, in_compute},
  {"groupMemoryBarrier", "void", f32, barrier, {OpMemoryBarrier, Scope::Workgroup}, all_memory, {}, in_compute},
  {"controlBarrier", "void #int #int #int #int", f32, barrier, {OpControlBarrier}, 0, gates::memory_scopes},
  {"memoryBarrier", "void #int #int #int", f32, barrier, {OpMemoryBarrier}, 0, gates::memory_scopes},
  {"subgroupBarrier", "void", f32, barrier, {OpControlBarrier, Scope::Subgroup}, all_memory, gates::subgroups},
  {"subgroupMemoryBarrier", "void", f32, barrier, {OpMemoryBarrier, Scope::Subgroup}, all_memory, gates::subgroups},
  {"subgroupMemoryBarrierBuffer", "void", f32, barrier, {OpMemoryBarrier, Scope::Subgroup}, buffer_memory, gates::subgroups},
  {"subgroupMemoryBarrierImage", "void", f32, barrier, {OpMemoryBarrier, Scope::Subgroup}, image_memory, gates::subgroups},
  {"subgroupMemoryBarrierShared", "void", f32, barrier, {OpMemoryBarrier, Scope::Subgroup}, shared_memory, gates::subgroups, in_compute},
  LANEWISE_ATOMIC("Add", atomic_integer | real, OpAtomicFAddEXT, OpAtomicIAdd),
  LANEWISE_ATOMIC("Min", atomic_integer | real, OpAtomicFMinEXT, OpAtomicSMin, OpAtomicUMin),
  LANEWISE_ATOMIC("Max", atomic_integer | real, OpAtomicFMaxEXT, OpAtomicSMax, OpAtomicUMax),
  LANEWISE_ATOMIC("And", atomic_integer, OpAtomicAnd),
  LANEWISE_ATOMIC("Or", atomic_integer, OpAtomicOr),
  LANEWISE_ATOMIC("Xor", atomic_integer, OpAtomicXor),
  LANEWISE_ATOMIC("Exchange", atomic_integer | real, OpAtomicExchange),
  LANEWISE_ATOMIC("CompSwap", atomic_integer, OpAtomicCompareExchange),
  LANEWISE_ATOMIC("Load", atomic_integer | real, OpAtomicLoad),
  LANEWISE_ATOMIC("Store", atomic_integer | real, OpAtomicStore),

  {"subgroupElect", "bool", f32, subgroup, {OpGroupNonUniformElect}, 0, gates::subgroups},
  {"subgroupAll", "bool bool", f32, subgroup, {OpGroupNonUniformAll}, 0, vote},
  {"subgroupAny", "bool bool", f32, subgroup, {OpGroupNonUniformAny}, 0, vote},
  {"subgroupAllEqual", "bool T", any, subgroup, {OpGroupNonUniformAllEqual}, 0, vote},
  {"subgroupBroadcast", "T T uint", any, subgroup, {OpGroupNonUniformBroadcast}, 0, ballot},
  {"subgroupBroadcastFirst", "T T", any, subgroup, {OpGroupNonUniformBroadcastFirst}, 0, ballot},
  {"subgroupBallot", "uvec4 bool", f32, subgroup, {OpGroupNonUniformBallot}, 0, ballot},
  {"subgroupInverseBallot", "bool uvec4", f32, subgroup, {OpGroupNonUniformInverseBallot}, 0, ballot},
  {"subgroupBallotBitExtract", "bool uvec4 uint", f32, subgroup, {OpGroupNonUniformBallotBitExtract}, 0, ballot},
  {"subgroupBallotBitCount", "uint uvec4", f32, subgroup, {OpGroupNonUniformBallotBitCount}, 1, ballot},
  {"subgroupBallotInclusiveBitCount", "uint uvec4", f32, subgroup, {OpGroupNonUniformBallotBitCount}, 2, ballot},
  {"subgroupBallotExclusiveBitCount", "uint uvec4", f32, subgroup, {OpGroupNonUniformBallotBitCount}, 3, ballot},
  {"subgroupBallotFindLSB", "uint uvec4", f32, subgroup, {OpGroupNonUniformBallotFindLSB}, 0, ballot},
  {"subgroupBallotFindMSB", "uint uvec4", f32, subgroup, {OpGroupNonUniformBallotFindMSB}, 0, ballot},
  {"subgroupShuffle", "T T uint", any, subgroup, {OpGroupNonUniformShuffle}, 0, only_with(KHR_shader_subgroup_shuffle)},
  {"subgroupShuffleXor", "T T uint", any, subgroup, {OpGroupNonUniformShuffleXor}, 0, only_with(KHR_shader_subgroup_shuffle)},
  {"subgroupShuffleUp", "T T uint", any, subgroup, {OpGroupNonUniformShuffleUp}, 0, only_with(KHR_shader_subgroup_shuffle_relative)},
  {"subgroupShuffleDown", "T T uint", any, subgroup, {OpGroupNonUniformShuffleDown}, 0, only_with(KHR_shader_subgroup_shuffle_relative)},
  {"subgroupRotate", "T T uint", any, subgroup, {OpGroupNonUniformRotateKHR}, 0, only_with(KHR_shader_subgroup_rotate)},
  {"subgroupClusteredRotate", "T T uint #uint", any, subgroup, {OpGroupNonUniformRotateKHR}, 0, only_with(KHR_shader_subgroup_rotate)},
  {"subgroupQuadBroadcast", "T T uint", any, subgroup, {OpGroupNonUniformQuadBroadcast}, 0, quad},
  {"subgroupQuadSwapHorizontal", "T T", any, subgroup, {OpGroupNonUniformQuadSwap}, 1, quad},
  {"subgroupQuadSwapVertical", "T T", any, subgroup, {OpGroupNonUniformQuadSwap}, 2, quad},
  {"subgroupQuadSwapDiagonal", "T T", any, subgroup, {OpGroupNonUniformQuadSwap}, 3, quad},
  {"subgroupQuadAll", "bool bool", f32, core, {spirv::newer::OpGroupNonUniformQuadAllKHR}, 0, only_with(EXT_shader_quad_control)},
  {"subgroupQuadAny", "bool bool", f32, core, {spirv::newer::OpGroupNonUniformQuadAnyKHR}, 0, only_with(EXT_shader_quad_control)},
  LANEWISE_SUBGROUP("Add", number, OpGroupNonUniformFAdd, OpGroupNonUniformIAdd),
  LANEWISE_SUBGROUP("Mul", number, OpGroupNonUniformFMul, OpGroupNonUniformIMul),
  LANEWISE_SUBGROUP("Min", number, OpGroupNonUniformFMin, OpGroupNonUniformSMin, OpGroupNonUniformUMin),
  LANEWISE_SUBGROUP("Max", number, OpGroupNonUniformFMax, OpGroupNonUniformSMax, OpGroupNonUniformUMax),
  LANEWISE_SUBGROUP("And", holds_integer | truth, OpGroupNonUniformBitwiseAnd, {}, {}, OpGroupNonUniformLogicalAnd),
  LANEWISE_SUBGROUP("Or", holds_integer | truth, OpGroupNonUniformBitwiseOr, {}, {}, OpGroupNonUniformLogicalOr),
  LANEWISE_SUBGROUP("Xor", holds_integer | truth, OpGroupNonUniformBitwiseXor, {}, {}, OpGroupNonUniformLogicalXor),

  {"ballotARB", "uint64_t bool", f32, ballot64, {OpSubgroupBallotKHR}, 0, gates::arb_ballot},
  {"readInvocationARB", "T T uint", f32 | ints32, each_component, {OpSubgroupReadInvocationKHR}, 0, gates::arb_ballot},
  {"readFirstInvocationARB", "T T", f32 | ints32, each_component, {OpSubgroupFirstInvocationKHR}, 0, gates::arb_ballot},
  {"anyInvocationARB", "bool bool", f32, core, {OpSubgroupAnyKHR}, 0, only_with(ARB_shader_group_vote)},
  {"allInvocationsARB", "bool bool", f32, core, {OpSubgroupAllKHR}, 0, only_with(ARB_shader_group_vote)},
  {"allInvocationsEqualARB", "bool bool", f32, core, {OpSubgroupAllEqualKHR}, 0, only_with(ARB_shader_group_vote)},
  {"anyInvocation", "bool bool", f32, core, {OpSubgroupAnyKHR}, 0, {460, Gate::never}},
  {"allInvocations", "bool bool", f32, core, {OpSubgroupAllKHR}, 0, {460, Gate::never}},
  {"allInvocationsEqual", "bool bool", f32, core, {OpSubgroupAllEqualKHR}, 0, {460, Gate::never}},

  LANEWISE_AMD_GROUP("add", "AMD", OpGroupFAdd, OpGroupIAdd),
  LANEWISE_AMD_GROUP("min", "AMD", OpGroupFMin, OpGroupSMin, OpGroupUMin),
  LANEWISE_AMD_GROUP("max", "AMD", OpGroupFMax, OpGroupSMax, OpGroupUMax),
  LANEWISE_AMD_GROUP("add", "NonUniformAMD", OpGroupFAddNonUniformAMD, OpGroupIAddNonUniformAMD),
  LANEWISE_AMD_GROUP("min", "NonUniformAMD", OpGroupFMinNonUniformAMD, OpGroupSMinNonUniformAMD, OpGroupUMinNonUniformAMD),
  LANEWISE_AMD_GROUP("max", "NonUniformAMD", OpGroupFMaxNonUniformAMD, OpGroupSMaxNonUniformAMD, OpGroupUMaxNonUniformAMD),
  {"swizzleInvocationsAMD", "T T #uvec4", f32 | ints32, amd_ballot, {AMD_shader_ballotSwizzleInvocationsAMD}, 3, amd},
  {"swizzleInvocationsMaskedAMD", "T T #uvec3", f32 | ints32, amd_ballot, {AMD_shader_ballotSwizzleInvocationsMaskedAMD}, 31, amd},
  {"writeInvocationAMD", "T T T uint", f32 | ints32, amd_ballot, {AMD_shader_ballotWriteInvocationAMD}, 0, amd},
  {"mbcntAMD", "uint uint64_t", f32, amd_ballot, {AMD_shader_ballotMbcntAMD}, 0, amd},
  {"min3", "T T T T", small_real | ints32 | ints16, amd_trinary, {AMD_shader_trinary_minmaxFMin3AMD, AMD_shader_trinary_minmaxSMin3AMD, AMD_shader_trinary_minmaxUMin3AMD}, 0, trinary},
  {"max3", "T T T T", small_real | ints32 | ints16, amd_trinary, {AMD_shader_trinary_minmaxFMax3AMD, AMD_shader_trinary_minmaxSMax3AMD, AMD_shader_trinary_minmaxUMax3AMD}, 0, trinary},
  {"mid3", "T T T T", small_real | ints32 | ints16, amd_trinary, {AMD_shader_trinary_minmaxFMid3AMD, AMD_shader_trinary_minmaxSMid3AMD, AMD_shader_trinary_minmaxUMid3AMD}, 0, trinary},
  {"cubeFaceIndexAMD", "float vec3", f32, amd_gcn, {AMD_gcn_shaderCubeFaceIndexAMD}, 0, gcn},
  {"cubeFaceCoordAMD", "vec2 vec3", f32, amd_gcn, {AMD_gcn_shaderCubeFaceCoordAMD}, 0, gcn},
  {"timeAMD", "uint64_t", f32, amd_gcn, {AMD_gcn_shaderTimeAMD}, 0, gcn},
  {"ballotAMD", "uint64_t bool", f32, ballot64, {OpSubgroupBallotKHR}, 0, gcn},

  {"clock2x32ARB", "uvec2", f32, scoped, {OpReadClockKHR}, scope(Scope::Subgroup), only_with(ARB_shader_clock)},
  {"clockARB", "uint64_t", f32, scoped, {OpReadClockKHR}, scope(Scope::Subgroup), only_with(ARB_shader_clock)},
  {"clockRealtime2x32EXT", "uvec2", f32, scoped, {OpReadClockKHR}, scope(Scope::Device), only_with(EXT_shader_realtime_clock)},
  {"clockRealtimeEXT", "uint64_t", f32, scoped, {OpReadClockKHR}, scope(Scope::Device), only_with(EXT_shader_realtime_clock)},
  {"assumeEXT", "void bool", f32, core, {OpAssumeTrueKHR}, 0, only_with(EXT_expect_assume)},
  {"expectEXT", "T T T", holds_integer | truth, core, {OpExpectKHR}, 0, only_with(EXT_expect_assume)},
  {"debugPrintfEXT", "", f32, print, {1}, 0, only_with(EXT_debug_printf)},

  {"texture", "", 0, sample, {}, 0},
  {"textureProj", "", 0, sample, {}, with_projection},
  {"textureLod", "", 0, sample, {}, with_lod},
  {"textureGrad", "", 0, sample, {}, with_gradients},
  {"textureOffset", "", 0, sample, {}, with_offset},
  {"textureProjLod", "", 0, sample, {}, with_projection | with_lod},
  {"textureProjGrad", "", 0, sample, {}, with_projection | with_gradients},
  {"textureProjOffset", "", 0, sample, {}, with_projection | with_offset},
  {"textureLodOffset", "", 0, sample, {}, with_lod | with_offset},
  {"textureGradOffset", "", 0, sample, {}, with_gradients | with_offset},
  {"textureProjLodOffset", "", 0, sample, {}, with_projection | with_lod | with_offset},
  {"textureProjGradOffset", "", 0, sample, {}, with_projection | with_gradients | with_offset},
  {"texelFetch", "", 0, sample, {}, by_fetching},
  {"texelFetchOffset", "", 0, sample, {}, by_fetching | with_offset},
  {"textureGather", "", 0, sample, {}, by_gathering, gathering},
  {"textureGatherOffset", "", 0, sample, {}, by_gathering | with_offset, gathering},
  {"textureGatherOffsets", "", 0, sample, {}, by_gathering | with_offsets, {400, 310, {ARB_gpu_shader5}}},
  {"textureGatherLodAMD", "", 0, sample, {}, by_gathering | with_lod, gather_lod},
  {"textureGatherLodOffsetAMD", "", 0, sample, {}, by_gathering | with_lod | with_offset, gather_lod},
  {"textureGatherLodOffsetsAMD", "", 0, sample, {}, by_gathering | with_lod | with_offsets, gather_lod},
  {"textureSize", "", 0, query, {OpImageQuerySize}},
  {"textureSamples", "", 0, query, {OpImageQuerySamples}, 0, {450, Gate::never, {ARB_shader_texture_image_samples}}},
  {"textureQueryLevels", "", 0, query, {OpImageQueryLevels}, 0, {430, Gate::never, {ARB_texture_query_levels}}},
  {"textureQueryLod", "", 0, query, {OpImageQueryLod}, 0, {150, Gate::never, {ARB_texture_query_lod}}, in_fragment},
  {"textureQueryLOD", "", 0, query, {OpImageQueryLod}, 0, {150, Gate::never, {ARB_texture_query_lod}}, in_fragment},
  {"imageSize", "", 0, query, {OpImageQuerySize}, 0, {420, 0, {ARB_shader_image_size}}},
  {"imageSamples", "", 0, query, {OpImageQuerySamples}, 0, {450, Gate::never, {ARB_shader_texture_image_samples}}},
  {"imageLoad", "", 0, image_load, {OpImageRead}, 0, gates::images},
  {"imageStore", "", 0, image_store, {OpImageWrite}, 0, gates::images},
  {"imageLoadLodAMD", "", 0, image_load, {OpImageRead}, 1, only_with(AMD_shader_image_load_store_lod)},
  {"imageStoreLodAMD", "", 0, image_store, {OpImageWrite}, 1, only_with(AMD_shader_image_load_store_lod)},
  {"subpassLoad", "", 0, image_load, {OpImageRead}, 0, {}, in_fragment},
  {"fragmentMaskFetchAMD", "", 0, fragment_fetch, {OpFragmentMaskFetchAMD}, 0, only_with(AMD_shader_fragment_mask)},
  {"fragmentFetchAMD", "", 0, fragment_fetch, {OpFragmentFetchAMD}, 0, only_with(AMD_shader_fragment_mask)},
};
// clang-format on

}  // namespace

std::span<const BuiltIn> built_in_functions() { return function_table; }

uint32_t BuiltIn::code_for(Scalar scalar) const {
  size_t index = is_float(scalar) ? 0 : is_signed(scalar) ? 1 : is_integer(scalar) ? 2 : 3;
  while (index > 0 && codes[index].value == 0) --index;
  return codes[index].value;
}

}  // namespace lanewise::glsl
