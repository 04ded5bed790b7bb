#include "front/rs/describe.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"

namespace lanewise::rs {
namespace {

using script::Part;

class Describer {
 public:
  explicit Describer(Usage usage) : usage_(std::move(usage)) {
    for (bool has_learned = true; std::exchange(has_learned, false);) {
      for (const auto& [a, b] : usage_.aliases) {
        has_learned |= usage_.cells[a].consider(usage_.cells[b]) || usage_.cells[b].consider(usage_.cells[a]);
      }
    }
  }

  Part part(std::string name, const Type& type, uint32_t offset = 0, uint32_t depth = 0) {
    if (++parts_ > limits::script_parts || depth > limits::script_type_depth) {
      throw Refusal{unsupported({}, "the exported types have more than {} parts, or nest deeper than {}",
                                limits::script_parts, limits::script_type_depth)};
    }
    Part made = {.name = std::move(name), .type = type.name, .offset = offset, .size = type.size};
    if (type.is(Type::Kind::pointer)) {
      made.kind = Part::Kind::handle;
    } else if (type.is(Type::Kind::record)) {
      made.kind = Part::Kind::record;
      for (const Member& member : type.members)
        made.parts.push_back(part(member.name, *member.type, member.offset, depth + 1));
    } else if (type.is(Type::Kind::array) || type.count > 1) {
      made.kind = Part::Kind::list;
      made.count = type.count;
      made.parts = {part("", *type.element, 0, depth + 1)};
    } else if (type.is(Type::Kind::number)) {
      made.kind = Part::Kind::number;
      made.scalar = type.scalar;
    }
    return made;
  }

  Part part(const Variable& variable, uint32_t offset) {
    Part made = part(variable.name, *variable.type, offset);
    if (made.kind != Part::Kind::handle) return made;
    const Type* used_as = usage_.cells[&variable].type;
    const bool is_untyped = variable.type->element->is(Type::Kind::none);
    made.parts = {part("", is_untyped && used_as != nullptr ? *used_as : *variable.type->element)};
    return made;
  }

  script::Routine routine(const Signature& signature, const Globals& globals) {
    script::Routine made = {signature.name, signature.kind};
    const std::vector<const Variable*>& parameters = signature.function->parameters;
    const bool is_invokable = signature.kind == script::Routine::Kind::invokable;
    const std::vector<uint32_t> offsets = argument_offsets(*signature.function);
    if (const Type* output = signature.output()) made.result = {part("return", *output)};
    for (size_t index = 0; index < parameters.size(); ++index) {
      const std::string& name = parameters[index]->name;
      if (is_invokable) {
        made.inputs.push_back(part(*parameters[index], offsets[index]));
        continue;
      }
      const Role role = signature.roles[index];
      if (role == Role::input) made.inputs.push_back(part(name, *signature.cells_of(index)));
      if (role == Role::user_data) made.user_data = {part(name, *signature.cells_of(index))};
      if (role == Role::output) made.result[0].name = name;
      if (role == Role::accumulator) made.accumulator_bytes = signature.cells_of(index)->size;
    }
    for (uint32_t index = 0; index < globals.handles.size(); ++index) {
      const Variable* handle = globals.handles[index];
      const bool may_be_null = usage_.tested.contains(handle) || (is_invokable && usage_.assigned.contains(handle));
      if (usage_.read_by[signature.name].contains(handle) && !may_be_null) made.handles.push_back(index);
    }
    return made;
  }

 private:
  Usage usage_;
  uint32_t parts_ = 0;
};

}  // namespace

script::Description describe(const Unit& unit, const Globals& globals, std::span<const Signature> signatures,
                             Usage usage) {
  Describer describer(std::move(usage));
  script::Description made = {.global_bytes = globals.size, .image = globals.image};
  uint64_t end = globals.size;
  for (const Variable* global : unit.globals) {
    if (global->type->is(Type::Kind::pointer)) {
      made.handles.push_back({describer.part(*global, 0), !global->type->is_allocation, global->is_exported});
    } else if (global->is_exported && !is_constant(*global)) {
      made.variables.push_back(describer.part(*global, globals.offsets.at(global)));
    } else if (global->is_exported) {
      made.constants.push_back(describer.part(*global, end));
      made.image.resize(end);
      std::ranges::copy(image_of(*global), std::back_inserter(made.image));
      end += global->type->size;
    }
    if (made.image.size() > limits::script_image_bytes || end >= limits::script_bytes) {
      throw Refusal{unsupported(global->place, "initialisers must lie in the first {} MiB of the globals",
                                limits::script_image_bytes >> 20)};
    }
  }
  for (const Signature& signature : signatures) made.routines.push_back(describer.routine(signature, globals));
  return made;
}

std::vector<std::string> android_notes(const Unit& unit, const Globals& globals, const Usage& usage) {
  std::vector<std::string> notes;
  std::string offsets = ".rsov.ExportedVars:";
  for (const Variable* global : unit.globals) {
    if (global->is_exported)
      offsets += fmt::format("{};", globals.offsets.contains(global) ? globals.offsets.at(global) : 0);
  }
  if (globals.size > 0) notes = {offsets, fmt::format(".rsov.GlobalSize:{}", globals.size)};
  std::string ids;
  for (size_t index = 0; index < globals.handles.size(); ++index) {
    const Variable* handle = globals.handles[index];
    const bool is_used =
        std::ranges::any_of(usage.read_by, [&](const auto& each) { return each.second.contains(handle); });
    if (is_used && handle->type->is_allocation)
      ids += fmt::format(R"({}"{}":{})", ids.empty() ? "" : ", ", handle->name, index);
  }
  if (!ids.empty()) notes.push_back(fmt::format(R"({{"__RSoV_GA": {{{}}}}})", ids));
  return notes;
}

}  // namespace lanewise::rs
