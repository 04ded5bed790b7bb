#include "back/cpu/lower/bound_image.h"

#include <algorithm>

#include "back/cpu/lower/cube.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/variables.h"

namespace lanewise::cpu::lowering {
namespace {

const Instruction& image_type_of(const Context& context, const Handle& handle) {
  const Instruction& type = context.module.at(context.entry.resources[handle.resource].type);
  return type.opcode() == OpTypeSampledImage ? context.module.at(type.id_operand(0)) : type;
}

Value look_up_word(Context& context, const std::vector<uint32_t>& words, Value index) {
  std::string bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
  const std::vector<lane::Region>& regions = context.kernel.regions;
  const auto known = std::ranges::find(regions, bytes, &lane::Region::table);
  const auto size = static_cast<uint32_t>(bytes.size());
  const RegionId region =
      known != regions.end()
          ? static_cast<RegionId>(known - regions.begin())
          : context.kernel.add_region({.space = Space::table, .size = size, .table = std::move(bytes)});
  return context.value(context.build.load(Type::i32, {.region = region, .offset = (index * sizeof(uint32_t)).node()}));
}

}  // namespace

BoundImage::BoundImage(Context& context, const Handle& handle)
    : context_(context), handle_(handle), type_(image_type_of(context, handle)) {}

size_t BoundImage::dimension_count() const {
  if (dimension() == spv::Dim::Dim1D || dimension() == spv::Dim::Buffer) return 1;
  return dimension() == spv::Dim::Dim3D ? 3 : 2;
}

// The axes of a level that coordinates and sizes count along. Layers lie along the last.
std::vector<size_t> BoundImage::axes() const {
  std::vector<size_t> used = {0, 1, 2};
  used.resize(dimension_count());
  if (used.size() < 3 && (has_layers() || dimension() == spv::Dim::Cube)) used.push_back(2);
  return used;
}

Value BoundImage::record() const {
  const ResourceSlots& slots = context_.slots.resources[handle_.resource];
  return handle_.index * slots.record_bytes + slots.first_record;
}

Value BoundImage::level_count() const { return context_.parameter(record()); }

MipLevel BoundImage::level_at(Value lod) const {
  const uint32_t record_bytes = context_.slots.resources[handle_.resource].record_bytes;
  const uint32_t last = (record_bytes - image_levels_offset) / sizeof(LevelRecord) - 1;
  const Value start = record() + image_levels_offset + min(lod, last) * sizeof(LevelRecord);
  const auto word = [&](size_t offset) { return context_.parameter(start + offset); };
  constexpr size_t extent = offsetof(LevelRecord, extent);
  return {word(offsetof(LevelRecord, offset)),
          {select(lod <= last, word(extent), 0), word(extent + 4), word(extent + 8)},
          word(offsetof(LevelRecord, row_pitch)),
          word(offsetof(LevelRecord, slice_pitch))};
}

Values BoundImage::size(Value lod) const {
  const MipLevel level = level_at(lod);
  Values sizes;
  for (const size_t axis : axes()) sizes.push_back(level.extent[axis]);
  if (dimension() == spv::Dim::Cube) sizes.back() = sizes.back() / cube_faces;
  return sizes;
}

TexelPosition BoundImage::position_of(const Values& coordinates) const {
  TexelPosition position = {context_.u32(0), context_.u32(0), context_.u32(0)};
  auto coordinate = coordinates.begin();
  for (const size_t axis : axes()) position[axis] = index_word(*coordinate++);
  return position;
}

lane::Address BoundImage::texel_address(const MipLevel& level, const TexelPosition& position,
                                        uint32_t texel_bytes) const {
  const std::array pitches = level.pitches(texel_bytes);
  Value offset = level.offset;
  Value valid = context_.boolean(true);
  for (size_t axis = position.size(); axis-- > 0;) {
    offset = offset + position[axis] * pitches[axis];
    valid = valid & (position[axis] < level.extent[axis]);
  }
  return {.region = RegionId::buffers,
          .offset = offset.node(),
          .valid = valid.node(),
          .slot = slot_of(context_, handle_).node(),
          .is_volatile = is_coherent(context_, handle_)};
}

std::vector<Alternative> alternatives_of(Context& context, const Handle& handle, Telling telling) {
  const std::vector<Variant::Element>& elements = context.variant.resources[handle.resource];
  // Code for mip levels serves an image without them too.
  const bool has_mips = std::ranges::any_of(elements, &Variant::Element::has_mips);
  std::vector<Alternative> alternatives;
  std::vector<uint32_t> choices;
  for (Variant::Element element : elements) {
    element.has_mips = has_mips;
    if (telling == Telling::images_apart) element.sampler = {};
    choices.push_back(std::ranges::find(alternatives, element, &Alternative::element) - alternatives.begin());
    if (choices.back() == alternatives.size()) alternatives.push_back({element, context.boolean(true)});
  }
  if (alternatives.size() == 1) return alternatives;

  choices.push_back(0);  // for the empty slot past the end
  const Value choice = look_up_word(context, choices, handle.index);
  for (size_t index = 0; index < alternatives.size(); ++index) alternatives[index].applies = equal(choice, index);
  return alternatives;
}

}  // namespace lanewise::cpu::lowering
