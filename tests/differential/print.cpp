#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "differential/program.h"

namespace lanewise::differential {
namespace {

struct Variable {
  std::string_view name;
  std::string_view declaration;
  std::string_view start;
  std::string_view digest;  // a uint that tells its value
};

// N is the size of a workgroup, and T that of the dispatch. Those named n are the same in a whole workgroup.
constexpr Variable variables[] = {
    {"n0", "uint n0", "k.x", "n0"},
    {"n1", "uint n1", "group + 2u", "n1"},
    {"u0", "uint u0", "gid", "u0"},
    {"u1", "uint u1", "lid * 3u", "u1"},
    {"u2", "uint u2", "words[gid]", "u2"},
    {"u3", "uint u3", "k.y", "u3"},
    {"i0", "int i0", "int(lid) - 5", "uint(i0)"},
    {"i1", "int i1", "int(words[gid + 1u])", "uint(i1)"},
    {"p0", "bool p0", "(gid & 4u) != 0u", "uint(p0)"},
    {"b0", "uint8_t b0", "uint8_t(gid * 7u)", "uint(b0)"},
    {"s0", "uint16_t s0", "uint16_t(gid * 1021u)", "uint(s0)"},
    {"w0", "uint64_t w0", "uint64_t(gid) + 0xFFFFFFF0ul", "(uint(w0) ^ uint(w0 >> 32))"},
    {"h0", "float16_t h0", "float16_t(lid & 15u)", "uint(int(h0))"},
    {"f0", "float f0", "float(lid & 63u)", "uint(int(f0))"},
    {"f1", "float f1", "-3.0", "uint(int(f1))"},
    {"d0", "double d0", "double(gid & 127u)", "uint(int(d0))"},
    {"q0", "uvec4 q0", "uvec4(gid, 1u, lid, k.z)", "(q0.x + q0.y * 3u + q0.z * 5u + q0.w * 7u)"},
    {"t0", "vec3 t0", "vec3(1.0, float(lid & 7u), -2.0)", "uint(int(t0.x + t0.y * 3.0 + t0.z * 5.0))"},
    {"m0", "mat3 m0", "mat3(float(lid & 3u))", "uint(int(dot(m0 * vec3(1.0, 2.0, 3.0), vec3(5.0, 1.0, 2.0))))"},
    {"r0", "Record r0", "Record(gid, uvec2(2u, lid), uint[2](k.x, 4u))",
     "(r0.a + r0.b.x + r0.b.y * 3u + r0.c[0] + r0.c[1] * 5u)"},
    {"list", "uint list[5]", "uint[5](1u, gid, 3u, lid, 5u)",
     "(list[0] + list[1] * 3u + list[2] * 5u + list[3] * 7u + list[4])"},
};

struct BufferView {
  std::string_view name;
  std::string_view element;
  uint32_t words_per_invocation = 0;  // 0 for a view of the input
};

constexpr BufferView views[] = {
    {"digests", "uint", 1},
    {"words", "uint"},
    {"quads", "uvec4"},
    {"records", "Record"},
    {"bytes", "uint8_t"},
    {"shorts", "uint16_t"},
    {"longs", "uint64_t"},
    {"rows", "uint", 3},
    {"columns", "uint", 3},
    {"out_quads", "uvec4", 4},
    {"out_records", "Record", 6},
    {"out_bytes", "uint8_t", 1},
    {"out_shorts", "uint16_t", 1},
    {"out_longs", "uint64_t", 2},
    {"sums", "uint", 1},
    {"peaks", "uint", 1},
    {"exchange", "uint", 1},
};

constexpr std::string_view preamble = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#define lid gl_LocalInvocationIndex
#define group (gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y)
struct Record { uint a; uvec2 b; uint c[2]; };
layout(push_constant) uniform Parameters { uvec4 k; };
)";

constexpr std::string_view guarded_shuffle = R"(uint shuffled(uint value, uint from) {
  from &= gl_SubgroupSize - 1u;
  uint got = subgroupShuffle(value, from);
  return subgroupBallotBitExtract(subgroupBallot(true), from) ? got : 0u;
}
)";

