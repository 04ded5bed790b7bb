// A generated shader, as a tree of pieces of GLSL.
//
// It is well defined, and stays so if a statement is dropped, or a piece is replaced by a simpler one of its sort:
// whatever makes a piece safe (a mask on a shift, the barriers around a write) is in its own text, not in its parts.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::differential {

// The real numbers only ever hold small integers, so that no device has anything to round.
enum class Sort : uint8_t {
  boolean,
  u8,
  u16,
  u32,
  i32,
  u64,
  f16,
  f32,
  f64,
  quad,    // uvec4
  triple,  // vec3
  statement,
  sealed,  // a statement whose parts are safe only inside it
  block,
};

struct Piece {
  Sort sort = Sort::block;
  std::string text;  // each $ stands for the next part
  std::vector<Piece> parts;
};

// The simplest expression of a sort.
Piece zero_of(Sort sort);

struct Program {
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  std::array<uint32_t, 3> groups = {1, 1, 1};
  uint32_t input_words = 0;
  uint32_t input_step = 0;  // word k of the input is (k + 1) times this
  std::array<uint32_t, 4> parameters = {};
  Piece functions;
  Piece body;

  uint32_t group_invocations() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
  uint32_t invocations() const { return group_invocations() * groups[0] * groups[1] * groups[2]; }
};

struct BufferUse {
  uint32_t binding = 0;
  std::string_view name;
  uint32_t words = 0;
  bool is_input = false;  // a view of the one input; any other starts as zero
};

struct Shader {
  std::string glsl;  // declares only what it uses
  std::vector<BufferUse> buffers;
};

Shader print(const Program& program);

Program generate(uint64_t seed);

}  // namespace lanewise::differential
