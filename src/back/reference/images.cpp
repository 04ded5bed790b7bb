// Image instructions, one lane at a time. An image that is not there reads as zero and has no size.
#include <limits>

#include "back/reference/families.h"
#include "back/reference/texels.h"

namespace lanewise::reference {
namespace {

// An instruction's image type and operands. One that it lacks has no scalars.
struct ImageUse {
  uint32_t axes = 2;
  bool is_cube = false;
  bool is_arrayed = false;
  bool is_swizzled = false;
  bool is_projective = false;

  Value coordinate;
  Value texel;
  Value reference;
  Value component;
  Value level;
  Value least_level;
  std::array<Value, 2> gradients;
  Value offset;
  Value offsets;
};

// One lane's part in an image instruction, whose first operand is the image.
class ImageLane {
 public:
  ImageLane(Context& context, const Operation& op, const ImageUse& use, uint32_t lane, uint32_t region)
      : context_(context),
        op_(op),
        use_(use),
        lane_(lane),
        region_(region),
        image_(*context.memory.region(region).image) {}

  Color read() const {
    const Buffer bytes = visit({texel_coordinates(), integer(use_.level)});
    const Color color = bytes.empty()
                            ? color_of(texel_numbers(image_, bytes, BorderColor::transparent_black), op_.result)
                            : read_color(image_, bytes, op_.result);
    return use_.is_swizzled ? swizzled(color, image_.swizzles, op_.result) : color;
  }

  Color write() const {
    const Buffer bytes = visit({texel_coordinates(), integer(use_.level)});
    if (bytes.empty()) return {};
    if (context_.journal != nullptr) context_.journal->record(bytes);
    const Value& texel = use_.texel;
    write_color(image_.format, bytes, {cell(texel, 0), cell(texel, 1), cell(texel, 2), cell(texel, 3)}, texel);
    return {};
  }

  Color point() const {
    const Buffer bytes = visit({texel_coordinates()});
    return {make_pointer(region_, bytes.empty() ? lost_offset : bytes.data() - image_.levels[0].data)};
  }

  Color size() const {
    const int64_t level = integer(use_.level);
    if (level < 0 || level >= image_.level_count) return {};
    const ImageLevel& plane = image_.levels[level];
    Color extent = {plane.width, plane.height, plane.depth};
    if (use_.is_arrayed) extent[use_.axes] = plane.depth / (use_.is_cube ? 6 : 1);
    return extent;
  }

  Color level_count() const { return {image_.level_count}; }

  Color sample() const {
    if (sampler() == nullptr) return {};
    const Lookup lookup = make_lookup();
    const double detail = use_.gradients[0].count == 0
                              ? number(use_.level)
                              : level_of_detail(lookup, {direction(use_.gradients[0]), direction(use_.gradients[1])});
    const double least = use_.least_level.count != 0 ? number(use_.least_level) : std::numeric_limits<double>::lowest();
    return blend(filtered_taps(lookup, detail, least));
  }

  Color gather() const {
    if (sampler() == nullptr) return {};
    Lookup lookup = make_lookup();
    Color gathered = {};
    for (uint32_t index = 0; index < gathered.size(); ++index) {
      // With four offsets, each names the first texel of a footprint of its own, which a gather has last.
      const bool has_own_offset = use_.offsets.count != 0;
      if (has_own_offset) lookup.offset = {integer(use_.offsets, 2 * index), integer(use_.offsets, 2 * index + 1)};
      gathered[index] = blend(gathered_taps(lookup, has_own_offset ? 3 : index))[cell(use_.component, 0) % 4];
    }
    return gathered;
  }

 private:
  Cell cell(const Value& value, uint32_t scalar) const {
    return scalar < value.count ? context_.row(value, scalar)[lane_] : 0;
  }
  // Anything past these limits is as far outside an image as they are.
  int64_t integer(const Value& value, uint32_t scalar = 0) const {
    return std::clamp<int64_t>(signed_value(cell(value, scalar), value.bits), -(int64_t{1} << 40), int64_t{1} << 40);
  }
  double number(const Value& value, uint32_t scalar = 0) const { return number_in(cell(value, scalar), value); }
  Direction direction(const Value& value) const { return {number(value, 0), number(value, 1), number(value, 2)}; }

