// Loads, stores and atomics on buffers, images and shared memory, and barriers.
#include "front/tgsi/actions/actions.h"

namespace lanewise::tgsi::actions {
namespace {

using spv::Op;

Id enumerant(Writer& build, spirv::Word word) { return build.uint_constant(word.value); }

// The address is in bytes, from the element that a second index names.
Id word_index(Translator& translator, const Operand& resource, Id address) {
  Writer& build = translator.build;
  const Id index = build.shift_right(build.channel(address, 0), build.uint_constant(2));
  if (!resource.element.base && resource.element.offset == 0) return index;
  const Id words_in_element = build.uint_constant(resource.file == File::constant ? 4 : 1);
  return build.add(index, build.multiply(translator.registers.value_of(resource.element), words_in_element));
}

Id word_after(Writer& build, Id first, uint32_t channel) {
  return channel == 0 ? first : build.add(first, build.uint_constant(channel));
}

Id word_pointer(Translator& translator, File file, uint32_t slot, Id first, uint32_t channel) {
  return translator.resources.word(file, slot, word_after(translator.build, first, channel), translator.instruction());
}

Id load_word(Translator& translator, File file, uint32_t slot, Id first, uint32_t channel) {
  Writer& build = translator.build;
  if (file != File::constant) return build.load(word_pointer(translator, file, slot, first, channel));
  const Id index = word_after(build, first, channel);
  const Id vector = translator.resources.constant(slot, build.shift_right(index, build.uint_constant(2)));
  return build.emit(Op::OpVectorExtractDynamic, build.uint_type(), {vector, build.and_(index, build.uint_constant(3))});
}

// As Registers::choose, but an indirect index passes over images that are not of the instruction's target.
Id with_image(Translator& translator, const Operand& resource, const std::function<Id(const Image&)>& use) {
  const Instruction& access = translator.instruction();
  return translator.registers.choose(resource, [&](uint32_t slot) {
    const Target& declared = *translator.program.declared(File::image).at(slot).target;
    if (access.target == nullptr || access.target->is_shaped_like(declared)) {
      return use(translator.resources.storage_image(slot, access));
    }
    if (resource.index.base) return Id::none;
    return translator.build.refuse(Failure::bad_input, "IMAGE[{}] is declared as {}, not {}", slot, declared.name,
                                   access.target->name);
  });
}

Id texel_coordinates(Writer& build, const Image& image, Id address) {
  // In an array of cubes, z counts faces.
  return build.as(Scalar::i32, build.first_channels(address, std::min(image.target->coordinates(), 3U)));
}

spirv::Operands with_sample(Writer& build, const Image& image, Id address, spirv::Operands operands) {
  if (image.target->is_multisampled) operands.add(spv::ImageOperandsMask::Sample).add(build.channel(address, 3));
  return operands;
}

struct Cell {
  Id pointer;
  Scalar scalar;
  Id scope;
  Id relaxed;
};

// `update` gives the old value of the word or texel that the instruction names.
Id update_cell(Translator& translator, Id address, bool takes_floats, const std::function<Id(const Cell&)>& update) {
  Writer& build = translator.build;
  const Operand& resource = translator.instruction().sources[0];
  const Id scope = enumerant(build, resource.file == File::memory ? spv::Scope::Workgroup : spv::Scope::Device);
  const auto update_at = [&](Id pointer, Scalar scalar) {
    const Id old = build.as(Scalar::u32, update({pointer, scalar, scope, build.uint_constant(0)}));
    return build.register_of({old, old, old, old});
  };
  if (resource.file == File::constant) return build.refuse(Failure::bad_input, "CONST cannot be written");
  if (resource.file != File::image) {
    const Id index = word_index(translator, resource, address);
    return translator.registers.choose(resource, [&](uint32_t slot) {
      return update_at(word_pointer(translator, resource.file, slot, index, 0), Scalar::u32);
    });
  }
  return with_image(translator, resource, [&](const Image& image) {
    using enum spv::ImageFormat;
    const spv::ImageFormat format = image.format.format;
    if (format != R32ui && format != R32i && !(format == R32f && takes_floats)) {
      if (resource.index.base) return Id::none;
      return build.refuse(Failure::bad_input, "{} needs an image of R32_UINT or R32_SINT{}",
                          translator.instruction().action->name, takes_floats ? ", or of R32_FLOAT" : "");
    }
    const Id type = build.pointer_type(spv::StorageClass::Image, build.type_for(image.format.texel));
    const Id which = image.target->is_multisampled ? build.channel(address, 3) : build.uint_constant(0);
    const Id at = texel_coordinates(build, image, address);
    return update_at(build.emit(Op::OpImageTexelPointer, type, {image.variable, at, which}), image.format.texel);
  });
}

// For an update that no integer atomic does. `change` works on unsigned words.
Id retry_until_swapped(Writer& build, const Cell& cell, const std::function<Id(Id)>& change) {
  const Id type = build.type_for(cell.scalar);
  const Id first = build.emit(Op::OpAtomicLoad, type, {cell.pointer, cell.scope, cell.relaxed});
  const Id before = build.current_block();
  Id expected = Id::none;
  Id found = Id::none;
  const auto try_swap = [&] {
    build.mark_line();
    const Id wanted = build.as(cell.scalar, change(build.as(Scalar::u32, expected)));
    found = build.emit(Op::OpAtomicCompareExchange, type,
                       {cell.pointer, cell.scope, cell.relaxed, cell.relaxed, wanted, expected});
  };
  build.loop({.phis = [&] { expected = build.phi(type, {{first, before}}); },
              .body = try_swap,
              .step = [&] { build.add_incoming(expected, {found, build.current_block()}); },
              .repeat_if = [&] { return build.not_equal(found, expected); }});
  build.mark_line();
  return found;
}

Id update_by(Translator& translator, Id address, const std::function<Id(Id)>& change) {
  return update_cell(translator, address, false,
                     [&](const Cell& cell) { return retry_until_swapped(translator.build, cell, change); });
}

}  // namespace

Id load(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Operand& resource = translator.instruction().sources[0];
  if (resource.file == File::image) {
    return with_image(translator, resource, [&](const Image& image) {
      if (image.format.format == spv::ImageFormat::Unknown) {
        build.require(spv::Capability::StorageImageReadWithoutFormat);
      }
      const spirv::Operands operands = {build.load(image.variable), texel_coordinates(build, image, a[1])};
      const Id type = build.type_for(image.format.texel, 4);
      return build.as(Scalar::u32, build.emit(Op::OpImageRead, type, with_sample(build, image, a[1], operands)));
    });
  }
  const Id first = word_index(translator, resource, a[1]);
  return translator.registers.choose(resource, [&](uint32_t slot) {
    std::vector<Id> words(4, build.uint_constant(0));
    for (uint32_t channel = 0; channel < words.size(); ++channel) {
      if (!translator.instruction().destinations[0].writes(channel)) continue;
      words[channel] = load_word(translator, resource.file, slot, first, channel);
    }
    return build.register_of(words);
  });
}

Id store(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Operand& resource = translator.instruction().destinations[0];
  if (resource.file == File::image) {
    return with_image(translator, resource, [&](const Image& image) {
      if (image.format.format == spv::ImageFormat::Unknown) {
        build.require(spv::Capability::StorageImageWriteWithoutFormat);
      }
      const spirv::Operands operands = {build.load(image.variable), texel_coordinates(build, image, a[0]),
                                        build.as(image.format.texel, a[1])};
      build.emit(Op::OpImageWrite, with_sample(build, image, a[0], operands));
      return Id::none;
    });
  }
  const Id first = word_index(translator, resource, a[0]);
  const Id words = build.as(Scalar::u32, a[1]);
  return translator.registers.choose(resource, [&](uint32_t slot) {
    for (uint32_t channel = 0; channel < 4; ++channel) {
      if (!resource.writes(channel)) continue;
      const Id pointer = word_pointer(translator, resource.file, slot, first, channel);
      build.store(pointer, build.channel(words, channel));
    }
    return Id::none;
  });
}

Id resource_size(Translator& translator, const Call&) {
  Writer& build = translator.build;
  const Operand& resource = translator.instruction().sources[0];
  if (resource.file != File::image) {
    return translator.registers.choose(resource, [&](uint32_t slot) {
      return build.register_of({translator.resources.bytes_in(resource.file, slot)});
    });
  }
  return with_image(translator, resource, [&](const Image& image) {
    const Id loaded = build.load(image.variable);
    std::vector<Id> parts = build.channels_of(extents_of(build, loaded, *image.target));
    parts.resize(4, build.uint_constant(0));
    parts[3] = image.target->is_multisampled ? build.emit(Op::OpImageQuerySamples, build.uint_type(), {loaded})
                                             : build.uint_constant(1);
    return build.register_of(parts);
  });
}

Emit atomic(spv::Op opcode) {
  return [opcode](Translator& translator, const Call& a) {
    Writer& build = translator.build;
    return update_cell(translator, a[1], opcode == Op::OpAtomicExchange, [&](const Cell& cell) {
      const auto value = [&](size_t index) { return build.as(cell.scalar, build.channel(a[index], 0)); };
      spirv::Operands operands = {cell.pointer, cell.scope, cell.relaxed};
      if (opcode == Op::OpAtomicCompareExchange) operands.add(cell.relaxed).add(value(3));
      operands.add(value(2));
      return build.emit(opcode, build.type_for(cell.scalar), operands);
    });
  };
}

Id atomic_add_float(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id addend = build.channel(a[2], 0);
  return update_cell(translator, a[1], true, [&](const Cell& cell) {
    if (cell.scalar != Scalar::f32) {
      return retry_until_swapped(build, cell, [&](Id old) { return translator.apply("ADD", {old, addend}); });
    }
    return build.emit(Op::OpAtomicFAddEXT, a.type, {cell.pointer, cell.scope, cell.relaxed, addend});
  });
}

Id atomic_increment_wrap(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id bound = build.channel(a[2], 0);
  return update_by(translator, a[1], [&](Id old) {
    const Id next = build.add(old, build.uint_constant(1));
    const Id is_below = build.less(old, bound);
    return build.select(is_below, next, build.uint_constant(0));
  });
}

Id atomic_decrement_wrap(Translator& translator, const Call& a) {
  Writer& build = translator.build;
  const Id bound = build.channel(a[2], 0);
  return update_by(translator, a[1], [&](Id old) {
    // Zero wraps to the greatest word, and so to the bound.
    return build.glsl(GLSLstd450UMin, {build.subtract(old, build.uint_constant(1)), bound});
  });
}

Id barrier(Translator& translator, const Call&) {
  using enum spv::MemorySemanticsMask;
  Writer& build = translator.build;
  const Id scope = enumerant(build, spv::Scope::Workgroup);
  build.emit(Op::OpControlBarrier, {scope, scope, enumerant(build, AcquireRelease | WorkgroupMemory)});
  return Id::none;
}

Id memory_barrier(Translator& translator, const Call&) {
  using enum spv::MemorySemanticsMask;
  enum Bits : uint32_t { buffers = 1, counters = 2, images = 4, shared = 8, within_workgroup = 16 };
  Writer& build = translator.build;
  const Program& program = translator.program;
  uint32_t bits = program.literal(translator.instruction().sources[0]).value_or(buffers | images | shared);
  if (program.stage != Stage::GLCompute) bits &= buffers | counters | images;

  spv::MemorySemanticsMask memory = MaskNone;
  if ((bits & (buffers | counters)) != 0) memory = memory | UniformMemory;
  if ((bits & images) != 0) memory = memory | ImageMemory;
  if ((bits & shared) != 0) memory = memory | WorkgroupMemory;
  if (memory == MaskNone) return Id::none;
  const spv::Scope scope = (bits & within_workgroup) != 0 ? spv::Scope::Workgroup : spv::Scope::Device;
  build.emit(Op::OpMemoryBarrier, {enumerant(build, scope), enumerant(build, memory | AcquireRelease)});
  return Id::none;
}

}  // namespace lanewise::tgsi::actions
