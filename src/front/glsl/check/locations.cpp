// Where inputs and outputs lie: in locations, and in the buffers of transform feedback.
#include <algorithm>

#include "front/glsl/check/link.h"

namespace lanewise::glsl {
namespace {

constexpr uint64_t location_count = 4096;

uint32_t words_in_column(const Type& number) { return number.rows * (bits_of(number.scalar) == 64 ? 2 : 1); }

uint64_t locations_of(const Type& type) {
  if (type.is(Kind::array)) return std::min(type.length * locations_of(*type.element), location_count);
  if (!type.is(Kind::structure)) return uint64_t{type.columns} * (words_in_column(type) > 4 ? 2 : 1);
  uint64_t sum = 0;
  for (size_t index = 0; index < type.part_count() && sum < location_count; ++index)
    sum += locations_of(*type.part(index));
  return sum;
}

// Each vertex has its value in the same locations.
uint64_t locations_of(const Variable& variable) {
  const bool is_per_vertex = variable.is_global && variable.qualifiers.has(flag::per_vertex);
  return locations_of(is_per_vertex && variable.type->is(Kind::array) ? *variable.type->element : *variable.type);
}

Structure& block_of(Unit& unit, const Variable& variable) {
  return *std::ranges::find(unit.structures, variable.type->without_arrays(), &Structure::type);
}

class LocationMap {
 public:
  explicit LocationMap(Context& context) : context_(context) {}

  void claim(const Variable& variable, uint64_t first) {
    const Type& element = *variable.type->without_arrays();
    const uint64_t count = locations_of(variable);
    const uint32_t words = element.is(Kind::numeric) ? std::min(words_in_column(element), 4U) : 4;
    const uint32_t components = ((1U << words) - 1) << variable.qualifiers.get(LayoutId::component).value_or(0);
    if (first + count >= location_count)
      return void(
          context_.report.error(variable.place, "this needs more locations than the limit of {}", location_count));
    for (uint64_t location = first; location < first + count; ++location) {
      Slot& slot = slots_[{location, variable.qualifiers.get(LayoutId::index).value_or(0)}];
      // The second location of a dvec3 has room for more.
      const uint32_t own =
          element.is(Kind::numeric) && words_in_column(element) == 6 && (location - first) % 2 == 1 ? 3 : components;
      const std::string_view fault = (slot.components & own) != 0 ? "is taken"
                                     : slot.owner != nullptr && !may_share(*slot.owner, variable)
                                         ? "is shared with another type or interpolation"
                                         : "";
      if (!fault.empty())
        return void(context_.report.error(variable.place, "location {} {}", location, fault)
                        .note(slot.owner->place, "the other is here"));
      slot = {&variable, slot.components | own};
    }
  }

  uint64_t find_room(uint64_t count) {
    for (uint64_t location = next_; location < next_ + count && location < location_count; ++location) {
      if (slots_.contains({location, 0})) next_ = location + 1;
    }
    return std::exchange(next_, next_ + count);
  }

 private:
  struct Slot {
    const Variable* owner = nullptr;
    uint32_t components = 0;
  };

  static bool may_share(const Variable& a, const Variable& b) {
    const Scalar x = a.type->without_arrays()->scalar;
    const Scalar y = b.type->without_arrays()->scalar;
    const Flags differing =
        (a.qualifiers.flags ^ b.qualifiers.flags) & (flag::interpolation | flag::auxiliary) & ~flag::smooth;
    return is_float(x) == is_float(y) && bits_of(x) == bits_of(y) && differing == 0;
  }

  Context& context_;
  std::map<std::pair<uint64_t, uint32_t>, Slot> slots_;  // by location and index
  uint64_t next_ = 0;
};

// Gives each member a location if any has one, and says whether it did.
bool locate_members(Context& context, Variable& variable, LocationMap& map) {
  if (!variable.is_block()) return false;
  std::vector<Variable>& members = block_of(context.unit, variable).members;
  if (std::ranges::none_of(
          members, [](const Variable& member) { return member.qualifiers.get(LayoutId::location).has_value(); }))
    return false;
  uint64_t next = variable.qualifiers.get(LayoutId::location).value_or(0);
  std::erase_if(variable.qualifiers.layout, [](const LayoutItem& item) { return item.id == LayoutId::location; });
  for (Variable& member : members) {
    next = member.qualifiers.get(LayoutId::location).value_or(next);
    member.qualifiers.set(LayoutId::location, next);
    map.claim(member, next);
    next += locations_of(*member.type);
  }
  return true;
}

class FeedbackBuffers {
 public:
  explicit FeedbackBuffers(Context& context) : context_(context) {}

