// Follows Vulkan's "Image Operations". Texel indices stay floats until they have been wrapped, as floats divide faster.
#include "back/cpu/lower/sampling.h"

#include <algorithm>

#include "back/cpu/lower/cube.h"
#include "back/cpu/lower/maths.h"
#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/texel.h"

namespace lanewise::cpu::lowering {
namespace {

Value real_of(Value integer) { return integer.convert(Op::stof, Type::f32); }
Value integer_of(Value whole) { return whole.convert(Op::ftos, Type::i32); }

// Floats count exactly only so far, and a larger one might be rounded up, out of the image.
Value last_index(Value extent) { return real_of(min(extent, 1 << 24)) - 1; }

Value whole_modulo(Value index, Value size) { return index - size * floor(index / size); }
Value mirror_index(Value index) { return select(index < 0, -1 - index, index); }

// Only a border's index lies outside the image.
Value wrap_index(Value index, Value extent, AddressMode mode) {
  const Value size = real_of(extent);
  switch (mode) {
    case AddressMode::clamp_to_border: return clamp(index, -1, size);
    case AddressMode::clamp_to_edge: break;
    case AddressMode::repeat: index = whole_modulo(index, size); break;
    case AddressMode::mirrored_repeat: index = size - 1 - mirror_index(whole_modulo(index, size * 2) - size); break;
    case AddressMode::mirror_clamp_to_edge: index = mirror_index(index); break;
  }
  return clamp(index, 0, last_index(extent));
}

Value passes_comparison(CompareOp comparison, Value reference, Value depth) {
  switch (comparison) {
    case CompareOp::never: return depth.with(depth.builder().boolean(false));
    case CompareOp::less: return reference < depth;
    case CompareOp::equal: return equal(reference, depth);
    case CompareOp::less_or_equal: return reference <= depth;
    case CompareOp::greater: return reference > depth;
    case CompareOp::not_equal: return ~equal(reference, depth);
    case CompareOp::greater_or_equal: return reference >= depth;
    case CompareOp::always: return depth.with(depth.builder().boolean(true));
  }
  LW_UNREACHABLE();
}

class Sampling {
 public:
  Sampling(const BoundImage& image, const Variant::Element& bound, const Lookup& lookup, Type type)
      : context_(image.context()),
        image_(image),
        bound_(bound),
        sampler_(bound.sampler),
        format_(aspect_for(bound.format, type)),
        lookup_(lookup),
        type_(type),
        unfused_(lookup.lod),
        coordinates_(lookup.coordinates) {
    // A filter is linear, so fractions are filtered as whole numbers and divided once.
    for (size_t index = 0; index < 4 && type == Type::f32 && !lookup.reference; ++index) {
      Channel& channel = format_.channels[index];
      if (channel.encoding != Encoding::unorm || channel.bits == 0 || channel.bits > 16) continue;
      channel.encoding = Encoding::uscaled;
      ones_[index] = (1 << channel.bits) - 1;
    }
    if (image.dimension() != spv::Dim::Cube) return;
    face_.emplace(lookup.coordinates);
    coordinates_ = face_coordinates(face_->project(lookup.coordinates));
  }

  Values sample() const {
    const Value lod = level_of_detail();
    const auto interpolates = [&](Filter filter) { return filter == Filter::linear && type_ == Type::f32; };
    const Value is_linear = select(lod <= 0, context_.boolean(interpolates(sampler_.magnify)),
                                   context_.boolean(interpolates(sampler_.minify)));
    const auto in_level = [&](Value level) { return filter(image_.level_at(level), is_linear); };
    if (!bound_.has_mips || !sampler_.normalized_coordinates) return finished(in_level(context_.u32(0)));

    const Value level = select(lod > 0, min(lod, real_of(max(image_.level_count(), 1) - 1)), 0);
    if (!interpolates(sampler_.mipmap)) return finished(in_level(integer_of((level + 0.5).apply(Op::ceil)) - 1));
    const Value finer = integer_of(floor(level));
    const Value weight = level - floor(level);
    const Values texel = in_level(finer);
    return finished(replaced_if(weight > 0, texel, [&] { return mix(texel, in_level(finer + 1), weight); }));
  }

