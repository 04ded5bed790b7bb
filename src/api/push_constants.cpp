#include "api/push_constants.h"

#include <algorithm>
#include <cstring>

#include "api/numbers.h"
#include "base/error.h"
#include "base/limits.h"

namespace lanewise {
namespace {

const spirv::Instruction* push_constant_variable(const spirv::Module& module, const spirv::EntryPoint& entry) {
  if (entry.push_constants != spirv::Id::none) return &module.at(entry.push_constants);
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() != spv::Op::OpVariable) continue;
    if (spv::StorageClass{global.operand(0)} == spv::StorageClass::PushConstant) return &global;
  }
  return nullptr;
}

}  // namespace

Result<PushConstants> PushConstants::of(const spirv::Module& module, const spirv::EntryPoint& entry) {
  PushConstants constants;
  const spirv::Instruction* variable = push_constant_variable(module, entry);
  if (variable == nullptr) return constants;

  const spirv::Layout block(module, module.at(variable->type()).id_operand(1), spirv::Packing::decorated);
  if (block.size() > limits::push_constant_bytes) {
    return unsupported({}, "the push constants take {} bytes, and the limit is {}", block.size(),
                       limits::push_constant_bytes);
  }
  constants.bytes_.resize(block.size());
  for (uint32_t index = 0; index < block.part_count(); ++index) {
    const std::string name = module.member_name(block.type(), index);
    constants.members_.push_back({name.empty() ? std::to_string(index) : name, block.offset_of(index),
                                  block.part(index), entry.push_constants != spirv::Id::none});
  }
  return constants;
}

Result<> PushConstants::set(std::string_view name, std::span<const AnyNumber> values) {
  const auto member = std::ranges::find(members_, name, &Member::name);
  if (member == members_.end()) {
    Error unknown = error({}, "the shader has no push constant named '{}'", name);
    for (const Member& each : members_)
      unknown.diagnostics.push_back({Severity::note, {}, "it has '" + each.name + "'"});
    return unknown;
  }
  const uint64_t count = member->layout.element_count();
  if (values.size() != count) {
    return error({}, "'{}' takes {} value{}, not {}", name, count, count == 1 ? "" : "s", values.size());
  }

  std::vector<spirv::Element> elements;
  spirv::for_each_element(member->layout, [&](const spirv::Element& element) { elements.push_back(element); });
  std::vector<std::byte> changed = bytes_;
  for (const spirv::Element& element : elements) {
    const uint64_t bits = LW_TRY(bits_of_number(values[element.index], element.type, name));
    std::memcpy(&changed[member->offset + element.offset], &bits, element.type.bits / 8);
  }
  bytes_ = std::move(changed);
  member->is_missing = false;
  return {};
}

Result<> PushConstants::set_all(std::span<const std::byte> bytes) {
  // A C++ struct may have padding at its end, so more is no mistake.
  if (bytes.size() < bytes_.size()) {
    return error({}, "the push constants take {} bytes, but {} are given", bytes_.size(), bytes.size());
  }
  std::ranges::copy(bytes.first(bytes_.size()), bytes_.begin());
  for (Member& member : members_) member.is_missing = false;
  return {};
}

Result<Buffer> PushConstants::bytes() {
  const auto missing = std::ranges::find_if(members_, &Member::is_missing);
  if (missing != members_.end()) return error({}, "the push constant '{}' is not set", missing->name);
  return Buffer(bytes_);
}

}  // namespace lanewise
