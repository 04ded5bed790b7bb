// The overloads of the texture and image functions, which follow from the type of the first argument.
#include "front/glsl/builtins/functions.h"

namespace lanewise::glsl {
namespace {

using spv::Dim;

class ImageOverloads {
 public:
  ImageOverloads(const BuiltIn& built_in, const Type& image, const Language& language, Types& types,
                 std::vector<Signature>& signatures)
      : built_in_(built_in),
        image_(image),
        shape_(image.image),
        language_(language),
        types_(types),
        signatures_(signatures),
        signature_{numeric_type(image.scalar, 4), {{&image}}, nullptr, &built_in} {}

  void add() {
    const bool wants_image = built_in_.name.starts_with("image");
    const bool wants_subpass = built_in_.name.starts_with("subpass");
    const bool may_be_subpass = wants_subpass || built_in_.form == Form::fragment_fetch;
    if (image_.is(Kind::sampler) || wants_image != image_.is(Kind::image)) return;
    if (image_.is(Kind::subpass) ? !may_be_subpass : wants_subpass) return;
    if (image_.is(Kind::texture) && shape_.dim != Dim::Buffer) signature_.gate = samplerless;
    switch (built_in_.form) {
      case Form::query: return add_query();
      case Form::sample: return has(by_fetching) ? add_fetch() : has(by_gathering) ? add_gather() : add_sample();
      case Form::fragment_fetch: return add_fragment_fetch();
      default: return add_image_access();
    }
  }

 private:
  static constexpr Gate samplerless = only_with(Extension::EXT_samplerless_texture_functions);

  bool has(uint16_t sampling) const { return (built_in_.variant & sampling) != 0; }
  bool has_levels() const { return shape_.dim != Dim::Rect && shape_.dim != Dim::Buffer && !shape_.is_multisampled; }
  bool can_filter() const { return image_.is(Kind::combined) && shape_.dim != Dim::Buffer && !shape_.is_multisampled; }
  uint32_t coordinates() const { return shape_.axes() + (shape_.is_arrayed ? 1 : 0); }

  void take(Role role, Scalar scalar, uint32_t count = 1, Parameter::Passing passing = Parameter::Passing::in) {
    signature_.parameters.push_back({numeric_type(scalar, count), passing, role});
  }
  void offer() { signatures_.push_back(signature_); }

  void add_query() {
    const spv::Op opcode{built_in_.codes[0].value};
    signature_.result = numeric_type(Scalar::i32);
    if (image_.is(Kind::texture)) signature_.gate = samplerless;
    if (opcode == spv::Op::OpImageQuerySize) {
      signature_.result = numeric_type(Scalar::i32, coordinates() - (shape_.dim == Dim::Cube ? 1 : 0));
      if (has_levels() && !image_.is(Kind::image)) take(Role::lod, Scalar::i32);
    } else if (opcode == spv::Op::OpImageQuerySamples ? !shape_.is_multisampled : !has_levels()) {
      return;
    } else if (opcode == spv::Op::OpImageQueryLod) {
      if (!can_filter()) return;
      signature_.result = numeric_type(Scalar::f32, 2);
      take(Role::coordinate, Scalar::f32, shape_.axes());
    }
    offer();
  }

  void add_fetch() {
    if (shape_.dim == Dim::Cube || shape_.is_shadow) return;
    if (has(with_offset) && (shape_.dim == Dim::Buffer || shape_.is_multisampled)) return;
    take(Role::coordinate, Scalar::i32, coordinates());
    if (has_levels() || shape_.is_multisampled) take(shape_.is_multisampled ? Role::sample : Role::lod, Scalar::i32);
    if (has(with_offset)) take(Role::offset, Scalar::i32, shape_.axes());
    offer();
  }

