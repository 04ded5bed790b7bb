// Turns the pointer arithmetic of LLVM-based compilers into logical access chains, and drops Addresses.
//
// A pointer chain's element steps over whole objects. It can go only if it is zero, or by joining the array index that
// made the base.
#include <algorithm>

#include <lanewise/passes.h>
#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "passes/editing.h"

namespace lanewise::passes {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Capability;
using spv::Op;

bool is_logical_chain(const Instruction& instruction) {
  return instruction.opcode() == Op::OpAccessChain || instruction.opcode() == Op::OpInBoundsAccessChain;
}

// Sees through copies, and chains with no index.
const Instruction& source_of_pointer(const spirv::Module& module, Id pointer) {
  const Instruction* source = &module.at(pointer);
  while (source->opcode() == Op::OpCopyObject || (is_logical_chain(*source) && source->operand_count() == 1)) {
    source = &module.at(source->id_operand(0));
  }
  return *source;
}

// Whether the chain's last index picks from an array whose elements lie as far apart as `pointer_type` steps.
bool ends_in_array(const spirv::Module& module, const Instruction& chain, Id pointer_type) {
  if (!is_logical_chain(chain)) return false;
  const Instruction* whole = &module.at(module.at(module.at(chain.id_operand(0)).type()).id_operand(1));
  for (size_t index = 1; index + 1 < chain.operand_count(); ++index) {
    const bool is_struct = whole->opcode() == Op::OpTypeStruct;
    whole =
        &module.at(whole->id_operand(is_struct ? module.scalar_constant_bits(chain.id_operand(index)).value_or(0) : 0));
  }
  if (whole->opcode() != Op::OpTypeArray && whole->opcode() != Op::OpTypeRuntimeArray) return false;
  const auto step = module.decoration(pointer_type, spv::Decoration::ArrayStride);
  const auto stride = module.decoration(whole->result(), spv::Decoration::ArrayStride);
  return !step || !stride || step->front() == stride->front();
}

// Indices count as signed, whatever their types say.
Id sum_of_indices(spirv::Builder& build, Id a, Id b) {
  const auto width = [&](Id value) { return build.module().at(build.module().at(value).type()).operand(0); };
  const uint32_t bits = std::max({width(a), width(b), 32U});
  const Id type = build.int_type(bits);
  const auto widened = [&](Id value) {
    return width(value) == bits ? value : build.emit(Op::OpSConvert, type, {value});
  };
  return build.emit(Op::OpIAdd, type, {widened(a), widened(b)});
}

bool vulkan_allows_stepping(const spirv::Module& module, Id pointer_type) {
  const bool anywhere = module.has_capability(Capability::VariablePointers);
  switch (static_cast<spv::StorageClass>(module.at(pointer_type).operand(0))) {
    case spv::StorageClass::PhysicalStorageBuffer: return true;
    case spv::StorageClass::Workgroup: return anywhere;
    case spv::StorageClass::StorageBuffer:
      return anywhere || module.has_capability(Capability::VariablePointersStorageBuffer);
    default: return false;
  }
}

Result<> make_chain_logical(spirv::Builder& build, Instruction& chain) {
  const spirv::Module& module = build.module();
  const Id base = chain.id_operand(0);
  const Id element = chain.id_operand(1);
  const Id base_type = module.at(base).type();
  const Instruction& source = source_of_pointer(module, base);

  Op opcode = chain.opcode() == Op::OpPtrAccessChain ? Op::OpAccessChain : Op::OpInBoundsAccessChain;
  spirv::Operands operands;
  if (module.at(module.at(element).type()).opcode() != Op::OpTypeInt) {
    return error(module.location_of(chain), "the element of {} is not an integer", module.describe(chain.result()));
  }
  if (module.scalar_constant_bits(element) == uint64_t{0}) {
    operands.add(base);
  } else if (ends_in_array(module, source, base_type)) {
    const size_t last = source.operand_count() - 1;
    operands.add_all(source.operands().first(last)).add(sum_of_indices(build, source.id_operand(last), element));
    if (source.opcode() == Op::OpAccessChain) opcode = Op::OpAccessChain;
  } else if (vulkan_allows_stepping(module, base_type)) {
    opcode = Op::OpPtrAccessChain;
    operands = {base, element};
  } else {
    return unsupported(module.location_of(chain),
                       "{} cannot be made logical: its element {} is not a constant zero, and its base {} is not known "
                       "to be an element of an array with that stride",
                       module.describe(chain.result()), module.describe(element), module.describe(base));
  }
  build.replace(chain, opcode, operands.add_all(chain.operands().subspan(2)));
  return {};
}

// What the instruction does that needs Addresses, or nothing.
std::string_view physical_deed(const spirv::Module& module, const Instruction& instruction) {
  const auto is_logical_pointer = [&](Id id) {
    const Instruction& type = module.at(id);
    return type.opcode() == Op::OpTypePointer &&
           type.operand(0) != static_cast<uint32_t>(spv::StorageClass::PhysicalStorageBuffer);
  };
  switch (instruction.opcode()) {
    case Op::OpCopyMemorySized: return "copies a number of bytes";
    case Op::OpConvertPtrToU:
    case Op::OpConvertUToPtr:
    case Op::OpBitcast:
      if (!is_logical_pointer(instruction.type()) && !is_logical_pointer(module.at(instruction.id_operand(0)).type()))
        break;
      return instruction.opcode() == Op::OpBitcast ? "casts a pointer" : "converts between a pointer and an integer";
    default: break;
  }
  return {};
}

// Such compilers also declare what OpenCL needs, whether or not they use it.
void drop_physical_declarations(spirv::Module& module) {
  bool links = false;
  bool has_kernel = !module.has_capability(Capability::Shader);
  std::vector<Id> called_sets;
  module.for_each_instruction([&](const Instruction& each) {
    const auto has = [&](size_t index, spirv::Word word) { return each.operand(index) == word.value; };
    links |= each.opcode() == Op::OpDecorate && has(1, spv::Decoration::LinkageAttributes);
    has_kernel |= each.opcode() == Op::OpEntryPoint && has(0, spv::ExecutionModel::Kernel);
    if (each.opcode() == Op::OpExtInst) called_sets.push_back(each.id_operand(0));
  });
  const auto is_unused = [&](const Instruction& declared) {
    if (declared.opcode() == Op::OpExtInstImport) {
      return declared.string_operand(0) == "OpenCL.std" && std::ranges::count(called_sets, declared.result()) == 0;
    }
    const auto capability = static_cast<Capability>(declared.operand(0));
    return capability == Capability::Addresses || (capability == Capability::Linkage && !links) ||
           (capability == Capability::Kernel && !has_kernel);
  };
  erase_where(module, spirv::Section::capabilities, is_unused);
  erase_where(module, spirv::Section::imports, is_unused);

  Instruction& model = *module.section(spirv::Section::memory_model).first();
  if (static_cast<spv::AddressingModel>(model.operand(0)) != spv::AddressingModel::PhysicalStorageBuffer64) {
    module.set_operand(model, 0, spv::AddressingModel::Logical);
  }
  if (!has_kernel && static_cast<spv::MemoryModel>(model.operand(1)) == spv::MemoryModel::OpenCL) {
    module.set_operand(model, 1, spv::MemoryModel::GLSL450);
  }
}

}  // namespace

