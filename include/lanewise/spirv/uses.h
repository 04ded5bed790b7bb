// Which operands are ids, and who uses an id.
#pragma once

#include <functional>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// Calls `visit` with the index of each operand that is an id. The result type is not an operand.
void for_each_id_operand(const Module& module, const Instruction& instruction,
                         const std::function<void(size_t)>& visit);

struct Use {
  static constexpr size_t as_type = ~size_t{0};

  Instruction* user = nullptr;
  size_t operand = 0;  // or as_type
};

// The uses that a module had when this was made, names and decorations included. It does not follow later changes.
class Uses {
 public:
  explicit Uses(Module& module);

  // In the order of a binary.
  std::span<const Use> of(Id id) const;

 private:
  std::vector<Use> uses_;
  std::vector<uint32_t> starts_;  // by id
};

// Makes whatever uses a key use its value, following chains of them. Names and decorations stay with the old ids.
// It walks the whole module, so gather the replacements and call it once.
void replace_uses(Module& module, const std::unordered_map<Id, Id>& replacements);

}  // namespace lanewise::spirv
