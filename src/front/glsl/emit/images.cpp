// Calls of the texture and image functions.
#include "front/glsl/builtins/functions.h"
#include "front/glsl/emit/emitter.h"

namespace lanewise::glsl {

using ImageMask = spv::ImageOperandsMask;

struct Emitter::ImageArguments {
  std::map<Role, Id> named;                      // those that an instruction has a place for
  std::map<ImageMask, std::vector<Id>> options;  // the rest, which go after a mask and in its order

  Operands with_options(Operands operands) const {
    ImageMask mask = ImageMask::MaskNone;
    for (const auto& [bit, values] : options) mask = mask | bit;
    if (!options.empty()) operands.add(mask);
    for (const auto& [bit, values] : options) operands.add_all(values);
    return operands;
  }
};

Emitter::ImageArguments Emitter::image_arguments(const Expr& call) {
  ImageArguments arguments;
  for (size_t index = 1; index < call.operands.size(); ++index) {
    const Expr& given = *call.operands[index];
    const Role role = call.signature->parameters[index].role;
    const bool is_fixed_offset = role == Role::offset && given.has_value();
    const Id id = is_fixed_offset ? constant_value(given) : value(given);
    switch (role) {
      case Role::lod: arguments.options[ImageMask::Lod] = {id}; break;
      case Role::bias: arguments.options[ImageMask::Bias] = {id}; break;
      case Role::gradient: arguments.options[ImageMask::Grad].push_back(id); break;
      case Role::offset: arguments.options[is_fixed_offset ? ImageMask::ConstOffset : ImageMask::Offset] = {id}; break;
      case Role::offsets: arguments.options[ImageMask::ConstOffsets] = {id}; break;
      case Role::sample: arguments.options[ImageMask::Sample] = {id}; break;
      default: arguments.named[role] = id;
    }
  }
  return arguments;
}

Id Emitter::image_of(const Expr& opaque, Id handle) {
  if (!has_sampler(*opaque.type)) return handle;
  return mark_nonuniform(build_.emit(spv::Op::OpImage, image_type(*opaque.type, {}), {handle}), opaque.flags);
}

Id Emitter::sample(const Expr& call, Id handle, ImageArguments& arguments) {
  using enum spv::Op;
  const auto has = [&](uint16_t sampling) { return (call.signature->built_in->variant & sampling) != 0; };
  const ImageShape& shape = call.operands[0]->type->image;
  Typed coordinate = {arguments.named.at(Role::coordinate), call.operands[1]->type};
  if (has(by_fetching))
    return operation(OpImageFetch, call.type,
                     arguments.with_options({image_of(*call.operands[0], handle), coordinate.id}));
  if (has(by_gathering)) {
    if (arguments.options.contains(ImageMask::Lod) || arguments.options.contains(ImageMask::Bias))
      build_.require(spv::Capability::ImageGatherBiasLodAMD);
    const Id last = arguments.named.emplace(shape.is_shadow ? Role::reference : Role::component, build_.int_constant(0))
                        .first->second;
    return operation(shape.is_shadow ? OpImageDrefGather : OpImageGather, call.type,
                     arguments.with_options({handle, coordinate.id, last}));
  }

  const uint32_t last = coordinate.type->rows - 1;
  if (shape.is_shadow && !arguments.named.contains(Role::reference))
    arguments.named[Role::reference] = extract(coordinate, has(with_projection) ? 2 : last);
  // The divisor is last in GLSL, and right after the coordinates in SPIR-V.
  if (has(with_projection) && last != shape.axes()) {
    coordinate.id =
        operation(OpCompositeInsert, coordinate.type, {extract(coordinate, last), coordinate.id, shape.axes()});
  }
  // Only a fragment shader has the derivatives to choose a level by.
  const bool is_explicit = has(with_lod | with_gradients) || language_.stage != in_fragment || options_.is_expression;
  if (is_explicit && !has(with_lod | with_gradients)) {
    const auto bias = arguments.options.extract(ImageMask::Bias);
    arguments.options[ImageMask::Lod] = bias ? bias.mapped() : std::vector{build_.float_constant(0)};
  }
  const uint32_t variant = (is_explicit ? 1 : 0) + (shape.is_shadow ? 2 : 0) + (has(with_projection) ? 4 : 0);
  Operands operands = {handle, coordinate.id};
  if (shape.is_shadow) operands.add(arguments.named.at(Role::reference));
  return operation(spv::Op{static_cast<uint32_t>(OpImageSampleImplicitLod) + variant}, call.type,
                   arguments.with_options(operands));
}

Id Emitter::image_query(const Expr& call, Id handle, ImageArguments& arguments) {
  const spv::Op opcode{call.signature->built_in->codes[0].value};
  if (opcode == spv::Op::OpImageQueryLod)
    return operation(opcode, call.type, {handle, arguments.named.at(Role::coordinate)});
  const Id image = image_of(*call.operands[0], handle);
  if (arguments.options.empty()) return operation(opcode, call.type, {image});
  return operation(spv::Op::OpImageQuerySizeLod, call.type, {image, arguments.options.at(ImageMask::Lod)[0]});
}

Id Emitter::image_access(const Expr& call, Id handle, ImageArguments& arguments) {
  const Expr& image = *call.operands[0];
  const spv::Op opcode{call.signature->built_in->codes[0].value};
  const bool writes = opcode == spv::Op::OpImageWrite;
  if (image.type->is(Kind::subpass)) arguments.named[Role::coordinate] = filled(numeric_type(Scalar::i32, 2), 0);
  Operands operands = {image_of(image, handle), arguments.named.at(Role::coordinate)};
  if (arguments.named.contains(Role::plain)) operands.add(arguments.named.at(Role::plain));
  if (!image.type->is(Kind::image)) return operation(opcode, call.type, arguments.with_options(operands));

  using enum spv::Capability;
  if (spv::ImageFormat{module_.at(build_.type_of(handle)).operand(6)} == spv::ImageFormat::Unknown) {
    build_.require(writes ? StorageImageWriteWithoutFormat : StorageImageReadWithoutFormat);
  }
  if (arguments.options.contains(ImageMask::Lod)) build_.require(ImageReadWriteLodAMD);
  const Flags flags = unit_.uses_vulkan_memory_model ? image.flags : 0;
  const std::optional<spv::Scope> coherence = coherence_of(flags);
  if (coherence)
    arguments.options[writes ? ImageMask::MakeTexelAvailable : ImageMask::MakeTexelVisible] = {scope(*coherence)};
  if (coherence || (flags & flag::nonprivate) != 0) arguments.options[ImageMask::NonPrivateTexel] = {};
  if ((flags & flag::is_volatile) != 0) arguments.options[ImageMask::VolatileTexel] = {};
  return operation(opcode, call.type, arguments.with_options(operands));
}

Id Emitter::image_atomic(const Expr& call) {
  const Expr& image = *call.operands[0];
  const bool has_samples = image.type->image.is_multisampled;
  const Reference place = reference(image);
  if (place.representation.format == spv::ImageFormat::Unknown)
    report_.give_up(call.place, "an atomic function needs an image that has a format");
  const Id type = build_.pointer_type(spv::StorageClass::Image, scalar_type(image.type->scalar));
  const Operands operands = {pointer(place), value(*call.operands[1]),
                             has_samples ? value(*call.operands[2]) : build_.uint_constant(0)};
  mark_exactly(call.place);
  return atomic(call, mark_nonuniform(build_.emit(spv::Op::OpImageTexelPointer, type, operands), image.flags),
                has_samples ? 3 : 2);
}

Id Emitter::image_call(const Expr& call) {
  const Form form = call.signature->built_in->form;
  if (form == Form::image_atomic) return image_atomic(call);
  // The image comes last, as SPIR-V wants a sampled image to be made in the block that uses it.
  ImageArguments arguments = image_arguments(call);
  const Id handle = value(*call.operands[0]);
  mark_line(call.place);
  if (form == Form::sample) return sample(call, handle, arguments);
  return form == Form::query ? image_query(call, handle, arguments) : image_access(call, handle, arguments);
}

}  // namespace lanewise::glsl
