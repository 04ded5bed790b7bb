#include "check/races/races.h"

#include <algorithm>

#include <fmt/format.h>

#include "check/access_path.h"
#include "check/races/quick_check.h"

namespace lanewise::check {
namespace {

constexpr bool writes(AccessKind kind) { return (static_cast<uint32_t>(kind) & 2) != 0; }
constexpr bool is_plain(AccessKind kind) { return (static_cast<uint32_t>(kind) & 1) != 0; }
// Whether all that conflicts with `other` conflicts with `kind` too.
constexpr bool stands_for(AccessKind kind, AccessKind other) {
  return (static_cast<uint32_t>(other) & ~static_cast<uint32_t>(kind)) == 0;
}

std::optional<uint32_t> own_set_of(const StageLanes* stage) {
  return stage != nullptr ? std::optional(stage->own_set) : std::nullopt;
}

}  // namespace

Races::Races(Reporter& reporter, const MemoryFacts& facts, Sites& sites, const reference::AddressSpace& memory)
    : reporter_(reporter),
      program_(*reporter.symbols.program),
      facts_(facts),
      sites_(sites),
      memory_(program_, facts, memory, own_set_of(reporter.stage())),
      lane_bits_(std::countr_zero(program_.subgroup_size)),
      last_accesses_(program_.subgroup_count()) {
  for (size_t channel = 0; channel < channel_count; ++channel) {
    if (memory_.has(static_cast<Channel>(channel)))
      orderings_[channel].emplace(program_, facts.has_atomic_synchronization);
  }
}

template <typename Use>
void Races::for_each_ordering(const Use& use) {
  for (size_t channel = 0; channel < channel_count; ++channel) {
    if (orderings_[channel]) use(static_cast<Channel>(channel), *orderings_[channel]);
  }
}

void Races::start_workgroup(const reference::Workgroup& group) {
  if (!is_watching()) return;
  group_start_ = advance();
  past_.add(group_start_, program_, reporter_.stage(), group.id);
  for_each_ordering([&](Channel, Ordering& each) { each.start_workgroup(group_start_); });
}

void Races::synchronize(const Event& event) {
  if (!is_watching()) return;
  const OperationFacts& facts = facts_.operations[program_.index_of(event.operation)];
  const uint32_t subgroup = event.group.current;
  const Tick tick = advance();
  for_each_ordering([&](Channel channel, Ordering& each) {
    const bool is_named = facts.semantics.names(channel);
    if (is_named && facts.semantics.acquires) each.acquire(subgroup, event.active, facts.scope);
    if (is_named && facts.semantics.releases)
      each.release(subgroup, event.active, facts.scope, tick, !facts.execution || facts.scope > *facts.execution);
    if (channel == Channel::execution && facts.execution)
      each.release(subgroup, event.active, *facts.execution, tick, false);
    if (facts.execution == Reach::subgroup) each.pass_subgroup_barrier(subgroup, event.active);
  });
}

void Races::leave_barrier() {
  const Tick tick = advance();
  for_each_ordering([&](Channel, Ordering& each) { each.pass_workgroup_barrier(last_accesses_, tick); });
}

// The pointer's region must have a shadow.
void Races::aim(Visit& visit, Cell pointer) const {
  visit.start = reference::pointer_offset(pointer);
  if (std::exchange(visit.region, reference::region_number(pointer)) == reference::region_number(pointer)) return;
  visit.shadow = memory_.view(visit.region).shadow;
  const bool is_image = visit.event.memory.region(visit.region).image != nullptr;
  visit.channel = visit.shadow->is_workgroup_memory ? Channel::shared : is_image ? Channel::image : Channel::buffer;
}

void Races::access(const Event& event, Mask inside) {
  const reference::Operation& operation = event.operation;
  const OperationFacts& facts = facts_.operations[program_.index_of(operation)];
  if (!is_watching() || inside == 0) return;
  const Cell* pointers = event.row(operation.operands[0]);
  const bool is_physical = operation.transfer->is_physical;
  const uint32_t first_region = reference::region_number(pointers[*Lanes(inside)]);
  Cell differences = 0;
  reference::for_each_lane(
      inside, [&](size_t lane) { differences |= pointers[lane] ^ reference::make_pointer(first_region, 0); });
  const bool is_one_region = !is_physical && reference::region_number(differences) == 0;
  if (is_one_region && memory_.view(first_region).shadow == nullptr) return;

  const Mask lanes = reporter_.without_helpers(event, inside);
  const AccessKind kind = operation.role == Role::loads ? AccessKind::read : AccessKind::write;
  Visit visit = {
      .event = event, .facts = facts, .record = {kind, 0, sites_.of(event), now_}, .size = operation.transfer->size};
  if (is_one_region && !facts.is_atomic) {
    aim(visit, pointers[*Lanes(inside)]);
    access_together(visit, lanes);
  } else {
    for (const uint32_t lane : Lanes(lanes)) {
      const Cell pointer = event.pointer(lane);
      if (memory_.view(reference::region_number(pointer)).shadow == nullptr) continue;
      aim(visit, pointer);
      visit.record = visit.record.with_invocation(event.local_index(lane));
      facts.is_atomic ? access_atomically(visit, lane) : access_elements(visit);
    }
  }
  last_accesses_[event.group.current] = now_;
}

void Races::access_together(Visit visit, Mask lanes) {
  const Event& event = visit.event;
  const Cell* pointers = event.row(event.operation.operands[0]);
  const Shadow& shadow = *visit.shadow;
  const bool is_read = visit.record.kind() == AccessKind::read;
  const Ordering::Horizon of_writes = ordering(visit.channel).horizon(event.group.current);
  const Ordering::Horizon of_reads = ordering(Channel::execution).horizon(event.group.current);
  const QuickCheck quick = {.oldest = visit.channel == Channel::shared ? group_start_ : 1,
                            .group_start = group_start_,
                            .writes_settled = facts_.has_private_accesses ? 0 : of_writes.all_before,
                            .reads_settled = of_reads.all_before,
                            .reads_unordered = of_reads.none_from,
                            .step = shadow.plane_size,
                            .lane_bits = lane_bits_};
  const Record record = visit.record;
  const uint32_t first_invocation = event.subgroup.first_invocation;
  const uint32_t unit_bits = shadow.unit_bits;
  for (const spirv::Element& element : event.operation.transfer->elements) {
    if (visit.facts.ignores(element.index)) continue;
    for (uint32_t inner = 0; inner < element.type.bits / 8U; inner += 1U << unit_bits) {
      Record* const records = shadow.records_at(memory_.view(visit.region).offset + element.offset + inner);
      Mask rest = 0;
      reference::for_each_lane(lanes, [&](size_t lane) {
        Record* first = records + (reference::pointer_offset(pointers[lane]) >> unit_bits);
        const Record now = record.with_invocation(first_invocation + lane);
        if (!(is_read ? quick.read(first, now) : quick.write(first, now))) rest |= reference::lane_bit(lane);
      });
      for (const uint32_t lane : Lanes(rest)) {
        visit.start = reference::pointer_offset(pointers[lane]);
        visit.record = record.with_invocation(first_invocation + lane);
        check_unit(visit, visit.start + element.offset + inner);
      }
    }
  }
}

void Races::access_elements(const Visit& visit) {
  const uint32_t unit = 1U << visit.shadow->unit_bits;
  for (const spirv::Element& element : visit.event.operation.transfer->elements) {
    if (visit.facts.ignores(element.index)) continue;
    for (uint32_t inner = 0; inner < element.type.bits / 8U; inner += unit)
      check_unit(visit, visit.start + element.offset + inner);
  }
}

void Races::access_atomically(Visit& visit, uint32_t lane) {
  const Event& event = visit.event;
  const reference::Operation& operation = event.operation;
  const bool has_failed = operation.role == Role::updates && operation.operands[2].count != 0 &&
                          event.row(operation.result)[lane] != event.row(operation.operands[2])[lane];
  const bool is_write = operation.role != Role::loads && !has_failed;
  visit.record = {is_write ? AccessKind::atomic_write : AccessKind::atomic_read, event.local_index(lane),
                  visit.record.site(), now_};
  if (!facts_.has_atomic_synchronization) return access_elements(visit);

  const Semantics& semantics = has_failed ? visit.facts.if_unequal : visit.facts.semantics;
  const Ordering::Atomic atomic = {
      visit.shadow->start + memory_.view(visit.region).offset + visit.start, event.local_index(lane),
      visit.channel == Channel::shared ? std::min(visit.facts.scope, Reach::workgroup) : visit.facts.scope};
  const auto is_named = [&](Channel channel) { return semantics.names(channel) || channel == visit.channel; };
  if (operation.role != Role::stores) {
    for_each_ordering([&](Channel channel, Ordering& each) {
      each.read_atomically(atomic, semantics.acquires && is_named(channel));
    });
  }
  access_elements(visit);
  if (!is_write) return;
  const Tick tick = semantics.releases ? advance() : 0;
  for_each_ordering([&](Channel channel, Ordering& each) {
    each.write_atomically(atomic, semantics.releases && is_named(channel) ? std::optional(tick) : std::nullopt,
                          operation.role == Role::updates);
  });
}

void Races::access_texel(const Event& event, const reference::TexelAccess& access) {
  const spv::Op opcode = event.instruction().opcode();
  if (!is_watching() || memory_.view(access.region).shadow == nullptr || access.level != 0 ||
      opcode == spv::Op::OpImageTexelPointer)
    return;
  const Buffer level = event.memory.region(access.region).bytes;
  const uint64_t start = access.bytes.data() - level.data();
  if (start >= level.size() || reporter_.without_helpers(event, reference::lane_bit(access.lane)) == 0) return;
  const AccessKind kind = opcode == spv::Op::OpImageWrite ? AccessKind::write : AccessKind::read;
  Visit visit = {.event = event,
                 .facts = facts_.operations[program_.index_of(event.operation)],
                 .record = {kind, event.local_index(access.lane), sites_.of(event), now_},
                 .size = access.bytes.size()};
  last_accesses_[event.group.current] = now_;
  aim(visit, reference::make_pointer(access.region, start));
  for (uint64_t inner = 0; inner < visit.size; inner += uint64_t{1} << visit.shadow->unit_bits)
    check_unit(visit, start + inner);
}

inline void Races::check_unit(const Visit& visit, uint64_t offset) {
  Record* first = visit.shadow->records_at(memory_.view(visit.region).offset + offset);
  const Record earlier = *first;
  const Record now = visit.record;
  const bool is_empty = earlier.tick() < (visit.channel == Channel::shared ? group_start_ : 1);
  const bool is_own = !earlier.has_next() && earlier.tick() >= group_start_ && earlier.invocation() == now.invocation();
  if (is_empty || (is_own && stands_for(now.kind(), earlier.kind()))) {
    *first = now;
  } else if (!is_own || earlier.tick() != now.tick() || !stands_for(earlier.kind(), now.kind())) {
    compare_records(visit, offset, first);
  }
}

Reach Races::distance(Record earlier, Record later) const {
  if (earlier.tick() < group_start_) return Reach::device;
  if (earlier.invocation() == later.invocation()) return Reach::invocation;
  return (earlier.invocation() ^ later.invocation()) >> lane_bits_ != 0 ? Reach::workgroup : Reach::subgroup;
}

inline bool Races::is_ordered(const Visit& visit, Record earlier) {
  const uint32_t invocation = visit.record.invocation();
  if (earlier.invocation() == invocation && earlier.tick() >= group_start_) return true;
  // Two atomics do not race, so their order says only which record to keep.
  const bool is_thorough = is_plain(earlier.kind()) || is_plain(visit.record.kind()) || facts_.has_narrow_atomics;
  return ordering(writes(earlier.kind()) ? visit.channel : Channel::execution)
      .precedes(earlier.invocation(), earlier.tick(), invocation, is_thorough);
}

// One of the two writes.
inline std::optional<Race::Cause> Races::cause_of_race(const Visit& visit, Record earlier, bool is_in_order) {
  const Reach apart = distance(earlier, visit.record);
  const auto theirs = [&] {
    return earlier.site() != Sites::unknown ? &facts_.operations[sites_[earlier.site()].operation] : &visit.facts;
  };
  if (is_in_order) {
    const bool is_seen = !writes(earlier.kind()) || std::min(visit.facts.coherence, theirs()->coherence) >= apart;
    return is_seen ? std::nullopt : std::optional(Race::Cause::not_coherent);
  }
  if (!is_plain(earlier.kind()) && !is_plain(visit.record.kind())) {
    const bool is_mutual = !facts_.has_narrow_atomics || std::min(visit.facts.scope, theirs()->scope) >= apart;
    return is_mutual ? std::nullopt : std::optional(Race::Cause::narrow_scope);
  }
  const bool has_some_order =
      ordering(Channel::execution).precedes(earlier.invocation(), earlier.tick(), visit.record.invocation());
  return has_some_order ? Race::Cause::other_class : Race::Cause::unordered;
}

void Races::compare_records(const Visit& visit, uint64_t offset, Record* first) {
  const Record now = visit.record;
  const uint64_t step = visit.shadow->plane_size;
  std::array<Record, Shadow::planes + 1> kept;
  std::array<size_t, Shadow::planes> peers = {};  // those of its own kind that it cannot stand for
  size_t count = 0;
  size_t peer_count = 0;
  for (const Record* at = first;; at += step) {
    const Record earlier = *at;
    const bool may_replace = stands_for(now.kind(), earlier.kind());
    const bool may_race = writes(now.kind()) || writes(earlier.kind());
    const bool is_in_order = (may_replace || may_race) && is_ordered(visit, earlier);
    if (may_race) {
      if (const std::optional<Race::Cause> cause = cause_of_race(visit, earlier, is_in_order))
        report(visit, offset, earlier, *cause);
    }
    if (!(may_replace && is_in_order) && now.kind() != AccessKind::write) {
      if (earlier.kind() == now.kind()) peers[peer_count++] = count;
      kept[count++] = earlier;
    }
    if (!earlier.has_next()) break;
  }

  if (peer_count < 2) {
    kept[count++] = now;
  } else if (Record& second = kept[peers[1]];
             second.tick() < group_start_ || distance(kept[peers[0]], now) > distance(kept[peers[0]], second)) {
    second = now;
  }
  // There are four kinds, so of five records two are alike.
  for (size_t index = 0; count > Shadow::planes; ++index) {
    if (std::ranges::count(kept, kept[index].kind(), &Record::kind) > 1) kept[index] = kept[--count];
  }
  for (size_t index = 0; index < count; ++index) first[index * step] = kept[index].with_next(index + 1 < count);
}

void Races::report(const Visit& visit, uint64_t offset, Record earlier, Race::Cause cause) {
  const Event& event = visit.event;
  const uint32_t own_lane = visit.record.invocation() - event.subgroup.first_invocation;
  const auto other = [&] {
    return past_.invocation(program_, reporter_.stage(), earlier.tick(), earlier.invocation());
  };
  // A vertex may be shaded once for each primitive that has it.
  const bool is_vertex =
      reporter_.stage() != nullptr && reporter_.stage()->written.entry.stage == spv::ExecutionModel::Vertex;
  if (is_vertex && other().id == reporter_.invocation(event, own_lane).id) return;

  const Sites::Entry* site = earlier.site() != Sites::unknown ? &sites_[earlier.site()] : nullptr;
  reporter_.report(event, reference::lane_bit(own_lane), Kind::data_race,
                   site != nullptr ? site->operation : UINT32_MAX, [&](uint32_t lane) {
                     const Sites::Entry own = {program_.index_of(event.operation), event.subgroup.call_stack()};
                     return describe(reporter_, {name_of_unit(visit, offset, lane),
                                                 visit.channel,
                                                 distance(earlier, visit.record),
                                                 cause,
                                                 {{{visit.record.kind(), &own, reporter_.invocation(event, lane)},
                                                   {earlier.kind(), site, other()}}}});
                   });
}

std::string Races::name_of_unit(const Visit& visit, uint64_t offset, uint32_t lane) const {
  const reference::Region& region = visit.event.memory.region(visit.region);
  if (region.variable == spirv::Id::none)
    return access_path(reporter_, visit.event, lane, pointer_of(visit.event.operation)).text;
  if (region.image == nullptr) {
    // A vector is named as a whole, and anything larger by the part that the two accesses share.
    const bool is_small = visit.event.operation.transfer->elements.size() <= 4;
    return reporter_.symbols.part_name(region, is_small ? visit.start : offset, is_small ? visit.size : 1);
  }
  const ImageLevel& level = region.image->levels[0];
  const uint64_t z = level.depth > 1 ? offset / level.slice_pitch : 0;
  const uint64_t y = level.height > 1 ? (offset - z * level.slice_pitch) / level.row_pitch : 0;
  const std::array at = {(offset - z * level.slice_pitch - y * level.row_pitch) / region.image->format.bytes, y, z};
  return fmt::format("{}({})", reporter_.symbols.part_name(region, 0, 0),
                     fmt::join(std::span(at).first(level.depth > 1    ? 3
                                                   : level.height > 1 ? 2
                                                                      : 1),
                               ", "));
}

}  // namespace lanewise::check
