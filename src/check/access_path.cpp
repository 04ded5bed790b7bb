#include "check/access_path.h"

#include <algorithm>

#include <fmt/core.h>

#include "back/reference/numbers.h"

namespace lanewise::check {
namespace {

using spirv::Id;
using spv::Op;

bool has_element(const spirv::Instruction& chain) {
  return chain.opcode() == Op::OpPtrAccessChain || chain.opcode() == Op::OpInBoundsPtrAccessChain;
}

class PathFinder {
 public:
  PathFinder(const Reporter& reporter, const Event& event, uint32_t lane)
      : symbols_(reporter.symbols),
        module_(event.program.module),
        event_(event),
        lane_(lane),
        calls_(event.subgroup.call_stack()) {}

  AccessPath find(Id pointer) {
    std::vector<const spirv::Instruction*> steps;
    while (true) {
      const spirv::Instruction& made = module_.at(pointer);
      const Id before = made.opcode() == Op::OpFunctionParameter ? argument_for(pointer) : made_from(module_, pointer);
      if (before == Id::none) break;
      steps.push_back(&made);
      pointer = before;
    }
    root_ = &symbols_.declared(pointer);
    start_at(pointer);
    if (symbols_.map.is_c() && !steps.empty() && is_chain(*steps.back())) return in_words(*steps.back());
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      if (is_chain(**step)) follow(**step);
    }
    return {root_->with_path(path_), stray_};
  }

 private:
  Id argument_for(Id parameter) {
    if (calls_.size() < 2) return Id::none;
    const spirv::Instruction& call = *event_.program.operations[calls_.back()].instruction;
    calls_.pop_back();
    const std::vector<Id> parameters = module_.function(call.id_operand(0)).parameters();
    const size_t index = std::ranges::find(parameters, parameter) - parameters.begin();
    return index < parameters.size() ? call.id_operand(1 + index) : Id::none;
  }

  // An unsigned index that has wrapped below zero is far easier to know as a negative number.
  int64_t value_of(Id index) const {
    const auto rows = event_.program.values.find(index);
    if (rows == event_.program.values.end()) return module_.scalar_constant_bits(index).value_or(0);
    return reference::signed_value(event_.row(rows->second)[lane_],
                                   is_narrow_and_unsigned(rows->second) ? 64 : rows->second.bits);
  }
  static bool is_narrow_and_unsigned(const Value& value) {
    return value.bits < 32 && value.kind == spirv::ScalarKind::unsigned_integer;
  }

  void start_at(Id pointer) {
    const auto rows = event_.program.values.find(pointer);
    if (rows != event_.program.values.end()) region_ = reference::region_number(event_.row(rows->second)[lane_]);
  }

  void follow(const spirv::Instruction& chain) {
    const spirv::Instruction& base = module_.at(module_.at(chain.id_operand(0)).type());
    const bool is_physical = spv::StorageClass{base.operand(0)} == spv::StorageClass::PhysicalStorageBuffer;
    spirv::Layout layout(module_, base.id_operand(1), spirv::Packing::decorated);
    if (has_element(chain)) path_ += fmt::format("[{}]", value_of(chain.id_operand(1)));
    for (const uint32_t operand : indices_of(chain)) {
      const int64_t index = value_of(Id{operand});
      const Op kind = module_.at(layout.type()).opcode();
      if (kind == Op::OpTypeStruct) {
        const std::string name = module_.member_name(layout.type(), index);
        path_ += name.empty() ? fmt::format("._{}", index) : "." + name;
        offset_ += layout.offset_of(index);
        is_inside_descriptor_ = true;
        layout = layout.part(index);
        continue;
      }
      const bool is_bounded = !is_physical || !layout.is_runtime_array();
      const uint64_t length = length_of(layout);
      const bool is_inside = index >= 0 && static_cast<uint64_t>(index) < length;
      if (is_bounded && !is_inside && !stray_)
        stray_ = {root_->with_path(path_), std::to_string(index + (path_.empty() ? root_->first_index : 0)), length};
      path_ += kind == Op::OpTypeVector && is_inside && index < 4 ? std::string{'.', "xyzw"[index]}
                                                                  : fmt::format("[{}]", index);
      if (!is_inside_descriptor_ && is_inside && descriptors() != 0) region_ += index;
      layout = layout.part(0);
    }
  }

