// Each invocation clears every Nth element. If each cleared all, a late one would erase what an early one has stored.
//
// The clearing is a function of its own, called first. Null initialisers go, so the module needs no feature for them.
#include <algorithm>
#include <set>

#include <lanewise/passes.h>
#include <lanewise/spirv/control_flow.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "passes/editing.h"
#include "passes/null_values.h"

namespace lanewise::passes {
namespace {

bool is_workgroup_variable(const spirv::Instruction& definition) {
  return definition.opcode() == spv::Op::OpVariable &&
         spv::StorageClass{definition.operand(0)} == spv::StorageClass::Workgroup;
}

std::set<spirv::Id> workgroup_variables_of(const spirv::Module& module, spirv::Id entry) {
  std::set<spirv::Id> variables;
  for (const spirv::Id function : spirv::call_tree(module, entry)) {
    for (const spirv::Block& block : module.function(function).blocks()) {
      for (const spirv::Instruction& user : block.instructions()) {
        if (user.type() != spirv::Id::none && module.at(user.type()).opcode() == spv::Op::OpTypeVoid &&
            user.opcode() != spv::Op::OpFunctionCall)
          continue;
        spirv::for_each_id_operand(module, user, [&](size_t index) {
          if (is_workgroup_variable(module.at(user.id_operand(index)))) variables.insert(user.id_operand(index));
        });
      }
    }
  }
  return variables;
}

spirv::Id find_built_in(const spirv::Module& module, spv::BuiltIn wanted) {
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    const auto built_in = module.decoration(global.result(), spv::Decoration::BuiltIn);
    if (built_in && spv::BuiltIn{built_in->front()} == wanted) return global.result();
  }
  return spirv::Id::none;
}

class Clearer {
 public:
  Clearer(spirv::Builder& build, spirv::Id entry)
      : build_(build),
        module_(build.module()),
        uint_(build.uint_type()),
        function_(build.begin_function(build.void_type())) {
    shared_work_ = {as_uint(build.load(build.built_in(spv::BuiltIn::LocalInvocationIndex))), invocation_count(entry)};
  }

  spirv::Id run(const std::set<spirv::Id>& variables) {
    for (const spirv::Id variable : variables) clear_together(variable);
    const spirv::Id workgroup = number(spv::Scope::Workgroup);
    const auto semantics = spv::MemorySemanticsMask::AcquireRelease | spv::MemorySemanticsMask::WorkgroupMemory;
    build_.emit(spv::Op::OpControlBarrier, {workgroup, workgroup, number(semantics)});
    build_.emit(spv::Op::OpReturn);
    build_.name(function_.id(), "zero_workgroup_memory");
    return function_.id();
  }

 private:
  // The elements that an invocation takes.
  struct Share {
    spirv::Id first;
    spirv::Id step;
  };

  spirv::Id number(spirv::Word value) { return build_.constant(uint_, value.value); }
  const spirv::Instruction& pointee_of(spirv::Id pointer) {
    return module_.at(module_.at(module_.at(pointer).type()).id_operand(1));
  }

  spirv::Id as_uint(spirv::Id value) { return build_.convert(uint_, value); }

  spirv::Id invocation_count(spirv::Id entry) {
    std::array<spirv::Id, 3> sizes = {};
    const spirv::Id built_in = find_built_in(module_, spv::BuiltIn::WorkgroupSize);
    for (uint32_t axis = 0; axis < sizes.size(); ++axis) {
      for (const spirv::Instruction& mode : module_.section(spirv::Section::execution_modes)) {
        if (mode.id_operand(0) != entry || built_in != spirv::Id::none) continue;
        if (spv::ExecutionMode{mode.operand(1)} == spv::ExecutionMode::LocalSize)
          sizes[axis] = number(mode.operand(2 + axis));
        if (spv::ExecutionMode{mode.operand(1)} == spv::ExecutionMode::LocalSizeId)
          sizes[axis] = mode.id_operand(2 + axis);
      }
      if (built_in == spirv::Id::none) continue;
      sizes[axis] = build_.extract(built_in, {axis});
    }
    const spirv::Id plane = build_.multiply(as_uint(sizes[0]), as_uint(sizes[1]));
    return build_.multiply(plane, as_uint(sizes[2]));
  }

  void clear_together(spirv::Id pointer) {
    const spirv::Instruction& type = pointee_of(pointer);
    if (type.opcode() != spv::Op::OpTypeStruct) return clear_elements(pointer, shared_work_);
    for (uint32_t member = 0; member < type.operand_count(); ++member)
      clear_together(build_.access_chain(pointer, {number(member)}));
  }

