// The instructions for images and texel buffers. A texel outside its image reads as zero bits, and ignores writes.
#include <algorithm>
#include <bit>

#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/sampling.h"
#include "back/cpu/lower/texel.h"
#include "spirv/grammar.h"

namespace lanewise::cpu::lowering {
namespace {

using ImageMask = spv::ImageOperandsMask;

constexpr uint32_t bits_of(std::initializer_list<ImageMask> masks) {
  uint32_t bits = 0;
  for (const ImageMask mask : masks) bits |= static_cast<uint32_t>(mask);
  return bits;
}

// The optional operands of an instruction, which follow their mask in the order of its bits.
class ImageOperands {
 public:
  ImageOperands(const Operation& op, size_t mask_at)
      : op_(op), first_(mask_at + 1), mask_(mask_at < op.operand_count() ? op.literal(mask_at) : 0) {
    constexpr uint32_t known = (with_ids | without_ids) & ~bits_of({ImageMask::Bias, ImageMask::Sample});
    if (const uint32_t others = mask_ & ~known; others != 0) {
      op.context.refuse_feature(
          fmt::format("the image operand {}", spirv::enumerant_text("ImageOperands", others & -others)));
      mask_ = 0;
    }
  }

  // Where its id is, among the instruction's operands.
  std::optional<size_t> find(ImageMask which) const {
    if ((mask_ & bits_of({which})) == 0) return std::nullopt;
    const uint32_t earlier = mask_ & with_ids & (bits_of({which}) - 1);
    return first_ + std::popcount(earlier) + std::popcount(earlier & bits_of({ImageMask::Grad}));
  }

  Values offsets() const {
    for (const auto which : {ImageMask::ConstOffset, ImageMask::Offset, ImageMask::ConstOffsets, ImageMask::Offsets}) {
      const std::optional<size_t> at = find(which);
      if (!at) continue;
      Values values = op_.scalars(*at);
      for (Value& value : values) value = value.resize(Type::i32, true);
      return values;
    }
    return {};
  }

  bool is_volatile() const {
    return (mask_ & bits_of({ImageMask::MakeTexelAvailable, ImageMask::MakeTexelVisible, ImageMask::VolatileTexel})) !=
           0;
  }

 private:
  static constexpr uint32_t with_ids =
      bits_of({ImageMask::Bias, ImageMask::Lod, ImageMask::Grad, ImageMask::ConstOffset, ImageMask::Offset,
               ImageMask::ConstOffsets, ImageMask::Sample, ImageMask::MinLod, ImageMask::MakeTexelAvailable,
               ImageMask::MakeTexelVisible, ImageMask::Offsets});
  static constexpr uint32_t without_ids =
      bits_of({ImageMask::NonPrivateTexel, ImageMask::VolatileTexel, ImageMask::SignExtend, ImageMask::ZeroExtend,
               ImageMask::Nontemporal});

