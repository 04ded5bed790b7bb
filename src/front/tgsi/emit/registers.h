// Where registers live. Each is a private variable of its own, which a device keeps in machine registers, unless an
// indirect index can reach it: then it is an element of an array.
#pragma once

#include "front/tgsi/emit/resources.h"

namespace lanewise::tgsi {

class Registers {
 public:
  Registers(Writer& build, const Program& program, Resources& resources);

  // Of a private register.
  Id pointer(File file, uint32_t index);
  Id pointer(const Operand& operand);
  // Before any swizzle or modifier.
  Id read(const Operand& operand);
  Id value_of(const Index& index);

  // The register that `use` gives for the resource that an operand names. An indirect index becomes a switch over the
  // declared ones, since each has a binding of its own. Those for which `use` gives none, like all others, read zero.
  Id choose(const Operand& operand, const std::function<Id(uint32_t slot)>& use);

 private:
  struct Array {
    Range range;
    Id variable = Id::none;
  };

  void add_array(File file, Range range);
  const Array* array_holding(File file, uint32_t index) const;
  Range reach_of(const Operand& operand) const;
  Id immediate(uint32_t index);
  Id first_value(File file, Id type);

  Writer& build_;
  const Program& program_;
  Resources& resources_;
  std::map<std::pair<File, uint32_t>, Array> arrays_;  // by their first index
  std::map<std::pair<File, uint32_t>, Id> singles_;
};

}  // namespace lanewise::tgsi
