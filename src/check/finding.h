// A fault that the checker has found, in the terms of the shader's source.
#pragma once

#include "symbols/invocation.h"
#include "symbols/source_map.h"

namespace lanewise::check {

enum class Kind : uint8_t {
  data_race,
  out_of_bounds,
  uninitialized,
  barrier_divergence,
  undefined_result,
  non_finite,
  subgroup_size,
};

struct KindText {
  std::string_view name;
  std::string_view summary;
};

// By kind.
constexpr KindText kind_texts[] = {
    {"data-race", "Two invocations use the same memory, one of them writes it, and nothing orders them"},
    {"out-of-bounds", "An index or an address is outside its array, buffer or image"},
    {"uninitialized", "A value that was never written decides a branch or an address, or is stored"},
    {"barrier-divergence", "Only part of a workgroup reaches a barrier"},
    {"undefined-result", "The result of an operation is undefined for its operands, and is used"},
    {"non-finite", "An operation makes a NaN or an infinity from finite operands"},
    {"subgroup-size", "An output depends on the size of subgroups"},
};

constexpr std::string_view name_of(Kind kind) { return kind_texts[static_cast<size_t>(kind)].name; }

// A place in a run.
struct Site {
  std::string message;
  Location location;
  std::vector<symbols::Frame> stack = {};  // the innermost first
  std::optional<symbols::Invocation> invocation = {};
};

struct Finding {
  // "tile" of "tile[3].color".
  std::string_view root_variable() const;
  // It starts "file:line:column: error: KIND: ", and ends with a newline.
  std::string to_string() const;

  Kind kind = Kind::data_race;
  Site site;
  std::string variable = {};
  // A race's other access, where an uninitialised value was read, or where an undefined one is used.
  std::optional<Site> other = {};
  std::vector<std::string> notes = {};
  uint64_t count = 0;
  uint32_t seen_by = 0;        // the local index of the invocation that was running when it was first found
  bool spans_barrier = false;  // of a race in one workgroup, whose accesses have a barrier between them in the source
};

}  // namespace lanewise::check