Result<Changed> logical_access_chains(spirv::Module& module) {
  if (!module.has_capability(Capability::Addresses)) return Changed::no;

  // In the order of the blocks, a chain's base is rewritten before the chain.
  spirv::Builder build(module);
  for (spirv::Function& function : module.functions()) {
    for (spirv::Block& block : function.blocks()) {
      for (Instruction& instruction : block.instructions()) {
        if (const std::string_view deed = physical_deed(module, instruction); !deed.empty()) {
          return unsupported(module.location_of(instruction), "Addresses cannot be dropped: this instruction {}", deed);
        }
        if (instruction.opcode() != Op::OpPtrAccessChain && instruction.opcode() != Op::OpInBoundsPtrAccessChain)
          continue;
        build.insert_before(block, instruction);
        LW_TRY(make_chain_logical(build, instruction));
      }
    }
  }
  drop_physical_declarations(module);

  // Logical pointers have more rules, such as that none is stored or chosen by a phi.
  const Result<> valid = spirv::validate(module);
  if (valid) return Changed::yes;
  Error problem = unsupported(module.origin(), "even with logical access chains, the module is not one for Vulkan");
  for (const Diagnostic& cause : valid.error().diagnostics) {
    problem.diagnostics.push_back({Severity::note, cause.location, cause.message});
  }
  return problem;
}

}  // namespace lanewise::passes