bool mentions(std::string_view text, std::string_view name) {
  const auto is_in_name = [&](size_t at) {
    return at < text.size() && (std::isalnum(text[at]) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + name.size())) return true;
  }
  return false;
}

std::string text_of(const Piece& piece) {
  std::string text;
  if (piece.sort == Sort::block) {
    for (const Piece& part : piece.parts) text += text_of(part) + (part.sort == Sort::block ? "" : "\n");
    return text;
  }
  auto part = piece.parts.begin();
  for (const char letter : piece.text) text += letter == '$' ? text_of(*part++) : std::string(1, letter);
  return text;
}

std::string indented(std::string_view text) {
  std::string result;
  size_t depth = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n') + 1);
    depth -= line.starts_with('}') ? 1 : 0;
    result += std::string(2 * depth, ' ').append(line);
    depth += line.ends_with("{\n") ? 1 : 0;
    text.remove_prefix(line.size());
  }
  return result;
}

// Variables are global only if functions need them, so that both kinds get their turn.
std::string code_of(const Program& program) {
  const std::string functions = text_of(program.functions);
  const std::string body = text_of(program.body);
  std::string globals;
  std::string starts;
  std::string digest = "1u";
  for (const Variable& variable : variables) {
    const bool is_global = mentions(functions, variable.name);
    if (!is_global && !mentions(body, variable.name)) continue;
    if (is_global) globals += fmt::format("{};\n", variable.declaration);
    starts += fmt::format("{} = {};\n", is_global ? variable.name : variable.declaration, variable.start);
    digest = fmt::format("({} * 31u + {})", digest, variable.digest);
  }
  const auto shared = [&](std::string_view name) {
    if (!mentions(functions + body, name)) return;
    globals += fmt::format("shared uint {}[N];\n", name);
    starts += fmt::format("{}[lid] = gid;\nbarrier();\n", name);
  };
  shared("tile");
  shared("bins");
  if (mentions(functions + body, "shuffled")) globals += guarded_shuffle;
  return fmt::format("#define finish() digests[gid] = {}\n{}", digest, globals) +
         indented(fmt::format("{}void main() {{\n{}{}finish();\n}}\n", functions, starts, body));
}

}  // namespace

Piece zero_of(Sort sort) {
  constexpr std::array zeros = {"false",          "uint8_t(0)", "uint16_t(0)", "0u",        "0",        "0ul",
                                "float16_t(0.0)", "0.0",        "0.0lf",       "uvec4(0u)", "vec3(0.0)"};
  return {sort, zeros.at(static_cast<size_t>(sort))};
}

Shader print(const Program& program) {
  const auto [x, y, z] = program.workgroup_size;
  Shader shader = {std::string(preamble)};
  shader.glsl += fmt::format("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;\n", x, y, z);
  shader.glsl += fmt::format("const uint N = {}u, T = {}u;\n", program.group_invocations(), program.invocations());
  shader.glsl += y * z * program.groups[1] == 1
                     ? "#define gid gl_GlobalInvocationID.x\n"
                     : fmt::format(
                           "#define gid ((gl_GlobalInvocationID.z * {}u + gl_GlobalInvocationID.y) * "
                           "(gl_NumWorkGroups.x * {}u) + gl_GlobalInvocationID.x)\n",
                           y * program.groups[1], x);

  const std::string code = code_of(program);
  for (const BufferView& view : views) {
    if (!mentions(code, view.name)) continue;
    const bool is_input = view.words_per_invocation == 0;
    const auto binding = static_cast<uint32_t>(shader.buffers.size());
    shader.glsl += fmt::format("layout(binding = {0}) {1}buffer B{0} {{ {2} {3}[]; }};\n", binding,
                               is_input ? "readonly " : "", view.element, view.name);
    const uint32_t words = is_input ? program.input_words : view.words_per_invocation * program.invocations();
    shader.buffers.push_back({binding, view.name, words, is_input});
  }
  shader.glsl += code;
  return shader;
}

}  // namespace lanewise::differential
