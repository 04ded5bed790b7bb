// A shader's types as C declarations whose members lie where the shader has them.
#pragma once

#include <map>

#include <lanewise/spirv/layout.h>

#include "back/cpu/object/c_names.h"

namespace lanewise::cpu {

class CTypes {
 public:
  // Each struct is named after the shader's, with `prefix` before it, in `globals`. Both must outlive this.
  CTypes(const spirv::Module& module, std::string prefix, CScope& globals)
      : module_(module), prefix_(std::move(prefix)), globals_(globals) {}

  // The name of a struct that holds all of the block but a runtime array.
  std::string declare_block(const spirv::Layout& block);
  // What a buffer with this block holds, in words: "float[]", or "one blur_Head, then blur_Item[] from byte 16".
  std::string describe_block(const spirv::Layout& block);

  // Of the structs that have been named so far.
  const std::string& definitions() const { return definitions_; }

 private:
  struct Type {
    std::string base;
    std::string lengths;  // "[4][3]"
    uint64_t size = 0;
  };

  Type type_of(const spirv::Layout& layout);
  // Padded to `stride`, as the element of an array.
  Type element_type(const spirv::Layout& layout, uint64_t stride);
  Type struct_type(const spirv::Layout& layout, uint64_t size);

  const spirv::Module& module_;
  std::string prefix_;
  CScope& globals_;
  std::map<std::pair<spirv::Id, uint64_t>, Type> structs_;  // by type and size
  std::string definitions_;
};

}  // namespace lanewise::cpu
