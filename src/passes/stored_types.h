// The forms that private types take in a storage buffer: laid out as std430, with each boolean a 32-bit integer.
#pragma once

#include <lanewise/spirv/builder.h>

namespace lanewise::passes {

class StoredTypes {
 public:
  struct Form {
    spirv::Id type = spirv::Id::none;
    uint64_t size = 0;
    uint32_t alignment = 1;
    uint32_t matrix_stride = 0;  // of a matrix, or of those in an array
    uint64_t steps = 1;          // about how many instructions convert a whole value
  };

  explicit StoredTypes(spirv::Builder& build) : build_(build), module_(build.module()) {}

  // Its errors have no location.
  Result<Form> form_of(spirv::Id type);
  // A new struct of the forms of these types.
  Result<Form> struct_of(const std::vector<spirv::Id>& members);
  // Emits what turns a value into its stored form, or back.
  spirv::Id convert(spirv::Id value, spirv::Id type);

 private:
  Result<Form> make_form(const spirv::Instruction& type);
  void require_storage_of(uint32_t bits);

  spirv::Builder& build_;
  spirv::Module& module_;
  std::unordered_map<spirv::Id, Form> forms_;
  uint32_t depth_ = 0;
};

}  // namespace lanewise::passes