  const Sampler* sampler() const { return context_.memory.region(cell(op_.operands[0], 0) >> 32).sampler; }

  TexelCoordinates texel_coordinates() const {
    TexelCoordinates at = {};
    for (uint32_t axis = 0; axis < use_.axes; ++axis)
      at[axis] = integer(use_.coordinate, axis) + integer(use_.offset, axis);
    if (use_.is_arrayed || use_.is_cube) at[2] = integer(use_.coordinate, use_.axes);
    return at;
  }

  double projected(double coordinate) const {
    return use_.is_projective ? static_cast<float>(coordinate / number(use_.coordinate, use_.axes)) : coordinate;
  }

  Lookup make_lookup() const {
    Lookup lookup = {image_, *sampler(), use_.axes, use_.is_cube};
    const uint32_t components = use_.is_cube ? 3 : use_.axes;
    for (uint32_t axis = 0; axis < components; ++axis) {
      lookup.position[axis] = projected(number(use_.coordinate, axis));
      lookup.offset[axis] = integer(use_.offset, axis);
    }
    if (use_.is_arrayed) lookup.layer = number(use_.coordinate, components);
    return lookup;
  }

  Color blend(const Taps& taps) const {
    const bool compares = use_.reference.count != 0;
    Texel sum = {};
    for (const Tap& tap : taps.all()) {
      const bool is_border = texel_bytes(image_, tap.coordinates, tap.level).empty();
      const Buffer bytes = is_border ? Buffer() : visit(tap);
      if (taps.all().size() == 1 && !compares && !is_border) {
        return swizzled(read_color(image_, bytes, op_.result), image_.swizzles, op_.result);
      }
      Texel numbers = texel_numbers(image_, bytes, sampler()->border);
      if (compares) {
        numbers[0] = compare_depth(image_.format, sampler()->compare, projected(number(use_.reference)), numbers[0]);
      }
      for (size_t index = 0; index < sum.size(); ++index) sum[index] += tap.weight * numbers[index];
    }
    return swizzled(color_of(sum, op_.result), image_.swizzles, op_.result);
  }

  Buffer visit(const Tap& tap) const {
    const Buffer bytes = texel_bytes(image_, tap.coordinates, tap.level);
    if (context_.observer == nullptr) return bytes;
    context_.observer->on_texel(context_.event(op_), {lane_, region_, tap.coordinates, tap.level, bytes});
    return bytes;
  }