  Values gather(uint32_t component) const {
    const MipLevel level = image_.level_at(context_.u32(0));
    Values first;
    for (size_t axis = 0; axis < 2; ++axis) first.push_back(floor(in_texels(level, axis) - 0.5));

    std::vector<Values> texels;
    if (lookup_.offsets.size() > first.size()) {
      for (size_t at = 0; at < lookup_.offsets.size(); at += 2) texels.push_back(texel_at(level, shifted(first, at)));
    } else {
      const std::vector<Values> block = footprint(level, shifted(first));
      texels = {block[2], block[3], block[1], block[0]};
    }
    Values gathered;
    for (const Values& texel : texels) gathered.push_back(finished(texel)[component]);
    return gathered;
  }

 private:
  Values finished(Values texel) const {
    for (size_t index = 0; index < texel.size(); ++index) {
      if (ones_[index] != 1) texel[index] = fraction_of(texel[index], ones_[index]);
    }
    return lookup_.reference ? texel : swizzle(texel, bound_.swizzles);
  }

  // With the reciprocal in two parts, every whole number of up to 16 bits gives what dividing would.
  Value fraction_of(Value value, double one) const {
    if (!context_.machine.has_fma) return value / one;
    const double high = static_cast<float>(1 / one);
    return fma(value, high, value * (1 / one - high));
  }

  // The square of a step's length, in texels of the first level.
  Value squared_step(Values step) const {
    if (face_) {
      const FacePoint at = face_->project(lookup_.coordinates);
      const FacePoint change = face_->project(step);
      step = {(change.s - at.s / at.outward * change.outward) / at.outward * 0.5,
              (change.t - at.t / at.outward * change.outward) / at.outward * 0.5};
    }
    const MipLevel level = image_.level_at(context_.u32(0));
    Value sum = lookup_.lod.number(0);
    for (size_t axis = 0; axis < coordinates_.size(); ++axis) {
      const Value texels = step[axis] * real_of(level.extent[axis]);
      sum = sum + texels * texels;
    }
    return sum;
  }

  Value level_of_detail() const {
    Value lod = lookup_.lod + sampler_.lod_bias;
    if (const auto& gradients = lookup_.gradients) {
      lod = lod + maths::log2(max(squared_step((*gradients)[0]), squared_step((*gradients)[1]))) * 0.5;
    }
    if (lookup_.min_lod) lod = max(lod, *lookup_.min_lod);
    return clamp(lod, sampler_.min_lod, sampler_.max_lod);
  }

  Value in_texels(const MipLevel& level, size_t axis) const {
    return sampler_.normalized_coordinates ? coordinates_[axis] * real_of(level.extent[axis]) : coordinates_[axis];
  }

  Values shifted(Values index, size_t first_offset = 0) const {
    for (size_t axis = 0; axis < index.size() && first_offset + axis < lookup_.offsets.size(); ++axis) {
      index[axis] = index[axis] + real_of(lookup_.offsets[first_offset + axis]);
    }
    return index;
  }

  // Where the two filters differ, the nearest one is the linear one with no weight on the neighbours.
  Values filter(const MipLevel& level, Value is_linear) const {
    Values first;
    Values weights;
    for (size_t axis = 0; axis < coordinates_.size(); ++axis) {
      const Value at = in_texels(level, axis);
      const Value nearest = face_ ? clamp(floor(at), 0, real_of(level.extent[axis]) - 1) : floor(at);
      first.push_back(select(is_linear, floor(at - 0.5), nearest));
      weights.push_back(select(is_linear, at - 0.5 - floor(at - 0.5), 0));
    }
    if (is_linear.node()->is_constant(0)) return texel_at(level, shifted(first));

    const bool only_clamps = is_linear.node()->is_constant() && !face_ && !has_border() && lookup_.offsets.empty() &&
                             std::all_of(sampler_.address.begin(), sampler_.address.begin() + first.size(),
                                         [](AddressMode mode) { return mode == AddressMode::clamp_to_edge; });
    std::vector<Values> texels = only_clamps ? clamped_footprint(level, weights) : footprint(level, shifted(first));
    for (const Value weight : weights) {
      const size_t pairs = texels.size() / 2;
      for (size_t at = 0; at < pairs; ++at) texels[at] = mix(texels[2 * at], texels[2 * at + 1], weight);
      texels.resize(pairs);
    }
    return texels.front();
  }

