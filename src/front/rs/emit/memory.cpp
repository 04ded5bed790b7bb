#include "front/rs/emit/memory.h"

#include <bit>
#include <numeric>

#include "spirv/scalar_text.h"

namespace lanewise::rs {
namespace {

using spirv::ScalarKind;
using spirv::ScalarType;

constexpr uint32_t most_unrolled_copies = 64;

ScalarType bits_type(uint32_t bytes) { return {ScalarKind::unsigned_integer, static_cast<uint8_t>(8 * bytes)}; }
// Three components take the room of four.
uint32_t stored_count(uint32_t count) { return std::bit_ceil(count); }
uint32_t widest_access(const Pointer& at) {
  return std::min(at.offset.alignment(), at.root->kind == Root::Kind::buffer ? 8U : 4U);
}

uint64_t bits_in(const Root& table, uint32_t offset, ScalarType scalar) {
  std::array<std::byte, 8> bytes = {};
  for (uint64_t index = 0; index < bytes.size() && offset + index < table.image.size(); ++index)
    bytes[index] = table.image[offset + index];
  return load_scalar(scalar, bytes.data());
}

}  // namespace

uint32_t Offset::alignment() const { return 1U << std::countr_zero(constant | (is_known() ? 0 : scale) | 256); }

Root* Memory::buffer(uint32_t binding) {
  Root*& root = buffers_[binding];
  if (root == nullptr) root = &roots_.emplace_back(Root{.binding = binding});
  return root;
}

Root* Memory::local(uint32_t size) { return &roots_.emplace_back(Root{.kind = Root::Kind::local, .size = size}); }

Root* Memory::table(uint32_t size, std::vector<std::byte> image) {
  return &roots_.emplace_back(Root{.kind = Root::Kind::table, .size = size, .image = std::move(image)});
}

void Memory::zero_partial_words() {
  for (const Root& root : roots_) {
    if (root.kind != Root::Kind::local || !root.has_partial_words || root.variable == Id::none) continue;
    spirv::Instruction& variable = build_.module().at(root.variable);
    const Id zeros = build_.null_constant(build_.module().at(variable.type()).id_operand(1));
    build_.replace(variable, spv::Op::OpVariable, {spv::StorageClass::Function, zeros});
  }
}

void Memory::finish() {
  for (const auto& [key, variable] : views_) {
    if (!written_.contains(key.first)) build_.decorate(variable, spv::Decoration::NonWritable);
  }
}

Pointer Memory::advance(Pointer pointer, Id count, uint32_t stride) {
  if (const std::optional<uint64_t> known = build_.module().scalar_constant_bits(count))
    return pointer.plus(*known * stride);
  Offset& offset = pointer.offset;
  if (offset.is_known() || stride == 0) {
    if (stride != 0) offset = {offset.constant, count, stride};
    return pointer;
  }
  const uint32_t scale = std::gcd(offset.scale, stride);
  const auto times = [&](Id value, uint32_t factor) {
    return factor == 1 ? value : build_.multiply(value, build_.uint_constant(factor));
  };
  const Id start = times(offset.index, offset.scale / scale);
  offset = {offset.constant, build_.add(start, times(count, stride / scale)), scale};
  return pointer;
}

// The shift keeps the sign, because a pointer may stray before its root and come back.
Id Memory::in_units(const Offset& offset, uint32_t unit) {
  const int shift = std::countr_zero(unit);
  const uint32_t constant = static_cast<int32_t>(offset.constant) >> shift;
  if (offset.is_known()) return build_.uint_constant(constant);
  if (offset.alignment() < unit) {
    return build_.emit(spv::Op::OpShiftRightArithmetic, build_.uint_type(),
                       {in_units(offset, 1), build_.uint_constant(shift)});
  }
  const Id scaled =
      offset.scale == unit ? offset.index : build_.multiply(offset.index, build_.uint_constant(offset.scale / unit));
  return constant == 0 ? scaled : build_.add(scaled, build_.uint_constant(constant));
}

Id Memory::type_of(ScalarType scalar, uint32_t count) {
  const Id component = scalar.kind == ScalarKind::floating_point   ? build_.float_type(scalar.bits)
                       : scalar.kind == ScalarKind::signed_integer ? build_.int_type(scalar.bits)
                                                                   : build_.uint_type(scalar.bits);
  return count == 1 ? component : build_.vector_type(component, count);
}

Id Memory::constant(ScalarType scalar, std::span<const uint64_t> bits) {
  std::vector<Id> parts;
  for (const uint64_t each : bits) parts.push_back(build_.constant_with_bits(type_of(scalar), each));
  return parts.size() == 1 ? parts[0] : build_.composite_constant(type_of(scalar, parts.size()), parts);
}

Id Memory::reinterpret(Id type, Id value) {
  return build_.type_of(value) == type ? value : build_.emit(spv::Op::OpBitcast, type, {value});
}

Id Memory::element(const Pointer& at, ScalarType scalar, uint32_t count, bool is_written) {
  const uint32_t binding = at.root->binding;
  const uint32_t stride = count * scalar.bits / 8;
  Id& view = views_[{binding, type_of(scalar, count)}];
  if (view == Id::none) {
    view = build_.storage_buffer(0, binding, {{"cells", build_.runtime_array_type(type_of(scalar, count), stride)}});
    build_.decorate(view, spv::Decoration::Aliased);
    build_.name(view, names_[binding]);
    if (scalar.bits < 32)
      build_.require(scalar.bits == 8 ? spv::Capability::StorageBuffer8BitAccess
                                      : spv::Capability::StorageBuffer16BitAccess);
  }
  if (is_written) written_.insert(binding);
  return build_.access_chain(view, {build_.uint_constant(0), in_units(at.offset, stride)});
}

Id Memory::variable_of(Root& root) {
  if (root.variable == Id::none) {
    const uint32_t count = std::max((root.size + 3) / 4, 1U);
    const Id type = build_.array_type(build_.uint_type(), build_.uint_constant(count));
    std::vector<Id> words;
    for (uint32_t index = 0; root.kind == Root::Kind::table && index < count; ++index)
      words.push_back(build_.uint_constant(bits_in(root, 4 * index, word_type)));
    root.variable = words.empty() ? build_.local_variable(function_, type)
                                  : build_.global_variable(spv::StorageClass::Private, type,
                                                           build_.composite_constant(type, words));
  }
  return root.variable;
}

Id Memory::word(const Pointer& at) {
  const Id variable = variable_of(*at.root);
  return build_.access_chain(variable, {in_units(at.offset, 4)});
}

Id Memory::load_bits(const Pointer& at, uint32_t bytes) {
  const Id type = type_of(bits_type(bytes));
  if (bytes > widest_access(at)) {
    const Id low = load_bits(at, bytes / 2);
    return reinterpret(
        type, build_.construct(type_of(bits_type(bytes / 2), 2), {low, load_bits(at.plus(bytes / 2), bytes / 2)}));
  }
  if (at.root->kind == Root::Kind::buffer) return build_.load(element(at, bits_type(bytes), 1, false));
  const Id whole = build_.load(word(at));
  if (bytes == 4) return whole;
  const Id shift =
      build_.shift_left(build_.and_(in_units(at.offset, 1), build_.uint_constant(3)), build_.uint_constant(3));
  return build_.convert(type, build_.shift_right(whole, shift));
}

void Memory::store_bits(const Pointer& at, uint32_t bytes, Id bits) {
  if (bytes > widest_access(at)) {
    const Id halves = reinterpret(type_of(bits_type(bytes / 2), 2), bits);
    for (const uint32_t half : {0, 1}) store_bits(at.plus(half * bytes / 2), bytes / 2, build_.extract(halves, {half}));
    return;
  }
  if (at.root->kind == Root::Kind::buffer) return build_.store(element(at, bits_type(bytes), 1, true), bits);
  const Id whole = word(at);
  if (bytes < 4) {
    at.root->has_partial_words = true;
    const Id shift =
        build_.shift_left(build_.and_(in_units(at.offset, 1), build_.uint_constant(3)), build_.uint_constant(3));
    const Id others = build_.not_(build_.shift_left(build_.uint_constant((1U << 8 * bytes) - 1), shift));
    const Id kept = build_.and_(build_.load(whole), others);
    bits = build_.or_(kept, build_.shift_left(build_.convert(build_.uint_type(), bits), shift));
  }
  build_.store(whole, bits);
}

Id Memory::load(const Pointer& at, ScalarType scalar, uint32_t count) {
  const uint32_t bytes = scalar.bits / 8;
  const uint32_t stored = stored_count(count);
  if (at.root->kind == Root::Kind::table && at.offset.is_known()) {
    std::vector<uint64_t> bits;
    for (uint32_t lane = 0; lane < count; ++lane)
      bits.push_back(bits_in(*at.root, at.offset.constant + lane * bytes, scalar));
    return constant(scalar, bits);
  }
  const bool is_whole = at.offset.alignment() >= stored * bytes;
  // A pixel as one word needs no 8-bit storage, and is one vector load.
  const bool is_word = is_whole && stored * bytes == 4;
  if (is_word || (is_whole && at.root->kind == Root::Kind::buffer)) {
    const Id all = is_word ? reinterpret(type_of(scalar, stored), load_bits(at, 4))
                           : build_.load(element(at, scalar, stored, false));
    return count == stored ? all : build_.emit(spv::Op::OpVectorShuffle, type_of(scalar, count), {all, all, 0, 1, 2});
  }
  std::vector<Id> parts;
  for (uint32_t lane = 0; lane < count; ++lane)
    parts.push_back(reinterpret(type_of(scalar), load_bits(at.plus(lane * bytes), bytes)));
  return count == 1 ? parts[0] : build_.construct(type_of(scalar, count), parts);
}

void Memory::store(const Pointer& at, ScalarType scalar, uint32_t count, Id value) {
  const uint32_t bytes = scalar.bits / 8;
  const uint32_t stored = stored_count(count);
  const bool is_whole = at.offset.alignment() >= stored * bytes;
  const bool is_word = is_whole && stored * bytes == 4;
  if (is_word || (is_whole && at.root->kind == Root::Kind::buffer)) {
    if (count != stored)
      value = build_.construct(type_of(scalar, stored), {value, build_.constant(type_of(scalar), 0)});
    return is_word ? store_bits(at, 4, reinterpret(build_.uint_type(), value))
                   : build_.store(element(at, scalar, stored, true), value);
  }
  for (uint32_t lane = 0; lane < count; ++lane) {
    store_bits(at.plus(lane * bytes), bytes,
               reinterpret(type_of(bits_type(bytes)), count == 1 ? value : build_.extract(value, {lane})));
  }
}

void Memory::copy(const Pointer& to, const std::optional<Pointer>& from, uint32_t size) {
  const uint32_t unit =
      std::min({4U, to.offset.alignment(), from ? from->offset.alignment() : 4, Offset{size}.alignment()});
  const auto move = [&](Id index) {
    const Id bits =
        from ? load(advance(*from, index, unit), bits_type(unit)) : build_.constant(type_of(bits_type(unit)), 0);
    store_bits(advance(to, index, unit), unit, bits);
  };
  if (size / unit > most_unrolled_copies)
    return build_.for_range(build_.uint_constant(0), build_.uint_constant(size / unit), move);
  for (uint32_t index = 0; index < size / unit; ++index) move(build_.uint_constant(index));
}

}  // namespace lanewise::rs
