// Images and texel buffers, a texel at a time. A texel outside its image reads as zero bits, and ignores writes.
#include <algorithm>

#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/texel.h"
#include "back/cpu/lower/variables.h"

namespace lanewise::cpu::lowering {
namespace {

using spv::Dim;
using Mask = spv::ImageOperandsMask;

constexpr uint32_t cube_faces = 6;

constexpr uint32_t bits_of(std::initializer_list<Mask> masks) {
  uint32_t bits = 0;
  for (const Mask mask : masks) bits |= static_cast<uint32_t>(mask);
  return bits;
}

// A LevelRecord, as the code reads it.
struct Level {
  Value offset;
  std::array<Value, 3> extent;
  Value row_pitch;
  Value slice_pitch;
};

// The image that an id names, or points to.
class BoundImage {
 public:
  BoundImage(Context& context, const Handle& handle)
      : context_(context), handle_(handle), type_(image_type(context, handle)) {}

  // The axes of a level that coordinates and sizes count along. Layers lie along the last.
  std::vector<size_t> axes() const {
    const bool has_layers = type_.operand(3) != 0;
    if (dimension() == Dim::Dim1D || dimension() == Dim::Buffer) return has_layers ? Axes{0, 2} : Axes{0};
    return has_layers || dimension() == Dim::Dim3D || dimension() == Dim::Cube ? Axes{0, 1, 2} : Axes{0, 1};
  }

  bool is_multisampled() const { return type_.operand(4) != 0; }
  Value level_count() const { return context_.parameter(record()); }

  Values size(Value lod) const {
    const Level level = level_at(lod);
    Values sizes;
    for (const size_t axis : axes()) sizes.push_back(level.extent[axis]);
    if (dimension() == Dim::Cube) sizes.back() = sizes.back() / cube_faces;
    return sizes;
  }