  const Operation& op_;
  size_t first_;
  uint32_t mask_;
};

lane::Address address_for(const Operation& op, const BoundImage& image, const Format& format) {
  const ImageOperands operands(op, op.opcode() == OpImageWrite ? 3 : 2);
  const std::optional<size_t> lod = operands.find(ImageMask::Lod);
  TexelPosition position = image.position_of(op.scalars(1));
  const Values offsets = operands.offsets();
  for (size_t axis = 0; axis < std::min(offsets.size(), image.dimension_count()); ++axis) {
    position[axis] = position[axis] + offsets[axis];
  }
  const MipLevel level = image.level_at(lod ? index_word(op.scalar(*lod)) : op.context.u32(0));
  lane::Address address = image.texel_address(level, position, format.bytes);
  address.is_volatile |= operands.is_volatile();
  return address;
}

// `make` gives four channels of a type, for one of the things that the descriptors may be.
void give_texel(const Operation& op, const std::vector<Alternative>& alternatives,
                const std::function<Values(const Variant::Element&, Type)>& make) {
  const spirv::ScalarType result = op.result_scalar_type();
  const bool is_real = result.kind == spirv::ScalarKind::floating_point;
  const Type type = is_real ? Type::f32 : lane::integer_type(std::max<uint32_t>(result.bits, 32));
  Values texel(4, op.context.constant(type, 0));
  for (const Alternative& alternative : alternatives) {
    op.context.check_size();
    if (op.context.error()) break;
    texel = replaced_if(alternative.applies, texel, [&] { return make(alternative.element, type); });
  }
  texel.resize(op.result_layout().element_count());
  for (Value& each : texel) {
    if (!is_real) each = each.resize(op.result_type());
    if (is_real)
      each =
          is_half(result) ? each.convert(Op::float_to_half, Type::i16) : each.convert(Op::fconvert, op.result_type());
  }
  op.give_bits(std::move(texel));
}

void read_texel(const Operation& op, const BoundImage& image) {
  give_texel(op, alternatives_of(op.context, image.handle(), Telling::images_apart),
             [&](const Variant::Element& bound, Type type) {
               const lane::Address address = address_for(op, image, bound.format);
               return swizzle(load_texel(op.context, address, aspect_for(bound.format, type), type), bound.swizzles);
             });
}

void write_texel(const Operation& op, const BoundImage& image) {
  Values texel = op.scalars(2);
  const spirv::ScalarType type = op.scalar_type(2);
  for (Value& each : texel) {
    if (is_half(type)) each = each.convert(Op::half_to_float, Type::f32);
    if (is_float(each.type())) each = each.convert(Op::fconvert, Type::f32);
    if (bit_width(each.type()) < 32) each = each.resize(Type::i32, type.kind == spirv::ScalarKind::signed_integer);
  }
  for (const Alternative& alternative : alternatives_of(op.context, image.handle(), Telling::images_apart)) {
    const Format& format = alternative.element.format;
    op.context.build.when(alternative.applies.node(),
                          [&] { store_texel(op.context, address_for(op, image, format), format, texel); });
  }
}

void point_at_texel(const Operation& op, const BoundImage& image) {
  Context& context = op.context;
  const Layout& layout = context.layout(context.pointee_of(op.instruction.result()));
  const lane::Address address =
      image.texel_address(image.level_at(context.u32(0)), image.position_of(op.scalars(1)), layout.size());
  Value fits = context.boolean(false);
  for (const Alternative& alternative : alternatives_of(context, image.handle(), Telling::images_apart)) {
    if (alternative.element.format.bytes == layout.size()) fits = fits | alternative.applies;
  }
  op.give(Operand{.pointer = Pointer{.layout = layout,
                                     .region = address.region,
                                     .valid = context.value(address.valid) & fits,
                                     .slot = context.value(address.slot),
                                     .steps = {{context.value(address.offset), 1, UINT32_MAX}}}});
}

Values floats_of(const Operation& op, size_t index) {
  Values values = op.numbers(index);
  for (Value& value : values) value = value.convert(is_float(value.type()) ? Op::fconvert : Op::stof, Type::f32);
  return values;
}

Lookup lookup_of(const Operation& op, const BoundImage& image) {
  const spv::Op opcode = op.opcode();
  const bool projects = opcode == OpImageSampleProjExplicitLod || opcode == OpImageSampleProjDrefExplicitLod;
  const bool compares = opcode == OpImageSampleDrefExplicitLod || opcode == OpImageSampleProjDrefExplicitLod ||
                        opcode == OpImageDrefGather;
  const ImageOperands operands(op, compares || opcode == OpImageGather ? 3 : 2);
  Lookup lookup = {
      .coordinates = floats_of(op, 1), .offsets = operands.offsets(), .lod = op.context.constant(Type::f32, 0)};
  if (compares) lookup.reference = floats_of(op, 2).front();
  if (const auto at = operands.find(ImageMask::Lod)) lookup.lod = floats_of(op, *at).front();
  if (const auto at = operands.find(ImageMask::MinLod)) lookup.min_lod = floats_of(op, *at).front();
  if (const auto at = operands.find(ImageMask::Grad)) {
    lookup.gradients = std::array{floats_of(op, *at), floats_of(op, *at + 1)};
  }

  // A layer or a divisor follows the coordinates.
  const size_t count = image.dimension() == spv::Dim::Cube ? 3 : image.dimension_count();
  lookup.coordinates.resize(count + 1, lookup.lod.number(0));
  const Value last = lookup.coordinates.back();
  lookup.coordinates.pop_back();
  if (image.has_layers()) lookup.layer = last;
  if (projects) {
    for (Value& coordinate : lookup.coordinates) coordinate = coordinate / last;
    if (compares) lookup.reference = *lookup.reference / last;
  }
  return lookup;
}

// Each pair of an image and a sampler that the first operand may be.
std::vector<Alternative> sampled_alternatives(const Operation& op, const BoundImage& image) {
  const std::optional<Handle>& sampler = op.context.operand(op.id(0)).sampler;
  if (!sampler) return alternatives_of(op.context, image.handle(), Telling::samplers_too);
  const std::vector<Alternative> samplers = alternatives_of(op.context, *sampler, Telling::samplers_too);
  std::vector<Alternative> pairs;
  for (Alternative viewed : alternatives_of(op.context, image.handle(), Telling::images_apart)) {
    for (const Alternative& filtered : samplers) {
      viewed.element.sampler = filtered.element.sampler;
      pairs.push_back({viewed.element, viewed.applies & filtered.applies});
    }
  }
  return pairs;
}

void lower_sample(const Operation& op, const BoundImage& image) {
  const Lookup lookup = lookup_of(op, image);
  give_texel(op, sampled_alternatives(op, image),
             [&](const Variant::Element& bound, Type type) { return sample_image(image, bound, lookup, type); });
}

void lower_gather(const Operation& op, const BoundImage& image) {
  if (image.dimension_count() != 2)
    return op.context.refuse_feature("gathering from an image that is not 2D or a cube");
  const Lookup lookup = lookup_of(op, image);
  const uint32_t component = op.opcode() == OpImageGather ? op.constant(2) % 4 : 0;
  give_texel(op, sampled_alternatives(op, image), [&](const Variant::Element& bound, Type type) {
    return gather_texels(image, bound, lookup, type, component);
  });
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

bool with_image(const Operation& op, void (*action)(const Operation&, const BoundImage&)) {
  const std::optional<Handle>& handle = op.context.operand(op.id(0)).handle;
  if (!handle) {
    op.context.refuse_feature("an image that does not come straight from a descriptor");
  } else if (const BoundImage image(op.context, *handle); image.is_multisampled()) {
    op.context.refuse_feature("a multisampled image");
  } else {
    action(op, image);
  }
  return true;
}

bool combine_with_sampler(const Operation& op) {
  const Operand& sampler = op.context.operand(op.id(1));
  if (!sampler.handle) op.context.refuse_feature("a sampler that does not come straight from a descriptor");
  return op.give(Operand{.handle = op.context.operand(op.id(0)).handle, .sampler = sampler.handle});
}

}  // namespace

bool lower_image(const Operation& op) {
  switch (op.opcode()) {
    case OpImageRead:
    case OpImageFetch: return with_image(op, read_texel);
    case OpImageWrite: return with_image(op, write_texel);
    case OpImageTexelPointer: return with_image(op, point_at_texel);
    case OpImageSampleExplicitLod:
    case OpImageSampleDrefExplicitLod:
    case OpImageSampleProjExplicitLod:
    case OpImageSampleProjDrefExplicitLod: return with_image(op, lower_sample);
    case OpImageGather:
    case OpImageDrefGather: return with_image(op, lower_gather);
    case OpImageQuerySize:
    case OpImageQuerySizeLod: return with_image(op, query_size);
    case OpImageQueryLevels: return with_image(op, query_levels);
    case OpSampledImage: return combine_with_sampler(op);
    case OpImage: return op.give(Operand{.handle = op.context.operand(op.id(0)).handle});
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