  uint32_t descriptors() const { return event_.memory.region(region_).descriptor_count; }

  uint64_t length_of(const spirv::Layout& list) const {
    if (!list.is_runtime_array()) return list.part_count();
    if (!is_inside_descriptor_) return descriptors();
    const uint64_t bytes = event_.memory.region(region_).bytes.size();
    return (bytes - std::min(bytes, offset_)) / std::max<uint64_t>(list.stride(), 1);
  }

  // C's memory is an array of words, or of whatever type is read, so the last index gives a byte offset.
  AccessPath in_words(const spirv::Instruction& chain) {
    const reference::Region& region = event_.memory.region(region_);
    const auto unit = static_cast<int64_t>(symbols_.storage_layout(chain.result()).size());
    const int64_t offset = value_of(chain.id_operand(chain.operand_count() - 1)) * unit;
    const uint64_t bytes = region.contents.count != 0 ? uint64_t{4} * region.contents.count : region.bytes.size();
    const bool is_inside = offset >= 0 && static_cast<uint64_t>(offset + unit) <= bytes;
    const auto stride = static_cast<int64_t>(root_->layout.is_array() ? root_->layout.stride : 0);
    if (is_inside || stride == 0)
      return {root_->with_path(is_inside ? spirv::path_to(root_->layout, offset, unit) : "")};
    const int64_t index = (offset < 0 ? offset - stride + 1 : offset) / stride;
    return {root_->with_path(fmt::format("[{}]", index)),
            AccessPath::Stray{root_->name, std::to_string(index), bytes / stride}};
  }

  const symbols::Symbols& symbols_;
  const spirv::Module& module_;
  const Event& event_;
  uint32_t lane_;
  std::vector<uint32_t> calls_;

  const symbols::Declared* root_ = nullptr;
  uint32_t region_ = 0;
  bool is_inside_descriptor_ = false;
  uint64_t offset_ = 0;  // of members alone, which is all that lies before a runtime array
  std::string path_;
  std::optional<AccessPath::Stray> stray_;
};

}  // namespace

bool is_chain(const spirv::Instruction& instruction) {
  return instruction.opcode() == Op::OpAccessChain || instruction.opcode() == Op::OpInBoundsAccessChain ||
         has_element(instruction);
}

std::span<const uint32_t> indices_of(const spirv::Instruction& chain) {
  return chain.operands().subspan(has_element(chain) ? 2 : 1);
}

Id made_from(const spirv::Module& module, Id pointer) {
  const spirv::Instruction& made = module.at(pointer);
  switch (made.opcode()) {
    case Op::OpLoad:
    case Op::OpCopyObject:
    case Op::OpImage:
    case Op::OpSampledImage:
    case Op::OpImageTexelPointer: return made.id_operand(0);
    default: return is_chain(made) ? made.id_operand(0) : Id::none;
  }
}

Id pointer_of(const reference::Operation& operation) {
  const spirv::Instruction& instruction = *operation.instruction;
  switch (instruction.opcode()) {
    case Op::OpVariable: return instruction.result();
    case Op::OpCopyMemory: return instruction.id_operand(operation.role == Role::stores ? 0 : 1);
    case Op::OpExtInst: return instruction.id_operand(3);  // of Modf and Frexp
    default: return instruction.id_operand(0);
  }
}

AccessPath access_path(const Reporter& reporter, const Event& event, uint32_t lane, Id pointer) {
  AccessPath path = PathFinder(reporter, event, lane).find(pointer);
  path.text = reporter.spelled(std::move(path.text), event.program.index_of(event.operation));
  return path;
}

}  // namespace lanewise::check
