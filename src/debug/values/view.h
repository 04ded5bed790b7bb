// What one invocation of a stopped workgroup has: where it stands, and its values by name.
#pragma once

#include "debug/known_buffers.h"
#include "debug/timeline.h"
#include "debug/values/names.h"
#include "symbols/invocation.h"

namespace lanewise::debug {

// A dispatch that has stopped.
struct Scene {
  const Names& names;
  const std::vector<Name>& globals;
  const Timeline& timeline;
  const Bindings& bindings;
  const StageLanes* stage;
  const KnownBuffers& buffers;
};

struct Standing {
  enum class State : uint8_t { running, inactive, at_barrier, not_started, ended };

  State state = State::ended;
  std::vector<uint32_t> calls = {};
  uint32_t operation = 0;  // the next that it will run, or its barrier
};

class View {
 public:
  View(const Scene& of, uint32_t local_index) : scene(of), local_index_(local_index) {}

  symbols::Invocation invocation() const;
  Standing standing() const;
  // The innermost first. There are none before it starts or after it ends.
  std::vector<symbols::Frame> frames() const;

  // The frame may be null where there is none.
  std::vector<Variable> variables(const symbols::Frame* frame, Storage storage) const;
  std::optional<Variable> find(const symbols::Frame* frame, std::string_view name) const;
  // Nothing for a value that was never worked out.
  std::optional<Variable> read(const Name& name) const;
  // What a device address points at, if it is in a buffer.
  std::optional<Variable> dereference(const Variable& pointer) const;

  // Of an invocation's own variable or value, tightly packed.
  std::vector<std::byte> bytes_of(const reference::Value& rows, const spirv::Layout& layout) const;
  reference::Cell cell(reference::Row row) const;

  const Scene& scene;

 private:
  const reference::Program& program() const { return *scene.names.symbols.program; }
  const reference::Subgroup& subgroup() const {
    return scene.timeline.group().subgroups[local_index_ / program().subgroup_size];
  }
  uint32_t lane() const { return local_index_ % program().subgroup_size; }
  std::optional<Variable> read_constant(const Name& name) const;
  Variable read_through(const Name& name, reference::Cell pointer) const;
  std::vector<Variable> built_ins() const;

  uint32_t local_index_;
};

}  // namespace lanewise::debug
