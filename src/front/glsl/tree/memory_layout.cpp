#include "front/glsl/tree/memory_layout.h"

#include <bit>

#include "base/multiples.h"

namespace lanewise::glsl {
namespace {

constexpr uint32_t vec4_bytes = 16;
constexpr uint64_t largest_size = uint64_t{1} << 32;

MemoryLayout::Extent repeated(MemoryLayout::Extent element, uint32_t count, Packing packing) {
  if (packing == Packing::std140) element.alignment = std::max(element.alignment, vec4_bytes);
  const uint64_t stride = round_up(element.size, element.alignment);
  const uint64_t size = stride * (count - 1) + (packing == Packing::scalar ? element.size : stride);
  return {std::min(size, largest_size), element.alignment, stride};
}

}  // namespace

Arrangement Arrangement::of_block(const Structure& block) {
  return {static_cast<Packing>(block.qualifiers.get(LayoutId::packing).value_or(0)),
          block.qualifiers.get(LayoutId::row_major) == 1};
}

Arrangement Arrangement::of_member(const Variable& member) const {
  return {packing, member.qualifiers.get(LayoutId::row_major).value_or(is_row_major) == 1};
}

MemoryLayout::Extent MemoryLayout::extent_of(const Type& type, Arrangement arrangement) {
  if (type.is(Kind::structure)) return members_of(*type.structure, arrangement).extent;
  if (type.is(Kind::array)) return repeated(extent_of(*type.element, arrangement), type.length, arrangement.packing);
  if (!type.is(Kind::numeric)) return {sizeof(uint64_t), sizeof(uint64_t)};
  if (type.is_matrix()) {
    const Type* line = numeric_type(type.scalar, arrangement.is_row_major ? type.columns : type.rows);
    return repeated(extent_of(*line, arrangement), arrangement.is_row_major ? type.rows : type.columns,
                    arrangement.packing);
  }
  const uint32_t bytes = bits_of(type.scalar) / 8;
  return {uint64_t{bytes} * type.rows,
          arrangement.packing == Packing::scalar ? bytes : bytes * std::bit_ceil(uint32_t{type.rows})};
}

const MemoryLayout::Members& MemoryLayout::members_of(const Structure& structure, Arrangement arrangement) {
  if (const auto known = structures_.find({&structure, arrangement}); known != structures_.end()) return known->second;
  Members members;
  Extent& whole = members.extent;
  whole.alignment = arrangement.packing == Packing::std140 ? vec4_bytes : 1;
  uint64_t end = 0;
  for (const Variable& member : structure.members) {
    const Extent extent = extent_of(*member.type, arrangement.of_member(member));
    const uint32_t asked =
        member.qualifiers.get(LayoutId::align).value_or(structure.qualifiers.get(LayoutId::align).value_or(1));
    const std::optional<uint32_t> offset = member.qualifiers.get(LayoutId::offset);
    members.offsets.push_back(round_up(offset ? *offset : end, std::max(extent.alignment, asked)));
    end = members.offsets.back() + extent.size;
    whole.size = std::min(std::max(whole.size, end), largest_size);
    whole.alignment = std::max(whole.alignment, extent.alignment);
  }
  if (arrangement.packing != Packing::scalar && !structure.is_block) whole.size = round_up(whole.size, whole.alignment);
  return structures_[{&structure, arrangement}] = std::move(members);
}

const std::vector<uint64_t>& MemoryLayout::offsets_of(const Structure& structure, Arrangement arrangement) {
  return members_of(structure, arrangement).offsets;
}

uint32_t MemoryLayout::reference_alignment(const Structure& block) {
  return block.qualifiers.get(LayoutId::buffer_reference_align).value_or(vec4_bytes);
}

uint64_t MemoryLayout::reference_stride(const Structure& block) {
  return round_up(members_of(block, Arrangement::of_block(block)).extent.size, reference_alignment(block));
}

}  // namespace lanewise::glsl