  void add(Variable& variable) {
    Qualifiers& qualifiers = variable.qualifiers;
    const uint32_t buffer = qualifiers.get(LayoutId::xfb_buffer).value_or(0);
    if (const LayoutItem* stride = qualifiers.item(LayoutId::xfb_stride))
      context_.feedback_strides.emplace(buffer, *stride);
    std::optional<uint32_t> next = qualifiers.get(LayoutId::xfb_offset);
    bool is_captured = next.has_value();
    if (variable.is_block()) {
      std::erase_if(qualifiers.layout, [](const LayoutItem& item) { return item.id == LayoutId::xfb_offset; });
      for (Variable& member : block_of(context_.unit, variable).members) {
        if (member.qualifiers.get(LayoutId::xfb_buffer).value_or(buffer) != buffer)
          context_.report.error(member.place, "a member is in its block's xfb_buffer");
        if (const LayoutItem* stride = member.qualifiers.item(LayoutId::xfb_stride))
          context_.feedback_strides.emplace(buffer, *stride);
        const uint32_t alignment = alignment_of(member);
        if (next && !member.qualifiers.get(LayoutId::xfb_offset))
          member.qualifiers.set(LayoutId::xfb_offset, (*next + alignment - 1) / alignment * alignment);
        if (!member.qualifiers.get(LayoutId::xfb_offset)) continue;
        const uint32_t end = claim(member, buffer);
        if (next) next = end;
        is_captured = true;
      }
    } else if (is_captured) {
      claim(variable, buffer);
    }
    if (is_captured) captured_.emplace_back(&variable, buffer);
  }

  void finish() {
    for (const auto& [buffer, stride] : context_.feedback_strides) {
      const auto [known, is_new] = strides_.emplace(buffer, stride.value);
      if (known->second != stride.value || stride.value < end_of(buffer)) {
        context_.report.error(stride.place, "the stride differs from the buffer's other, or is less than its {} bytes",
                              end_of(buffer));
      }
    }
    for (const auto& [variable, buffer] : captured_) {
      variable->qualifiers.set(LayoutId::xfb_buffer, buffer);
      variable->qualifiers.set(LayoutId::xfb_stride, strides_.emplace(buffer, end_of(buffer)).first->second);
      variable->is_captured = true;
    }
    if (!captured_.empty()) context_.unit.modes.push_back(spv::ExecutionMode::Xfb);
  }

 private:
  static uint32_t alignment_of(const Variable& variable) {
    const Contents words = holds(Scalar::f32) | holds(Scalar::i32) | holds(Scalar::u32);
    return variable.type->has(holds_64_bits) ? 8 : variable.type->has(words) ? 4 : 2;
  }
  uint32_t end_of(uint32_t buffer) { return ends_[buffer].empty() ? 0 : ends_[buffer].rbegin()->second; }

  uint32_t claim(const Variable& variable, uint32_t buffer) {
    const uint32_t offset = *variable.qualifiers.get(LayoutId::xfb_offset);
    const auto end = static_cast<uint32_t>(
        offset + std::min<uint64_t>(context_.layout.extent_of(*variable.type, {Packing::scalar}).size, INT32_MAX));
    const bool overlaps = std::ranges::any_of(
        ends_[buffer], [&](const auto& other) { return other.first < end && offset < other.second; });
    if (variable.type->has(holds_unsized_array)) {
      context_.report.error(variable.place, "an array that is captured needs a length");
    } else if (overlaps || offset % alignment_of(variable) != 0) {
      context_.report.error(variable.place, "the xfb_offset {} is taken, or is not a multiple of {}", offset,
                            alignment_of(variable));
    }
    return ends_[buffer][offset] = end;
  }

  Context& context_;
  std::map<uint32_t, std::map<uint32_t, uint32_t>> ends_;  // by buffer and offset
  std::map<uint32_t, uint32_t> strides_;
  std::vector<std::pair<Variable*, uint32_t>> captured_;
};

}  // namespace

void assign_locations(Context& context) {
  for (const Storage storage : {Storage::in, Storage::out}) {
    LocationMap map(context);
    std::vector<Variable*> waiting;
    for (Variable* global : context.unit.globals) {
      const Qualifiers& qualifiers = global->qualifiers;
      if (qualifiers.storage != storage || global->built_in || locate_members(context, *global, map)) continue;
      if (const std::optional<uint32_t> location = qualifiers.get(LayoutId::location)) {
        map.claim(*global, *location);
      } else if (qualifiers.decorations.empty()) {
        waiting.push_back(global);
      }
    }
    for (Variable* variable : waiting) {
      variable->qualifiers.set(LayoutId::location, map.find_room(locations_of(*variable)));
      map.claim(*variable, *variable->qualifiers.get(LayoutId::location));
    }
  }
}

void assign_feedback_offsets(Context& context) {
  FeedbackBuffers buffers(context);
  for (Variable* global : context.unit.globals) {
    if (global->qualifiers.storage == Storage::out) buffers.add(*global);
  }
  buffers.finish();
}

}  // namespace lanewise::glsl
