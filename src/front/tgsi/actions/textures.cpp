// Sampling, fetching and asking. The TEX family names an image with its sampler, and the SAMPLE family the two apart.
#include <algorithm>

#include "front/tgsi/actions/actions.h"

namespace lanewise::tgsi::actions {
namespace {

using spv::Op;
using Mask = spv::ImageOperandsMask;

struct Texture {
  const Target& target;
  Scalar texel;
  Id image;
  Id with_sampler;  // none for a buffer, or if the instruction names no sampler

  bool has_levels() const { return target.dim != spv::Dim::Buffer && !target.is_multisampled; }
};

using TextureUse = std::function<Id(const Texture&)>;

const Operand* source_in(const Instruction& instruction, File file) {
  const auto found = std::ranges::find(instruction.sources, file, &Operand::file);
  return found == instruction.sources.end() ? nullptr : &*found;
}

Id refuse_target(Translator& translator, const Target& target) {
  return translator.build.refuse(Failure::bad_input, "{} cannot take a {} texture",
                                 translator.instruction().action->name, target.name);
}

Id with_combined(Translator& translator, const Operand& sampler, const TextureUse& use) {
  Writer& build = translator.build;
  const Target& target = *translator.instruction().target;
  return translator.registers.choose(sampler, [&](uint32_t slot) {
    const Image* image = translator.resources.texture(slot, target);
    if (image == nullptr) {
      if (sampler.index.base) return Id::none;
      return build.refuse(Failure::bad_input, "SAMP[{}] is declared or used elsewhere as other than a {} texture", slot,
                          target.name);
    }
    const Id loaded = build.load(image->variable);
    if (target.dim == spv::Dim::Buffer) return use({target, image->format.texel, loaded, Id::none});
    return use({target, image->format.texel, build.emit(Op::OpImage, image->type, {loaded}), loaded});
  });
}

Id with_view(Translator& translator, const Operand& view, const Operand* sampler, const TextureUse& use) {
  Writer& build = translator.build;
  return translator.registers.choose(view, [&](uint32_t view_slot) {
    const Image image = translator.resources.view(view_slot);
    Texture texture = {*image.target, image.format.texel, build.load(image.variable), Id::none};
    if (sampler == nullptr || !texture.has_levels()) return use(texture);
    return translator.registers.choose(*sampler, [&](uint32_t slot) {
      const Id variable = translator.resources.sampler(slot);
      if (variable == Id::none) {
        return build.refuse(Failure::bad_input, "SAMP[{}] is used both with a sampler view and without", slot);
      }
      const Id type = build.type(Op::OpTypeSampledImage, {image.type});
      texture.with_sampler = build.emit(Op::OpSampledImage, type, {texture.image, build.load(variable)});
      return use(texture);
    });
  });
}

// `use` gives a register.
Id with_texture(Translator& translator, const TextureUse& use) {
  const Operand* view = source_in(translator.instruction(), File::view);
  const Operand* sampler = source_in(translator.instruction(), File::sampler);
  return view != nullptr ? with_view(translator, *view, sampler, use) : with_combined(translator, *sampler, use);
}

// The same for texels, which a sampler view's swizzle rearranges.
Id with_texels(Translator& translator, const TextureUse& use) {
  const Id texels = with_texture(translator, use);
  const Operand* view = source_in(translator.instruction(), File::view);
  return view != nullptr ? translator.build.swizzle(texels, view->swizzle) : texels;
}

// The arguments after the coordinates, without the resources among them.
std::vector<Id> further_values(const Call& a) {
  std::vector<Id> values(a.arguments.begin() + 1, a.arguments.end());
  std::erase(values, Id::none);
  return values;
}

// The first channels of a vector, as fractions of the image even if the target counts in texels.
Id normalised(Writer& build, const Texture& texture, Id vector, uint32_t count) {
  const Id point = build.first_channels(vector, count);
  if (texture.target.dim != spv::Dim::Rect) return point;
  const Id size = extents_of(build, texture.image, texture.target, build.uint_constant(0));
  return build.divide(point, build.convert(build.type_of(point), size));
}

// None if the coordinates leave it no room.
Id reference_in(Writer& build, const Target& target, Id coordinates) {
  return target.coordinates() == 4 ? Id::none : build.channel(coordinates, std::max(target.coordinates(), 2U));
}

Id literal_offset(Translator& translator, const Operand& offset, uint32_t axes) {
  Writer& build = translator.build;
  std::vector<Id> parts;
  for (uint32_t axis = 0; axis < axes; ++axis) {
    const std::optional<uint32_t> bits = translator.program.literal(offset, axis);
    if (!bits) return Id::none;
    parts.push_back(build.int_constant(static_cast<int32_t>(*bits)));
  }
  return axes == 1 ? parts.front() : build.composite_constant(build.type_for(Scalar::i32, axes), parts);
}

// An image instruction's optional operands, added in the order of their bits.
struct ImageOperands {
  Mask mask = Mask::MaskNone;
  std::vector<Id> values;

