#include "debug/watches.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"

namespace lanewise::debug {
namespace {

constexpr uint64_t most_scalars_of_a_change = 32;

struct Write {
  std::span<const std::byte> bytes;
  uint32_t invocation = 0;
};

// What a step has written outside its lanes' own variables. No operation changes its own operands.
std::vector<Write> writes_of(const Scene& scene, const Watches::Step& step) {
  const reference::Program& program = *scene.names.symbols.program;
  const reference::Workgroup& group = scene.timeline.group();
  std::vector<Write> writes;
  for (uint32_t index = step.operation; index == step.operation || program.operations[index].continues_instruction;
       ++index) {
    const reference::Operation& operation = program.operations[index];
    if (operation.role != reference::Role::stores && operation.role != reference::Role::updates) continue;
    const reference::Event event = {
        program, scene.timeline.memory(), group, group.subgroups[step.subgroup], operation, step.active};
    for (const uint32_t lane : reference::Lanes(operation.transfer->is_own ? 0 : step.active)) {
      if (const std::byte* start = event.memory.find(event.pointer(lane), operation.transfer->size))
        writes.push_back({{start, operation.transfer->size}, event.local_index(lane)});
    }
  }
  return writes;
}

// The offsets in `whole` at which the part begins and ends.
std::pair<size_t, size_t> overlap(std::span<const std::byte> whole, std::span<const std::byte> part) {
  const int64_t start = reinterpret_cast<intptr_t>(part.data()) - reinterpret_cast<intptr_t>(whole.data());
  return {std::clamp<int64_t>(start, 0, std::ssize(whole)),
          std::clamp<int64_t>(start + std::ssize(part), 0, std::ssize(whole))};
}

// Of a whole array, only the element that changed is of interest.
std::string change_text(Variable before, Variable after, uint64_t changed) {
  while (before.layout->is_array()) {
    const uint64_t index = (changed - before.offset) / before.layout->stride;
    before = before.part(index);
    after = after.part(index);
  }
  return fmt::format("{} changes from {} to {}", before.path, before.text(most_scalars_of_a_change),
                     after.text(most_scalars_of_a_change));
}

// What tells shaders apart from one run to the next.
std::string shader_key(const symbols::Symbols& symbols) {
  const reference::Program& program = *symbols.program;
  const Location& start = symbols.position(program.start - 1).location;
  return fmt::format("{} {} {} {}:{}", program.entry.name, program.module.id_bound(), program.operations.size(),
                     start.source ? start.source->name : "", symbols.position(0).location.line);
}

}  // namespace

Result<Watched> watched_of(const Variable& value, const View& view) {
  if (value.storage == Storage::computed || value.layout->size() == 0 ||
      (value.storage == Storage::buffer && value.owner)) {
    return error({}, "'{}' is not a variable or a part of one in memory, so it cannot be watched", value.path);
  }
  Watched watched = {
      value.path,    value.storage,    {}, shader_key(view.scene.names.symbols), value.variable, value.offset,
      *value.layout, view.invocation()};
  if (value.storage != Storage::buffer) return watched;
  const std::optional<KnownBuffers::Place> place = view.scene.buffers.place_of({value.bytes, value.layout->size()});
  if (!place) return error({}, "'{}' is a push constant, which never changes", value.path);
  watched.buffer = place->buffer;
  watched.offset = place->offset;
  return watched;
}

void Watches::attach(Breakpoints& breakpoints, const Scene& scene) {
  entries_.clear();
  const reference::Program& program = *scene.names.symbols.program;
  for (Breakpoint& breakpoint : breakpoints.all()) {
    if (breakpoint.kind != Breakpoint::Kind::watch || !breakpoint.is_enabled) continue;
    const Watched& watched = breakpoint.watched;
    const bool is_same_shader = watched.shader == shader_key(scene.names.symbols);
    const auto variable = std::ranges::find(program.variables, watched.variable, &reference::Variable::id);
    if (watched.storage == Storage::buffer) {
      const std::span<const std::byte> bytes =
          scene.buffers.bytes_at({watched.buffer, watched.offset}, watched.layout.size(), scene.timeline.memory());
      if (bytes.empty()) continue;
      entries_.push_back({&breakpoint, std::make_shared<const spirv::ValueLayout>(watched.layout), bytes});
      entries_.back().last.assign(bytes.begin(), bytes.end());
    } else if (is_same_shader && variable != program.variables.end()) {
      entries_.push_back({&breakpoint, std::make_shared<const spirv::ValueLayout>(watched.layout), {}, &*variable});
    }
  }
  find_owners(scene);
}

void Watches::find_owners(const Scene& scene) {
  group_start_ = scene.timeline.group_start();
  const uint32_t invocations = scene.names.symbols.program->invocations();
  for (Entry& entry : entries_) {
    if (entry.variable == nullptr) continue;
    const symbols::Invocation& owner = entry.breakpoint->watched.owner;
    entry.owner.reset();
    const bool may_be_here = scene.stage != nullptr || owner.group == scene.timeline.group().id;
    for (uint32_t index = 0; may_be_here && index < invocations && !entry.owner; ++index) {
      const symbols::Invocation each = View(scene, index).invocation();
      if (each.exists && each.id == owner.id && each.is_helper == owner.is_helper) entry.owner = index;
    }
    std::vector<std::byte> room;
    const std::span<const std::byte> bytes = bytes_now(entry, scene, room);
    entry.last.assign(bytes.begin(), bytes.end());
  }
}

std::span<const std::byte> Watches::bytes_now(const Entry& entry, const Scene& scene, std::vector<std::byte>& room) {
  const uint64_t size = entry.layout->size();
  if (entry.variable == nullptr) return entry.in_buffer;
  if (!entry.owner) return {};
  const Watched& watched = entry.breakpoint->watched;
  std::span<const std::byte> whole =
      std::span(scene.timeline.group().shared).subspan(entry.variable->shared_offset, entry.variable->bytes);
  if (watched.storage != Storage::shared)
    whole = room = View(scene, *entry.owner)
                       .bytes_of(entry.variable->contents, scene.names.symbols.storage_layout(entry.variable->id));
  return watched.offset + size <= whole.size() ? whole.subspan(watched.offset, size) : std::span<const std::byte>();
}

std::optional<Watches::Change> Watches::look(const Scene& scene, const Step& step) {
  using reference::Role;
  if (scene.timeline.group_start() != group_start_) return find_owners(scene), std::nullopt;
  const symbols::Symbols& symbols = scene.names.symbols;
  const reference::Operation& operation = symbols.program->operations[step.operation];
  const spv::Op opcode = operation.instruction->opcode();
  const bool has_several_parts =
      opcode == spv::Op::OpCopyMemory || (opcode == spv::Op::OpExtInst && (&operation)[1].continues_instruction);
  if (operation.role != Role::stores && operation.role != Role::updates && operation.role != Role::declares &&
      opcode != spv::Op::OpImageWrite && !has_several_parts)
    return std::nullopt;

  const bool is_own =
      operation.role == Role::declares || (operation.role == Role::stores && operation.transfer->is_own);
  const uint32_t any =
      scene.timeline.group().subgroups[step.subgroup].first_invocation + *reference::Lanes(step.active);
  const symbols::Position& position = symbols.position(step.operation);
  std::optional<Change> first;
  for (Entry& entry : entries_) {
    const bool watches_own = entry.variable != nullptr && entry.variable->contents.count != 0;
    if (is_own != watches_own && !has_several_parts) continue;
    std::vector<std::byte> room;
    const std::span<const std::byte> bytes = bytes_now(entry, scene, room);
    // Comparing only what was written keeps the watch of a large buffer cheap.
    const std::vector<Write> writes = watches_own || opcode == spv::Op::OpImageWrite
                                          ? std::vector<Write>{{bytes, watches_own ? entry.owner.value_or(any) : any}}
                                          : writes_of(scene, step);
    for (const Write& write : writes) {
      const auto [start, end] = overlap(bytes, write.bytes);
      const size_t changed =
          std::mismatch(bytes.begin() + start, bytes.begin() + end, entry.last.begin() + start).first - bytes.begin();
      if (changed == end) continue;
      // A variable that is declared again has not been written.
      if (!first && position.is_statement) {
        const auto covers = [&](const Write& each) {
          return overlap(bytes.subspan(changed, 1), each.bytes) == std::pair<size_t, size_t>(0, 1);
        };
        const std::string& path = entry.breakpoint->watched.path;
        const std::string text = change_text({path, path, entry.layout, entry.last.data()},
                                             {path, path, entry.layout, bytes.data()}, changed);
        first = {entry.breakpoint,
                 fmt::format("{} at {}:{}", text, position.location.source->name, position.location.line),
                 std::find_if(writes.rbegin(), writes.rend(), covers)->invocation};
      }
      std::copy(bytes.begin() + start, bytes.begin() + end, entry.last.begin() + start);
    }
  }
  return first;
}

}  // namespace lanewise::debug