  // Past an edge both neighbours would be the same texel, so the coordinate may be clamped in place of each index.
  std::vector<Values> clamped_footprint(const MipLevel& level, Values& weights) const {
    const std::array pitches = level.pitches(format_.bytes);
    TexelPosition first = {context_.u32(0), context_.u32(0), layer_among(level.extent[2])};
    Values has_next;
    for (size_t axis = 0; axis < weights.size(); ++axis) {
      const Value last = last_index(level.extent[axis]);
      const Value size = sampler_.normalized_coordinates ? real_of(level.extent[axis]) : last.number(1);
      const Value at = clamp(fma(coordinates_[axis], size, -0.5), 0, last);
      first[axis] = integer_of(at);
      weights[axis] = at - real_of(first[axis]);
      has_next.push_back(first[axis] < level.extent[axis] - 1);
    }
    std::vector<lane::Address> corners = {address_in(level, first)};
    for (size_t axis = 0; axis < weights.size(); ++axis) {
      for (lane::Address corner : std::vector(corners)) {
        const Value offset = context_.value(corner.offset);
        corner.offset = select(has_next[axis], offset + pitches[axis], offset).node();
        corners.push_back(corner);
      }
    }
    std::vector<Values> texels;
    texels.reserve(corners.size());
    for (const lane::Address& corner : corners) texels.push_back(read(corner));
    return texels;
  }

  Values mix(Values a, const Values& b, Value weight) const {
    const Encoding encoding = format_.channels[0].encoding;
    const bool may_be_infinite = !lookup_.reference && (encoding == Encoding::sfloat || encoding == Encoding::ufloat);
    for (size_t at = 0; at < a.size(); ++at) {
      if (a[at].node() == b[at].node()) continue;
      a[at] = may_be_infinite
                  ? select(equal(weight, 0) | equal(a[at], b[at]), a[at], fma(weight, b[at], (1 - weight) * a[at]))
                  : fma(weight, b[at] - a[at], a[at]);
    }
    return a;
  }

  // Two texels along each axis from `first` on, with x changing fastest.
  std::vector<Values> footprint(const MipLevel& level, const Values& first) const {
    std::vector<Values> indices(size_t{1} << first.size(), first);
    for (size_t corner = 0; corner < indices.size(); ++corner) {
      for (size_t axis = 0; axis < first.size(); ++axis) {
        if ((corner >> axis & 1) != 0) indices[corner][axis] = first[axis] + 1;
      }
    }
    if (face_) return seamless_footprint(level, indices);
    std::vector<Values> texels;
    texels.reserve(indices.size());
    for (const Values& index : indices) texels.push_back(texel_at(level, index));
    return texels;
  }