  void add(Mask bit, const std::vector<Id>& more) {
    mask = mask | bit;
    values.insert(values.end(), more.begin(), more.end());
  }

  spirv::Operands after(spirv::Operands operands) const {
    if (mask != Mask::MaskNone) operands.add(mask).add_all(values);
    return operands;
  }
};

void add_offsets(Translator& translator, const Target& target, bool is_gather, ImageOperands& operands) {
  Writer& build = translator.build;
  const std::vector<Operand>& offsets = translator.instruction().offsets;
  if (offsets.empty()) return;
  std::vector<Id> literals;
  for (const Operand& offset : offsets) literals.push_back(literal_offset(translator, offset, target.axes));
  const bool are_known = std::ranges::find(literals, Id::none) == literals.end();

  if (target.dim == spv::Dim::Cube) {
    build.refuse(Failure::bad_input, "a {} texture takes no offset", target.name);
  } else if (offsets.size() == 1 && are_known) {
    operands.add(Mask::ConstOffset, literals);
  } else if (offsets.size() == 1 && is_gather) {
    operands.add(Mask::Offset, {build.first_channels(translator.fetch(offsets[0], Scalar::i32), target.axes)});
  } else if (offsets.size() == 4 && is_gather && are_known) {
    const Id type = build.array_type(build.type_of(literals[0]), build.uint_constant(4));
    operands.add(Mask::ConstOffsets, {build.composite_constant(type, literals)});
  } else {
    build.refuse(Failure::unsupported, "{} takes {}", translator.instruction().action->name,
                 is_gather ? "one offset, or four immediates" : "one offset, which must be an immediate");
  }
}

struct Lookup {
  Level level;
  Id coordinates;
  Id reference = Id::none;
  std::vector<Id> detail = {};  // a bias, a level, or two vectors of gradients
};

Id filter(Translator& translator, const Texture& texture, const Lookup& lookup) {
  Writer& build = translator.build;
  const Target& target = texture.target;
  const bool compares = lookup.reference != Id::none;
  if (!texture.has_levels() || (compares && target.dim == spv::Dim::Dim3D)) return refuse_target(translator, target);
  if (compares && texture.texel != Scalar::f32) {
    return build.refuse(Failure::bad_input, "a texture of integers cannot be compared");
  }

  // Other stages have no derivatives, so their levels count from the first.
  const bool is_implicit = translator.program.stage == Stage::Fragment && lookup.level <= Level::biased;
  ImageOperands more;
  if (lookup.level == Level::gradients) {
    more.add(Mask::Grad, {normalised(build, texture, lookup.detail[0], target.axes),
                          normalised(build, texture, lookup.detail[1], target.axes)});
  } else if (!lookup.detail.empty()) {
    more.add(is_implicit ? Mask::Bias : Mask::Lod, lookup.detail);
  } else if (!is_implicit) {
    more.add(Mask::Lod, {build.float_constant(0)});
  }
  add_offsets(translator, target, false, more);

  spirv::Operands operands = {texture.with_sampler,
                              normalised(build, texture, lookup.coordinates, target.coordinates())};
  if (!compares) {
    const Op opcode = is_implicit ? Op::OpImageSampleImplicitLod : Op::OpImageSampleExplicitLod;
    return build.as(Scalar::u32, build.emit(opcode, build.type_for(texture.texel, 4), more.after(operands)));
  }
  const Op opcode = is_implicit ? Op::OpImageSampleDrefImplicitLod : Op::OpImageSampleDrefExplicitLod;
  const Id lit = build.emit(opcode, build.float_type(), more.after(operands.add(lookup.reference)));
  return build.register_of({lit, lit, lit, build.float_constant(1)});
}

// Divides all but the layer by w.
Id projected(Writer& build, const Target& target, Id coordinates) {
  std::vector<Id> parts = build.channels_of(coordinates);
  for (uint32_t index = 0; index < 3; ++index) {
    if (!target.is_array || index != target.axes) parts[index] = build.divide(parts[index], parts[3]);
  }
  return build.construct(build.type_of(coordinates), parts);
}

}  // namespace

Id extents_of(Writer& build, Id image, const Target& target, Id level) {
  build.require(spv::Capability::ImageQuery);
  const Id type = build.type_for(Scalar::u32, target.extents());
  return level == Id::none ? build.emit(Op::OpImageQuerySize, type, {image})
                           : build.emit(Op::OpImageQuerySizeLod, type, {image, level});
}

Emit sample(Level level) {
  return [level](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    const std::vector<Id> further = further_values(a);
    const bool has_number = level == Level::biased || level == Level::given;
    return with_texels(translator, [&](const Texture& texture) {
      const Target& target = texture.target;
      Lookup lookup = {level, level == Level::projected ? projected(build, target, a[0]) : a[0]};
      if (has_number) lookup.detail = {further.empty() ? build.channel(a[0], 3) : build.channel(further[0], 0)};
      if (level == Level::gradients) lookup.detail = further;
      if (target.is_shadow && source_in(translator.instruction(), File::view) == nullptr) {
        lookup.reference = reference_in(build, target, lookup.coordinates);
        if (lookup.reference == Id::none) {
          if (further.size() != 1) return refuse_target(translator, target);
          lookup.reference = build.channel(further[0], has_number ? 1 : 0);
        }
      }
      return filter(translator, texture, lookup);
    });
  };
}

Emit sample_compare(Level level) {
  return [level](Translator& translator, const Call& a) {
    const Lookup lookup = {level, a[0], translator.build.channel(a.arguments.back(), 0)};
    return with_texels(translator, [&](const Texture& texture) { return filter(translator, texture, lookup); });
  };
}

Emit fetch_texel(Level level) {
  return [level](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    const std::vector<Id> further = further_values(a);
    const std::vector<Operand>& offsets = translator.instruction().offsets;
    return with_texels(translator, [&](const Texture& texture) {
      const Target& target = texture.target;
      if (target.dim == spv::Dim::Cube) return refuse_target(translator, target);
      std::vector<Id> parts = build.channels_of(a[0]);
      for (const Operand& offset : offsets) {
        const Id steps = translator.fetch(offset, Scalar::i32);
        for (uint32_t axis = 0; axis < target.axes; ++axis) {
          parts[axis] = build.add(parts[axis], build.channel(steps, axis));
        }
      }
      ImageOperands more;
      if (target.is_multisampled) {
        more.add(Mask::Sample, {further.empty() ? parts[3] : build.channel(further[0], 0)});
      } else if (texture.has_levels()) {
        const bool is_first = level == Level::zero || target.dim == spv::Dim::Rect;
        more.add(Mask::Lod, {is_first ? build.int_constant(0) : parts[3]});
      }
      const Id at = build.first_channels(build.construct(build.type_of(a[0]), parts), target.coordinates());
      const Id type = build.type_for(texture.texel, 4);
      return build.as(Scalar::u32, build.emit(Op::OpImageFetch, type, more.after({texture.image, at})));
    });
  };
}

Id gather(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Instruction& instruction = translator.instruction();
  const bool is_apart = source_in(instruction, File::view) != nullptr;
  return with_texels(translator, [&](const Texture& texture) {
    const Target& target = texture.target;
    const bool compares = target.is_shadow && !is_apart;
    if (!texture.has_levels() || (target.axes != 2 && target.dim != spv::Dim::Cube)) {
      return refuse_target(translator, target);
    }
    Id last = Id::none;
    if (compares) {
      last = reference_in(build, target, a[0]);
      if (last == Id::none) last = build.as(Scalar::f32, build.channel(a[1], 0));
    } else {
      const std::optional<uint32_t> channel =
          is_apart ? instruction.sources[2].swizzle[0] : translator.program.literal(instruction.sources[1]);
      if (!channel || *channel > 3) {
        return build.refuse(Failure::bad_input, "the channel to gather must be an immediate from 0 to 3");
      }
      last = build.uint_constant(*channel);
    }
    ImageOperands more;
    add_offsets(translator, target, true, more);
    const Id point = normalised(build, texture, a[0], target.coordinates());
    const Id texels = build.emit(compares ? Op::OpImageDrefGather : Op::OpImageGather, build.type_for(texture.texel, 4),
                                 more.after({texture.with_sampler, point, last}));
    return build.as(Scalar::u32, texels);
  });
}

Id texture_size(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return with_texture(translator, [&](const Texture& texture) {
    Id level = Id::none;
    if (texture.has_levels()) {
      level = texture.target.dim == spv::Dim::Rect ? build.uint_constant(0) : build.channel(a[0], 0);
    }
    std::vector<Id> parts = build.channels_of(extents_of(build, texture.image, texture.target, level));
    parts.resize(4, build.uint_constant(0));
    parts[3] = texture.has_levels() ? build.emit(Op::OpImageQueryLevels, build.uint_type(), {texture.image})
                                    : build.uint_constant(1);
    return build.register_of(parts);
  });
}

Id sample_count(Translator& translator, const Call&) {
  Writer& build = translator.build;
  return with_texture(translator, [&](const Texture& texture) {
    if (!texture.target.is_multisampled) return build.register_of({build.uint_constant(1)});
    build.require(spv::Capability::ImageQuery);
    return build.register_of({build.emit(Op::OpImageQuerySamples, build.uint_type(), {texture.image})});
  });
}

Id level_of_detail(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  return with_texture(translator, [&](const Texture& texture) {
    if (!texture.has_levels()) return refuse_target(translator, texture.target);
    const Id point = normalised(build, texture, a[0], texture.target.axes);
    const Id levels = build.emit(Op::OpImageQueryLod, build.type_for(Scalar::f32, 2), {texture.with_sampler, point});
    return build.register_of(build.channels_of(levels));
  });
}

}  // namespace lanewise::tgsi::actions
