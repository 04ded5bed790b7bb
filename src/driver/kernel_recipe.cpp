#include "driver/kernel_recipe.h"

#include <algorithm>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "passes/offset_workgroups.h"
#include "passes/specialize.h"

namespace lanewise::driver {

Result<spirv::Module> KernelRecipe::read(const std::string& name) const {
  return spirv::read_binary(std::as_bytes(std::span(words)), in_file(name));
}

Result<std::optional<uint32_t>> KernelRecipe::adapt(spirv::Module& module) const {
  const spirv::Id entry = LW_TRY(spirv::find_entry_point(module, options.entry)).function;
  LW_TRY(passes::specialize(module, specialization, entry, passes::EmptyArrays::given_one_element));
  if (!has_base) return std::nullopt;
  return LW_TRY(passes::offset_workgroups(module, options.entry));
}

bool has_device_pointers(const spirv::Module& module) {
  return std::ranges::any_of(module.section(spirv::Section::globals), [](const spirv::Instruction& each) {
    return each.opcode() == spv::Op::OpTypePointer &&
           spv::StorageClass{each.operand(0)} == spv::StorageClass::PhysicalStorageBuffer;
  });
}

}  // namespace lanewise::driver