  // A texel past one edge of the face comes from the next face. The one past a corner is the mean of the other three.
  std::vector<Values> seamless_footprint(const MipLevel& level, const std::vector<Values>& indices) const {
    const Value size = real_of(level.extent[0]);
    std::vector<Values> texels;
    Values is_corner;
    for (const Values& index : indices) {
      // In half texels from the centre of the cube. Folding over an edge trades a step outward for one inward.
      const Value s = index[0] * 2 + 1 - size;
      const Value t = index[1] * 2 + 1 - size;
      const Value outward = select((abs(s) > size) | (abs(t) > size), size - 1, size);
      const Values direction = face_->unproject({clamp(s, -size, size), clamp(t, -size, size), outward});
      const CubeFace face(direction);
      const FacePoint point = face.project(direction);
      const auto index_at = [&](Value along) { return integer_of(min((along + size - 1) * 0.5, size - 1)); };
      texels.push_back(read(address_in(level, {index_at(point.s), index_at(point.t), slice_of(level, face)})));
      is_corner.push_back((abs(s) > size) & (abs(t) > size));
    }
    for (size_t channel = 0; channel < texels[0].size() && type_ == Type::f32; ++channel) {
      if (format_.channels[channel].bits == 0) continue;
      Value sum = size.number(0);
      for (size_t at = 0; at < texels.size(); ++at) sum = sum + select(is_corner[at], 0, texels[at][channel]);
      for (size_t at = 0; at < texels.size(); ++at) {
        texels[at][channel] = select(is_corner[at], sum / 3, texels[at][channel]);
      }
    }
    return texels;
  }

  Value layer_among(Value count) const {
    return lookup_.layer ? integer_of(clamp(round_even(*lookup_.layer), 0, last_index(count))) : context_.u32(0);
  }

  Value slice_of(const MipLevel& level, const CubeFace& face) const {
    return layer_among(level.extent[2] / cube_faces) * cube_faces + face.index();
  }

  Values texel_at(const MipLevel& level, const Values& index) const {
    TexelPosition position = {context_.u32(0), context_.u32(0),
                              face_ ? slice_of(level, *face_) : layer_among(level.extent[2])};
    for (size_t axis = 0; axis < index.size(); ++axis) {
      const AddressMode mode = face_ ? AddressMode::clamp_to_edge : sampler_.address[axis];
      position[axis] = integer_of(wrap_index(index[axis], level.extent[axis], mode));
    }
    return read(address_in(level, position));
  }

  bool has_border() const { return !face_ && std::ranges::count(sampler_.address, AddressMode::clamp_to_border) > 0; }

  lane::Address address_in(const MipLevel& level, const TexelPosition& position) const {
    lane::Address address = image_.texel_address(level, position, format_.bytes);
    // Any other index has been wrapped into the level, if that has a texel at all.
    const Value zero = context_.u32(0);
    if (!has_border() && !face_) address.valid = image_.texel_address(level, {zero, zero, zero}, format_.bytes).valid;
    return address;
  }

  Values read(const lane::Address& address) const {
    // What is not there reads as zero bits, which is transparent black.
    Values texel = load_texel(context_, address, format_, type_);
    for (size_t channel = 0; channel < texel.size() && has_border(); ++channel) {
      const bool is_one = sampler_.border == BorderColor::opaque_white ||
                          (sampler_.border == BorderColor::opaque_black && channel == 3);
      if (is_one && format_.channels[channel].bits != 0) {
        texel[channel] = select(context_.value(address.valid), texel[channel], ones_[channel]);
      }
    }
    if (lookup_.reference && type_ == Type::f32) {
      const bool is_fraction = format_.channels[0].encoding == Encoding::unorm;
      const Value reference = is_fraction ? clamp(*lookup_.reference, 0, 1) : *lookup_.reference;
      texel[0] = select(passes_comparison(sampler_.compare, reference, texel[0]), texel[0].number(1), 0);
    }
    return texel;
  }

  Context& context_;
  const BoundImage& image_;
  const Variant::Element& bound_;
  const Sampler& sampler_;
  Format format_;
  const Lookup& lookup_;
  Type type_;
  Unfused unfused_;
  std::array<double, 4> ones_ = {1, 1, 1, 1};  // as each channel is read
  Values coordinates_;                         // within the face, for a cube
  std::optional<CubeFace> face_;
};

}  // namespace

Values sample_image(const BoundImage& image, const Variant::Element& bound, const Lookup& lookup, Type type) {
  return Sampling(image, bound, lookup, type).sample();
}

Values gather_texels(const BoundImage& image, const Variant::Element& bound, const Lookup& lookup, Type type,
                     uint32_t component) {
  return Sampling(image, bound, lookup, type).gather(component);
}

}  // namespace lanewise::cpu::lowering