  Context& context_;
  const Operation& op_;
  const ImageUse& use_;
  uint32_t lane_;
  uint32_t region_;
  const Image& image_;
};

using ImageAction = Color (ImageLane::*)() const;

struct ImageTask {
  ImageAction action;
  ImageUse use;
};

void use_image(Context& context, const Operation& op, const ImageTask& task) {
  for (const uint32_t lane : context.lanes()) {
    // A texel pointer is made from a pointer to the image, and all else from the image itself.
    const Cell operand = context.row(op.operands[0])[lane];
    const uint32_t region = task.action == &ImageLane::point ? region_number(operand) : static_cast<uint32_t>(operand);
    const Image* image = context.memory.region(region).image;
    const bool is_there = image != nullptr && image->level_count != 0;
    const Color color = is_there ? (ImageLane(context, op, task.use, lane, region).*task.action)() : Color();
    for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
      context.row(op.result, scalar)[lane] = color[scalar] & low_bits(op.result.bits);
    }
  }
}

void pair_with_sampler(Context& context, const Operation& op) {
  for (const uint32_t lane : context.lanes()) {
    context.row(op.result)[lane] =
        (context.row(op.operands[0])[lane] & low_bits(32)) | (context.row(op.operands[1])[lane] & ~low_bits(32));
  }
}

ImageUse use_of_type(Decoder& decoder) {
  const spirv::Module& module = decoder.module;
  const spirv::Instruction* type = &module.at(module.at(decoder.argument_id(0)).type());
  if (type->opcode() == spv::Op::OpTypePointer) type = &module.at(type->id_operand(1));
  if (type->opcode() == spv::Op::OpTypeSampledImage) type = &module.at(type->id_operand(0));
  if (type->operand(4) != 0) decoder.refuse("a multisampled image");
  const spv::Dim dim{type->operand(1)};
  return {.axes = dim == spv::Dim::Dim3D                              ? 3U
                  : dim == spv::Dim::Dim1D || dim == spv::Dim::Buffer ? 1U
                                                                      : 2U,
          .is_cube = dim == spv::Dim::Cube,
          .is_arrayed = type->operand(3) != 0,
          .is_swizzled = type->operand(5) == 1};
}

// The mask is operand `at`, and the ids of its bits follow it in order.
void add_image_operands(Decoder& decoder, size_t at, ImageUse& use) {
  using enum spv::ImageOperandsShift;
  if (at >= decoder.argument_count()) return;
  const uint32_t mask = decoder.instruction().operand(at);
  const auto take = [&](spv::ImageOperandsShift bit, Value& value) {
    if (has_lane(mask, static_cast<uint32_t>(bit))) value = decoder.argument(++at);
  };
  Value unused;
  take(Bias, unused);
  take(Lod, use.level);
  take(Grad, use.gradients[0]);
  take(Grad, use.gradients[1]);
  take(ConstOffset, use.offset);
  take(Offset, use.offset);
  take(ConstOffsets, use.offsets);
  take(Sample, unused);
  take(MinLod, use.least_level);
  take(MakeTexelAvailable, unused);
  take(MakeTexelVisible, unused);
  take(Offsets, use.offsets);
}

// `named` says what the arguments after the image are.
bool emit_image_task(Decoder& decoder, ImageAction action, std::initializer_list<Value ImageUse::*> named) {
  ImageUse use = use_of_type(decoder);
  use.is_projective = decoder.opcode() == spv::Op::OpImageSampleProjExplicitLod ||
                      decoder.opcode() == spv::Op::OpImageSampleProjDrefExplicitLod;
  size_t at = 1;
  for (Value ImageUse::* const member : named) use.*member = decoder.argument(at++);
  if (action != &ImageLane::point) add_image_operands(decoder, at, use);
  const Value result = action != &ImageLane::write ? decoder.result() : Value();
  decoder.require(result.count <= Color().size());
  decoder
      .emit_with<use_image>(ImageTask{action, use}, result, {decoder.argument(0), use.coordinate, use.texel, use.level})
      .role = Role::uses_image;
  return true;
}

}  // namespace

bool decode_image(Decoder& decoder) {
  using enum spv::Op;
  const auto coordinate = &ImageUse::coordinate;
  switch (decoder.opcode()) {
    case OpImage: decoder.alias(decoder.argument(0).row); return true;
    case OpSampledImage:
      decoder.emit(pair_with_sampler, decoder.result(), {decoder.argument(0), decoder.argument(1)});
      return true;
    case OpImageFetch:
    case OpImageRead: return emit_image_task(decoder, &ImageLane::read, {coordinate});
    case OpImageWrite: return emit_image_task(decoder, &ImageLane::write, {coordinate, &ImageUse::texel});
    case OpImageTexelPointer: return emit_image_task(decoder, &ImageLane::point, {coordinate});
    case OpImageQuerySize: return emit_image_task(decoder, &ImageLane::size, {});
    case OpImageQuerySizeLod: return emit_image_task(decoder, &ImageLane::size, {&ImageUse::level});
    case OpImageQueryLevels: return emit_image_task(decoder, &ImageLane::level_count, {});
    case OpImageSampleExplicitLod:
    case OpImageSampleProjExplicitLod: return emit_image_task(decoder, &ImageLane::sample, {coordinate});
    case OpImageSampleDrefExplicitLod:
    case OpImageSampleProjDrefExplicitLod:
      return emit_image_task(decoder, &ImageLane::sample, {coordinate, &ImageUse::reference});
    case OpImageGather: return emit_image_task(decoder, &ImageLane::gather, {coordinate, &ImageUse::component});
    case OpImageDrefGather: return emit_image_task(decoder, &ImageLane::gather, {coordinate, &ImageUse::reference});
    default: return false;
  }
}

}  // namespace lanewise::reference
