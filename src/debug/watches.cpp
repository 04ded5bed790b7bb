#include "debug/watches.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "debug/values/evaluator.h"

namespace lanewise::debug {
namespace {

constexpr uint64_t most_scalars_of_a_change = 32;

class WriterFinder : public reference::Observer {
 public:
  explicit WriterFinder(std::span<const std::byte> bytes) : bytes_(bytes) {}

  void after_operation(const reference::Event& event) override {
    const reference::Operation& operation = event.operation;
    if (operation.role != reference::Role::stores && operation.role != reference::Role::updates) return;
    for (const uint32_t lane : reference::Lanes(operation.transfer->is_own ? 0 : event.active)) {
      const std::byte* start = event.memory.find(event.pointer(lane), operation.transfer->size);
      if (start != nullptr) note(event, lane, {start, operation.transfer->size});
    }
  }
  void on_texel(const reference::Event& event, const reference::TexelAccess& access) override {
    note(event, access.lane, access.bytes);
  }

  std::optional<uint32_t> writer;

 private:
  void note(const reference::Event& event, uint32_t lane, std::span<const std::byte> written) {
    const bool overlaps = std::less()(written.data(), bytes_.data() + bytes_.size()) &&
                          std::less()(bytes_.data(), written.data() + written.size());
    if (overlaps) writer = event.local_index(lane);
  }

  std::span<const std::byte> bytes_;
};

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

}  // namespace

std::string shader_key(const symbols::Symbols& symbols) {
  const reference::Program& program = *symbols.program;
  const Location& start = symbols.position(program.start - 1).location;
  return fmt::format("{} {} {} {}:{}", program.entry.name, program.module.id_bound(), program.operations.size(),
                     start.source ? start.source->name : "", symbols.position(0).location.line);
}

Result<Watched> watched_of(const Variable& value, const View& view) {
  if (value.storage == Storage::computed || value.layout->size() == 0 ||
      (value.storage == Storage::buffer && value.owner)) {
    return error({}, "'{}' is not a variable or a part of one in memory, so it cannot be watched", value.path);
  }
  return Watched{value.path,    value.storage,    shader_key(view.scene.names.symbols), value.variable, value.offset,
                 *value.layout, view.invocation()};
}

void Watches::attach(Breakpoints& breakpoints, const Scene& scene, Calculator& calculator) {
  entries_.clear();
  const reference::Program& program = *scene.names.symbols.program;
  for (Breakpoint& breakpoint : breakpoints.all()) {
    if (breakpoint.kind != Breakpoint::Kind::watch || !breakpoint.is_enabled) continue;
    const Watched& watched = breakpoint.watched;
    const bool is_same_shader = watched.shader == shader_key(scene.names.symbols);
    const auto variable = std::ranges::find(program.variables, watched.variable, &reference::Variable::id);
    if (watched.storage == Storage::buffer) {
      const Result<Variable> part = evaluate(watched.path, View(scene, 0), nullptr, calculator);
      if (part && part->storage == Storage::buffer && !part->owner)
        entries_.push_back({&breakpoint, part->layout, part->bytes});
    } else if (is_same_shader && variable != program.variables.end()) {
      entries_.push_back(
          {&breakpoint, std::make_shared<const spirv::ValueLayout>(watched.layout), nullptr, &*variable});
    }
  }
  find_owners(scene);
}

void Watches::find_owners(const Scene& scene) {
  group_start_ = scene.timeline.group_start();
  const uint32_t invocations = scene.names.symbols.program->invocations();
  for (Entry& entry : entries_) {
    const symbols::Invocation& owner = entry.breakpoint->watched.owner;
    entry.owner.reset();
    const bool may_be_here =
        entry.variable != nullptr && (scene.stage != nullptr || owner.group == scene.timeline.group().id);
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
  if (entry.in_buffer != nullptr) return {entry.in_buffer, size};
  if (!entry.owner) return {};
  const Watched& watched = entry.breakpoint->watched;
  std::span<const std::byte> whole =
      std::span(scene.timeline.group().shared).subspan(entry.variable->shared_offset, entry.variable->bytes);
  if (watched.storage != Storage::shared)
    whole = room = View(scene, *entry.owner)
                       .bytes_of(entry.variable->contents, scene.names.symbols.storage_layout(entry.variable->id));
  return watched.offset + size <= whole.size() ? whole.subspan(watched.offset, size) : std::span<const std::byte>();
}

std::optional<Watches::Change> Watches::look(const Scene& scene, const reference::Operation& operation) {
  using reference::Role;
  if (scene.timeline.group_start() != group_start_) return find_owners(scene), std::nullopt;
  const spv::Op opcode = operation.instruction->opcode();
  const bool has_several_parts =
      opcode == spv::Op::OpCopyMemory || (opcode == spv::Op::OpExtInst && (&operation)[1].continues_instruction);
  if (operation.role != Role::stores && operation.role != Role::updates && operation.role != Role::declares &&
      opcode != spv::Op::OpImageWrite && !has_several_parts)
    return std::nullopt;

  const symbols::Symbols& symbols = scene.names.symbols;
  const bool is_own =
      operation.role == Role::declares || (operation.role == Role::stores && operation.transfer->is_own);
  std::optional<Change> first;
  for (Entry& entry : entries_) {
    const bool watches_own = entry.variable != nullptr && entry.variable->contents.count != 0;
    if (is_own != watches_own && !has_several_parts) continue;
    std::vector<std::byte> room;
    const std::span<const std::byte> bytes = bytes_now(entry, scene, room);
    if (std::ranges::equal(bytes, entry.last)) continue;
    // A variable that is declared again has not been written.
    if (!first && symbols.position(symbols.program->index_of(operation)).is_statement) {
      const size_t changed = std::ranges::mismatch(bytes, entry.last).in1 - bytes.begin();
      const std::string& path = entry.breakpoint->watched.path;
      first = {
          entry.breakpoint,
          change_text({path, path, entry.layout, entry.last.data()}, {path, path, entry.layout, bytes.data()}, changed),
          watches_own ? entry.owner : std::nullopt};
      if (!watches_own) first->bytes = bytes.subspan(changed, 1);
    }
    entry.last.assign(bytes.begin(), bytes.end());
  }
  return first;
}

uint32_t find_writer(Timeline& timeline, std::span<const std::byte> bytes) {
  const uint32_t any = timeline.subgroup().first_invocation + *reference::Lanes(timeline.subgroup().active);
  WriterFinder finder(bytes);
  timeline.step_again(finder);
  return finder.writer.value_or(any);
}

}  // namespace lanewise::debug
