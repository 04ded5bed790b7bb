// Opcodes by name, and how the uses of those that an embedder replaces become sites.
#pragma once

#include <set>

#include "front/tgsi/action.h"
#include "hooks/sites.h"
#include "spirv/grammar.h"

namespace lanewise::codegen {

using Names = std::set<std::string, std::less<>>;

// tgsi_opcodes.cpp

// Whether it is one of those that make up the flow of control, which the translator keeps to itself.
bool is_control(const tgsi::Action& action);
// The stock table, in which each of `replaced` makes a site.
tgsi::Actions tgsi_table(const Names& replaced, Sites& sites);

// spirv_opcodes.cpp

constexpr std::string_view glsl_set = "GLSL.std.450";

struct SpirvOpcode {
  const spirv::GrammarEntry* entry = nullptr;
  bool is_extended = false;

  static std::optional<SpirvOpcode> named(std::string_view name);
  // Not one of control flow, a declaration, or one that only makes a pointer or names a descriptor.
  bool is_operation() const;
};

// Also refuses any use of an image that is left, since only the embedder knows how images lie in memory.
Result<> make_sites(spirv::Module& module, const Names& replaced, Sites& sites);

}  // namespace lanewise::codegen
