// Types apart from any module, so that a stock action can be built anew with those of the instruction that it serves.
#pragma once

#include <map>

#include <lanewise/spirv/builder.h>

namespace llvm {
class Type;
}  // namespace llvm

namespace lanewise::codegen {

// A type's declarations, with each part before the whole.
class Form {
 public:
  // Empty for what is no value: a pointer, a descriptor, or nothing.
  static Form of(const spirv::Module& module, spirv::Id type);
  // A scalar or a vector. An integer is taken as unsigned.
  static Form of(const llvm::Type* scalars, size_t count);

  bool empty() const { return steps_.empty(); }
  // Equal structs are one type, among those that are made with one `structs`.
  spirv::Id declare(spirv::Builder& build, std::map<std::vector<spirv::Id>, spirv::Id>& structs) const;

  auto operator<=>(const Form&) const = default;

 private:
  struct Step {
    spv::Op opcode = spv::Op::OpTypeBool;
    uint32_t size = 0;  // in bits, or in parts
    bool is_signed = false;

    auto operator<=>(const Step&) const = default;
  };

  bool add(const spirv::Module& module, spirv::Id type);

  std::vector<Step> steps_;
};

}  // namespace lanewise::codegen