  lane::Address texel_address(const Values& coordinates, Value lod, Value texel_bytes) const {
    const Level level = level_at(lod);
    const std::array pitches = {texel_bytes, level.row_pitch, level.slice_pitch};
    std::array position = {context_.u32(0), context_.u32(0), context_.u32(0)};
    auto coordinate = coordinates.begin();
    for (const size_t axis : axes()) position[axis] = index_word(*coordinate++);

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

  // Calls visit(format, has_it) for each format that the image may have.
  template <typename Visit>
  void for_each_format(const Visit& visit) const {
    const std::vector<Variant::Element>& elements = context_.variant.resources[handle_.resource];
    const auto has_first_format = [&](const Variant::Element& each) { return each.format == elements.front().format; };
    if (std::ranges::all_of(elements, has_first_format)) return visit(elements.front().format, context_.boolean(true));

    std::map<Format, Value> users;
    for (size_t index = 0; index < elements.size(); ++index) {
      Value& has_it = users.try_emplace(elements[index].format, context_.boolean(false)).first->second;
      has_it = has_it | equal(handle_.index, index);
    }
    for (const auto& [format, has_it] : users) visit(format, has_it);
  }

 private:
  using Axes = std::vector<size_t>;

  static const Instruction& image_type(const Context& context, const Handle& handle) {
    const Instruction& type = context.module.at(context.entry.resources[handle.resource].type);
    return type.opcode() == OpTypeSampledImage ? context.module.at(type.id_operand(0)) : type;
  }

  Dim dimension() const { return Dim{type_.operand(1)}; }

  const ResourceSlots& slots() const { return context_.slots.resources[handle_.resource]; }
  Value record() const { return handle_.index * slots().record_bytes + slots().first_record; }

  // A level that the image lacks has no texels.
  Level level_at(Value lod) const {
    const uint32_t last = (slots().record_bytes - image_levels_offset) / sizeof(LevelRecord) - 1;
    const Value start = record() + image_levels_offset + min(lod, last) * sizeof(LevelRecord);
    const auto word = [&](size_t offset) { return context_.parameter(start + offset); };
    constexpr size_t extent = offsetof(LevelRecord, extent);
    return {word(offsetof(LevelRecord, offset)),
            {select(lod <= last, word(extent), 0), word(extent + 4), word(extent + 8)},
            word(offsetof(LevelRecord, row_pitch)),
            word(offsetof(LevelRecord, slice_pitch))};
  }

  Context& context_;
  Handle handle_;
  const Instruction& type_;
};

struct ImageOperands {
  Value lod;
  bool is_volatile = false;
};

ImageOperands image_operands(const Operation& op) {
  constexpr uint32_t lod = bits_of({Mask::Lod});
  constexpr uint32_t shared_with_others =
      bits_of({Mask::MakeTexelAvailable, Mask::MakeTexelVisible, Mask::VolatileTexel});
  constexpr uint32_t harmless = bits_of({Mask::NonPrivateTexel, Mask::SignExtend, Mask::ZeroExtend, Mask::Nontemporal});
  const size_t at = op.opcode() == OpImageWrite ? 3 : 2;
  const uint32_t mask = at < op.operand_count() ? op.literal(at) : 0;
  if (const uint32_t others = mask & ~(lod | shared_with_others | harmless); others != 0) {
    op.context.refuse_feature(fmt::format("the image operand {}", enumerant_text("ImageOperands", others & -others)));
    return {op.context.u32(0)};
  }
  return {(mask & lod) != 0 ? index_word(op.scalar(at + 1)) : op.context.u32(0), (mask & shared_with_others) != 0};
}

lane::Address address_for(const Operation& op, const BoundImage& image, const Format& format, Value has_format) {
  const ImageOperands operands = image_operands(op);
  lane::Address address = image.texel_address(op.scalars(1), operands.lod, op.context.u32(format.bytes));
  address.valid = (op.context.value(address.valid) & has_format).node();
  address.is_volatile |= operands.is_volatile;
  return address;
}

void read_texel(const Operation& op, const BoundImage& image) {
  const spirv::ScalarType result = op.result_scalar_type();
  const bool is_real = result.kind == spirv::ScalarKind::floating_point;
  const Type type = is_real ? Type::f32 : lane::integer_type(std::max<uint32_t>(result.bits, 32));
  Values texel(op.result_layout().element_count(), op.context.constant(type, 0));
  image.for_each_format([&](const Format& format, Value has_it) {
    const Values read = load_texel(op.context, address_for(op, image, format, has_it), format, type);
    for (size_t index = 0; index < texel.size(); ++index) texel[index] = select(has_it, read[index], texel[index]);
  });
  if (!is_half(result)) {
    for (Value& each : texel)
      each = is_real ? each.convert(Op::fconvert, op.result_type()) : each.resize(op.result_type());
  }
  op.give(std::move(texel));
}

void write_texel(const Operation& op, const BoundImage& image) {
  Values texel = op.numbers(2);
  const bool is_signed = op.scalar_type(2).kind == spirv::ScalarKind::signed_integer;
  for (Value& each : texel) {
    if (is_float(each.type())) each = each.convert(Op::fconvert, Type::f32);
    if (bit_width(each.type()) < 32) each = each.resize(Type::i32, is_signed);
  }
  image.for_each_format([&](const Format& format, Value has_it) {
    op.context.build.when(has_it.node(),
                          [&] { store_texel(op.context, address_for(op, image, format, has_it), format, texel); });
  });
}

void point_at_texel(const Operation& op, const BoundImage& image) {
  Context& context = op.context;
  const Layout& layout = context.layout(context.pointee_of(op.instruction.result()));
  const lane::Address address = image.texel_address(op.scalars(1), context.u32(0), context.u32(layout.size()));
  Value fits = context.boolean(false);
  image.for_each_format([&](const Format& format, Value has_it) {
    if (format.bytes == layout.size()) fits = fits | has_it;
  });
  op.give(Operand{.pointer = Pointer{.layout = layout,
                                     .region = address.region,
                                     .valid = context.value(address.valid) & fits,
                                     .slot = context.value(address.slot),
                                     .steps = {{context.value(address.offset), 1, UINT32_MAX}}}});
}

void query_size(const Operation& op, const BoundImage& image) {
  Values sizes = image.size(op.operand_count() > 1 ? index_word(op.scalar(1)) : op.context.u32(0));
  sizes.resize(op.result_layout().element_count());
  for (Value& size : sizes) size = size.resize(op.result_type());
  op.give(std::move(sizes));
}

void query_levels(const Operation& op, const BoundImage& image) {
  op.give(image.level_count().resize(op.result_type()));
}

bool with_image(const Operation& op, void (*lower)(const Operation&, const BoundImage&)) {
  const std::optional<Handle>& handle = op.context.operand(op.id(0)).handle;
  if (!handle) {
    op.context.refuse_feature("an image that does not come straight from a descriptor");
  } else if (const BoundImage image(op.context, *handle); image.is_multisampled()) {
    op.context.refuse_feature("a multisampled image");
  } else {
    lower(op, image);
  }
  return true;
}

}  // namespace

bool lower_image(const Operation& op) {
  switch (op.opcode()) {
    case OpImageRead:
    case OpImageFetch: return with_image(op, read_texel);
    case OpImageWrite: return with_image(op, write_texel);
    case OpImageTexelPointer: return with_image(op, point_at_texel);
    case OpImageQuerySize:
    case OpImageQuerySizeLod: return with_image(op, query_size);
    case OpImageQueryLevels: return with_image(op, query_levels);
    case OpSampledImage:
    case OpImage: return op.give(op.context.operand(op.id(0)));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