  void add_gather() {
    if (!can_filter() || shape_.axes() == 1 || shape_.dim == Dim::Dim3D) return;
    if ((shape_.dim == Dim::Cube && has(with_offset | with_offsets)) ||
        (has(with_lod) && (shape_.is_shadow || !has_levels())))
      return;
    take(Role::coordinate, Scalar::f32, coordinates());
    if (shape_.is_shadow) take(Role::reference, Scalar::f32);
    if (has(with_lod)) take(Role::lod, Scalar::f32);
    if (has(with_offset)) take(Role::offset, Scalar::i32, 2);
    if (has(with_offsets)) {
      signature_.parameters.push_back(
          {types_.array(numeric_type(Scalar::i32, 2), 4), Parameter::Passing::constant, Role::offsets});
    }
    offer();
    if (shape_.is_shadow) return;
    take(Role::component, Scalar::i32, 1, Parameter::Passing::constant);
    offer();
    if (has(with_lod) || !has_levels()) return;
    signature_.gate = only_with(Extension::AMD_texture_gather_bias_lod);
    take(Role::bias, Scalar::f32);
    offer();
  }

  void add_sample() {
    const bool is_cube = shape_.dim == Dim::Cube;
    if (!can_filter() || (has(with_projection) && (is_cube || shape_.is_arrayed)) || (has(with_offset) && is_cube))
      return;
    if (has(with_lod) && !has_levels()) return;
    if (shape_.is_shadow) signature_.result = numeric_type(Scalar::f32);
    if (!has(with_projection))
      return add_sample_with(shape_.is_shadow ? std::max(coordinates() + 1, 3U) : coordinates());
    const Signature start = signature_;
    if (!shape_.is_shadow && coordinates() < 3) add_sample_with(coordinates() + 1);
    signature_ = start;
    add_sample_with(4);
  }

  void add_sample_with(uint32_t components) {
    constexpr Gate shadow_lod = only_with(Extension::EXT_texture_shadow_lod);
    const bool is_full_shadow = shape_.is_shadow && coordinates() >= 3;
    take(Role::coordinate, Scalar::f32, std::min(components, 4U));
    if (components > 4) take(Role::reference, Scalar::f32);
    if (has(with_lod)) take(Role::lod, Scalar::f32);
    if (has(with_lod) && is_full_shadow) signature_.gate = shadow_lod;
    for (int axis = 0; axis < 2 && has(with_gradients); ++axis) take(Role::gradient, Scalar::f32, shape_.axes());
    if (has(with_offset)) take(Role::offset, Scalar::i32, shape_.axes());
    offer();
    if (has(with_lod | with_gradients) || !has_levels() || language_.stage != in_fragment) return;
    if (is_full_shadow && shape_.is_arrayed) signature_.gate = shadow_lod;
    take(Role::bias, Scalar::f32);
    offer();
  }

  void add_fragment_fetch() {
    if (!shape_.is_multisampled) return;
    if (!image_.is(Kind::subpass)) take(Role::coordinate, Scalar::i32, coordinates());
    if (spv::Op{built_in_.codes[0].value} == spv::Op::OpFragmentFetchAMD) {
      take(Role::plain, Scalar::u32);
    } else {
      signature_.result = numeric_type(Scalar::u32);
    }
    offer();
  }

  void add_image_access() {
    // A cube's face and layer are one number.
    if (!image_.is(Kind::subpass)) take(Role::coordinate, Scalar::i32, std::min(coordinates(), 3U));
    if (shape_.is_multisampled) take(Role::sample, Scalar::i32);
    if (built_in_.form == Form::image_atomic) {
      if ((built_in_.scalars & holds(image_.scalar)) != 0)
        add_atomic_signatures(signature_, numeric_type(image_.scalar), signatures_);
      return;
    }
    if (built_in_.variant != 0 && !has_levels()) return;
    if (built_in_.variant != 0) take(Role::lod, Scalar::i32);
    if (built_in_.form == Form::image_store) {
      take(Role::plain, image_.scalar, 4);
      signature_.result = simple_type(Kind::none);
    }
    offer();
  }

  const BuiltIn& built_in_;
  const Type& image_;
  ImageShape shape_;
  const Language& language_;
  Types& types_;
  std::vector<Signature>& signatures_;
  Signature signature_;
};

}  // namespace

void add_image_signatures(const BuiltIn& built_in, const Type& image, const Language& language, Types& types,
                          std::vector<Signature>& signatures) {
  ImageOverloads(built_in, image, language, types, signatures).add();
}

}  // namespace lanewise::glsl
