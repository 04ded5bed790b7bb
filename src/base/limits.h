// The sizes past which input is refused. docs/limits.md lists them for users.
#pragma once

#include <cstdint>

namespace lanewise::limits {

constexpr uint64_t source_bytes = uint64_t{256} << 20;
constexpr uint64_t buffer_bytes = (uint64_t{1} << 32) - 1;
constexpr uint64_t picture_file_bytes = (uint64_t{1} << 31) - 1;  // stb counts them in an int
constexpr uint64_t picture_side = 65'535;                         // the most that JPEG allows
constexpr uint64_t picture_pixels = uint64_t{1} << 28;
// In an array of descriptors that is bound from the command line.
constexpr uint32_t named_descriptors = 1024;

constexpr uint32_t threads = 1024;
constexpr uint32_t subgroup_invocations = 64;
constexpr uint32_t workgroup_invocations = 1024;
constexpr uint64_t shared_bytes = uint64_t{1} << 20;   // per workgroup
constexpr uint64_t private_bytes = uint64_t{1} << 20;  // per invocation
constexpr uint64_t push_constant_bytes = uint64_t{1} << 16;
// In one array of buffers, images or samplers.
constexpr uint32_t array_descriptors = 1 << 16;

// Operations in a kernel once every call is inlined.
constexpr uint32_t inlined_operations = 2'000'000;
// Selections, loops and calls inside one another; in GLSL, also brackets.
constexpr uint32_t nesting_depth = 1024;
// Selections and loops inside one another in one function. The validator takes a second here, and a minute at 1024.
constexpr uint32_t construct_depth = 256;

// The universal limit of the SPIR-V specification.
constexpr uint32_t id_bound = 4'194'303;
// Types inside one another.
constexpr uint32_t type_depth = 256;
// The types that one type is made of, with repeats, and with one element for each array.
constexpr uint32_t type_parts = 1 << 20;
// In GLSL. SPIR-V allows a few more, of which matrices, blocks and entry points take some.
constexpr uint32_t glsl_type_depth = 250;
constexpr uint32_t glsl_globals = 65'000;
// GLSL macros that are being expanded at once, and the parameters of one.
constexpr uint32_t macro_depth = 256;
// That the preprocessor reads or makes for one shader or script. A long one counts again for each `token_bytes`.
constexpr uint32_t source_tokens = 1 << 22;
constexpr uint32_t token_bytes = 64;
// Operators applied to one another's results, as in a long sum.
constexpr uint32_t expression_depth = 2048;
// In one constructor: the most that an instruction has room for.
constexpr uint32_t composite_parts = 65'532;
// The most that SPIR-V allows.
constexpr uint32_t struct_members = 16'383;
constexpr uint32_t switch_cases = 16'383;
// In one constant of GLSL.
constexpr uint32_t constant_scalars = 1 << 20;
constexpr uint32_t framebuffer_side = 16'384;
constexpr uint32_t color_targets = 8;
// Scalars among the inputs of a vertex or fragment shader, or among its outputs.
constexpr uint32_t stage_words = 1024;
// In RenderScript: one type, or all globals; how far into those an initialiser may lie; and the types that the host
// sees.
constexpr uint32_t script_bytes = 1 << 30;
constexpr uint32_t script_image_bytes = 16 << 20;
constexpr uint32_t script_parts = 1 << 16;
constexpr uint32_t script_type_depth = 64;
constexpr uint32_t script_user_data_bytes = 64 << 10;
// GLSL files that include one another.
constexpr uint32_t include_depth = 64;
// The #include lines that one shader or script reaches, with repeats.
constexpr uint32_t includes = 16384;

// In TGSI: temporaries, addresses, immediates, or the constants of one buffer; and the registers of any other file.
constexpr uint32_t tgsi_registers = 4096;
constexpr uint32_t tgsi_slots = 128;
constexpr uint32_t tgsi_instructions = 1 << 16;
constexpr uint32_t tgsi_cases = 4096;  // in one switch
// Constructs inside one another, and likewise calls. Some instructions become a few constructs themselves.
constexpr uint32_t tgsi_nesting = 250;
// The text gives no size, so every program has what softpipe allows.
constexpr uint32_t tgsi_shared_bytes = 32 << 10;

}  // namespace lanewise::limits
