// An image descriptor, as compiled code sees it. Formats and samplers are known now, and sizes only at run time.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// A LevelRecord, as the code reads it.
struct MipLevel {
  Value offset;
  std::array<Value, 3> extent;
  Value row_pitch;
  Value slice_pitch;

  // The bytes from one texel to the next, along each axis.
  std::array<Value, 3> pitches(uint32_t texel_bytes) const {
    return {offset.bits(texel_bytes), row_pitch, slice_pitch};
  }
};

// Column, row, and slice or layer.
using TexelPosition = std::array<Value, 3>;

class BoundImage {
 public:
  BoundImage(Context& context, const Handle& handle);

  Context& context() const { return context_; }
  const Handle& handle() const { return handle_; }

  spv::Dim dimension() const { return spv::Dim{type_.operand(1)}; }
  bool has_layers() const { return type_.operand(3) != 0; }
  bool is_multisampled() const { return type_.operand(4) != 0; }
  // Not counting layers. A cube's faces have two.
  size_t dimension_count() const;

  Value level_count() const;
  // A level that the image lacks has no texels.
  MipLevel level_at(Value lod) const;
  // As the size queries give it.
  Values size(Value lod) const;

  TexelPosition position_of(const Values& coordinates) const;
  // Valid if the level has the texel.
  lane::Address texel_address(const MipLevel& level, const TexelPosition& position, uint32_t texel_bytes) const;

 private:
  std::vector<size_t> axes() const;
  Value record() const;

  Context& context_;
  Handle handle_;
  const Instruction& type_;
};

// One of the things that a descriptor may be, and whether it is.
struct Alternative {
  Variant::Element element;
  Value applies;
};

enum class Telling : uint8_t { images_apart, samplers_too };

// Just one, which always applies, unless the handle indexes an array of descriptors that differ.
std::vector<Alternative> alternatives_of(Context& context, const Handle& handle, Telling telling);

}  // namespace lanewise::cpu::lowering