  // Arrays of arrays count as one, and anything else as an array of one element.
  void clear_elements(spirv::Id pointer, Share share) {
    std::vector<spirv::Id> lengths;
    spirv::Id count = number(1);
    for (const spirv::Instruction* type = &pointee_of(pointer); type->opcode() == spv::Op::OpTypeArray;
         type = &module_.at(type->id_operand(0))) {
      lengths.push_back(as_uint(type->id_operand(1)));
      count = lengths.size() == 1 ? lengths.back() : build_.multiply(count, lengths.back());
    }
    count_up(share, count, [&](spirv::Id rest) {
      std::vector<spirv::Id> indices(lengths.size());
      for (size_t level = lengths.size(); level-- > 0;) {
        indices[level] = level == 0 ? rest : build_.remainder(rest, lengths[level]);
        if (level > 0) rest = build_.divide(rest, lengths[level]);
      }
      clear_alone(indices.empty() ? pointer : build_.access_chain(pointer, indices));
    });
  }

  void clear_alone(spirv::Id pointer) {
    const spirv::Instruction& type = pointee_of(pointer);
    if (has_null(module_, type.result())) return store(pointer, build_.null_constant(type.result()));
    if (type.opcode() == spv::Op::OpTypeArray) return clear_elements(pointer, {number(0), number(1)});
    if (type.opcode() == spv::Op::OpTypeInt)
      return store(pointer, build_.emit(type.operand(1) != 0 ? spv::Op::OpSConvert : spv::Op::OpUConvert, type.result(),
                                        {number(0)}));
    if (type.opcode() == spv::Op::OpTypeFloat)
      return store(pointer, build_.emit(spv::Op::OpFConvert, type.result(), {build_.constant(build_.float_type(), 0)}));
    if (type.opcode() == spv::Op::OpTypePointer)
      return store(pointer, build_.emit(spv::Op::OpBitcast, type.result(),
                                        {build_.null_constant(build_.vector_type(uint_, 2))}));
    const size_t parts = type.opcode() == spv::Op::OpTypeStruct ? type.operand_count() : type.operand(1);
    for (uint32_t part = 0; part < parts; ++part) clear_alone(build_.access_chain(pointer, {number(part)}));
  }

  // Under Vulkan's memory model, a barrier orders only the stores that ask for it.
  void store(spirv::Id pointer, spirv::Id value) {
    if (!module_.has_capability(spv::Capability::VulkanMemoryModel)) return build_.store(pointer, value);
    const auto shared = spv::MemoryAccessMask::MakePointerAvailable | spv::MemoryAccessMask::NonPrivatePointer;
    build_.emit(spv::Op::OpStore, {pointer, value, shared, number(spv::Scope::Workgroup)});
  }

  void count_up(Share share, spirv::Id end, const std::function<void(spirv::Id)>& body) {
    const spirv::Id counter = build_.local_variable(function_, uint_);
    build_.store(counter, share.first);
    build_.loop({.condition = [&] { return build_.less(build_.load(counter), end); },
                 .body = [&] { body(build_.load(counter)); },
                 .step = [&] { build_.store(counter, build_.add(build_.load(counter), share.step)); }});
  }

  spirv::Builder& build_;
  spirv::Module& module_;
  const spirv::Id uint_;
  spirv::Function& function_;
  Share shared_work_ = {};
};

}  // namespace

Result<Changed> zero_workgroup_memory(spirv::Module& module) {
  std::set<spirv::Id> entries;
  for (const spirv::Instruction& entry : module.section(spirv::Section::entry_points))
    entries.insert(entry.id_operand(1));

  spirv::Builder build(module);
  Changed changed = Changed::no;
  for (const spirv::Id entry : entries) {
    const std::set<spirv::Id> variables = workgroup_variables_of(module, entry);
    if (variables.empty()) continue;
    const spirv::Id clearing = Clearer(build, entry).run(variables);
    build.insert_before(module.function(entry).blocks().front(), after_variables(module.function(entry)));
    build.call(clearing);
    changed = Changed::yes;
  }
  for (spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (!is_workgroup_variable(global) || global.operand_count() == 1) continue;
    build.replace(global, spv::Op::OpVariable, {spv::StorageClass::Workgroup});
    changed = Changed::yes;
  }
  LW_TRY(build.finish());
  return changed;
}

}  // namespace lanewise::passes
