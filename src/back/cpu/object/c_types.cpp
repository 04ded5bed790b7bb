#include "back/cpu/object/c_types.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/multiples.h"

namespace lanewise::cpu {
namespace {

using spirv::Layout;
using spirv::ScalarKind;

// A half is its bits, a boolean a word and a device address a number.
std::string c_scalar(spirv::ScalarType type) {
  if (type.kind == ScalarKind::floating_point && type.bits >= 32) return type.bits == 32 ? "float" : "double";
  return fmt::format("{}int{}_t", type.kind == ScalarKind::signed_integer ? "" : "u", type.bits);
}

uint64_t padded_size(const Layout& layout) { return round_up(layout.size(), std::max(layout.alignment(), 1U)); }

// Those that take room, in the order in which they lie.
std::vector<uint32_t> sized_members(const Layout& layout) {
  std::vector<uint32_t> members;
  for (uint32_t index = 0; index < layout.part_count(); ++index) {
    if (layout.part(index).size() > 0) members.push_back(index);
  }
  std::ranges::sort(members, {}, [&](uint32_t index) { return layout.offset_of(index); });
  return members;
}

}  // namespace

CTypes::Type CTypes::type_of(const Layout& layout) {
  if (const auto scalar = layout.scalar()) return {c_scalar(*scalar), "", layout.size()};
  const spv::Op opcode = module_.at(layout.type()).opcode();
  if (opcode == spv::Op::OpTypeStruct) return struct_type(layout, padded_size(layout));

  uint64_t count = layout.part_count();
  uint64_t stride = layout.stride();
  Layout part = layout.part(0);
  if (opcode == spv::Op::OpTypeMatrix && part.stride() > stride) {  // row by row
    count = part.part_count();
    stride = part.stride();
    part = part.part(0);
  }
  const Type element = element_type(part, stride);
  return {element.base, fmt::format("[{}]{}", count, element.lengths), count * stride};
}

CTypes::Type CTypes::element_type(const Layout& layout, uint64_t stride) {
  const spv::Op opcode = module_.at(layout.type()).opcode();
  const Type bytes = {"unsigned char", fmt::format("[{}]", stride), stride};
  if (stride < layout.size() || stride % std::max(layout.alignment(), 1U) != 0) return bytes;
  if (opcode == spv::Op::OpTypeStruct) return struct_type(layout, stride);

  Type type = type_of(layout);
  if (type.size == stride) return type;
  if (!layout.scalar() && opcode != spv::Op::OpTypeVector) return bytes;
  return {type.base, fmt::format("[{}]", stride / layout.alignment()), stride};
}

CTypes::Type CTypes::struct_type(const Layout& layout, uint64_t size) {
  if (const auto known = structs_.find({layout.type(), size}); known != structs_.end()) return known->second;

  CScope scope(prefix_);
  std::vector<std::string> names;
  for (uint32_t index = 0; index < layout.part_count(); ++index) {
    names.push_back(scope.claim_member(module_.member_name(layout.type(), index), fmt::format("member{}", index)));
  }
  std::string body;
  uint64_t end = 0;
  const auto pad_to = [&](uint64_t offset) {
    if (offset > end) body += fmt::format("  unsigned char {}[{}];\n", scope.claim("padding"), offset - end);
  };

  const std::vector<uint32_t> members = sized_members(layout);
  for (size_t place = 0; place < members.size(); ++place) {
    const Layout member = layout.part(members[place]);
    const uint64_t offset = layout.offset_of(members[place]);
    const uint64_t room = (place + 1 < members.size() ? layout.offset_of(members[place + 1]) : UINT64_MAX) - offset;
    Type type = type_of(member);
    // C cannot put a member in the padding of the one before it, or off its own alignment.
    const bool is_bounded = size != padded_size(layout);
    if (type.size > room || (is_bounded && offset + type.size > size) || offset % member.alignment() != 0) {
      type = {"unsigned char", fmt::format("[{}]", member.size()), member.size()};
    }
    pad_to(offset);
    body += fmt::format("  {} {}{};\n", type.base, names[members[place]], type.lengths);
    end = offset + type.size;
  }
  pad_to(size);

  const std::string name = globals_.claim(c_identifier(prefix_ + '_' + module_.name(layout.type()), prefix_));
  definitions_ += fmt::format("typedef struct {0} {{\n{1}}} {0};\n\n", name, body);
  return structs_[{layout.type(), size}] = {name, "", std::max(size, end)};
}

std::string CTypes::declare_block(const Layout& block) { return struct_type(block, padded_size(block)).base; }

std::string CTypes::describe_block(const Layout& block) {
  if (block.part_count() == 0 || block.size() > limits::buffer_bytes) return "bytes";
  const uint32_t last = block.part_count() - 1;
  const Layout array = block.part(last);
  if (!array.is_runtime_array()) return block.size() == 0 ? "bytes" : "one " + declare_block(block);
  if (array.stride() == 0) return "bytes";

  const std::string head = sized_members(block).empty() ? "" : fmt::format("one {}, then ", declare_block(block));
  const std::string start = block.offset_of(last) == 0 ? "" : fmt::format(" from byte {}", block.offset_of(last));
  const Type element = element_type(array.part(0), array.stride());
  return fmt::format("{}{}[]{}{}", head, element.base, element.lengths, start);
}

}  // namespace lanewise::cpu
