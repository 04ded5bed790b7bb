// What each exported function is for, and what its parameters mean.
#pragma once

#include "front/rs/tree.h"
#include "spirv/script_abi.h"

namespace lanewise::rs {

enum class Role : uint8_t { input, output, user_data, accumulator, context, x, y, z };

struct Signature {
  // The type of a parameter's cells, which an old-style kernel takes by pointer.
  const Type* cells_of(size_t parameter) const;
  // Null if there is none.
  const Type* output() const;
  std::vector<const Type*> inputs() const;

  std::string name;
  script::Routine::Kind kind = script::Routine::Kind::kernel;
  const Function* function = nullptr;  // a reduction's accumulator
  std::vector<Role> roles = {};        // none for an invokable
  const Reduction* reduction = nullptr;
};

std::vector<Signature> signatures_of(const Unit& unit);

// Where an invokable's arguments lie in their block.
std::vector<uint32_t> argument_offsets(const Function& invokable);

}  // namespace lanewise::rs
