// The entry points around a script's functions.
#include <algorithm>

#include <spirv/unified1/GLSL.std.450.h>

#include "front/rs/emit/emit.h"
#include "front/rs/emit/emitter.h"
#include "spirv/nesting.h"

namespace lanewise::rs {

using script::LaunchBlock;

Emitter::Emitter(Script& script, std::string name, Side side)
    : script_(script),
      build_(script.build),
      name_(std::move(name)),
      side_(side),
      function_(build_.begin_function(build_.void_type())),
      memory_(build_, function_),
      handles_read_(script.usage.read_by[name_.substr(0, name_.find('.', 1))]),
      frames_(1),
      debug_(script.debug ? &*script.debug : nullptr),
      marks_(function_) {
  memory_.name_buffer(script::globals, is_host() ? "__heap" : "__GPUBlock");
  memory_.name_buffer(script::output, "return");
  memory_.name_buffer(script::first_input, "__accumulators");
}

void Emitter::finish(uint32_t width) {
  build_.return_();
  memory_.finish();
  if (debug_ != nullptr) memory_.zero_partial_words();
  finish_debug_info();
  build_.name(function_.id(), name_);
  build_.compute_entry_point(function_.id(), name_, {width, 1, 1});
}

Id Emitter::launch_word(size_t offset) {
  if (script_.launch_block == Id::none) {
    std::vector<spirv::BlockMember> members;
    for (const char* name : {"size_x", "size_y", "size_z", "start_x", "start_y", "start_z", "end_x", "input_cell_bytes",
                             "output_cell_bytes", "cells", "cells_per_group", "arguments", "user_data"}) {
      members.push_back({name, build_.uint_type()});
    }
    LW_ASSERT(4 * members.size() == sizeof(LaunchBlock));
    script_.launch_block = build_.push_constants(members);
    build_.name(script_.launch_block, "__launch");
  }
  return build_.load(build_.access_chain(script_.launch_block, {build_.uint_constant(offset / 4)}));
}

// The image cannot hold an address, so initialisers that have one are code.
void Emitter::emit_start() {
  for (const Variable* global : script_.unit.globals) {
    const auto needs_code = [](const Initializer::Leaf& leaf) { return leaf.value->kind != Expr::Kind::constant; };
    if (!global->initializer || is_fixed_pointer(*global) ||
        std::ranges::none_of(global->initializer->leaves, needs_code))
      continue;
    mark(global->place);
    initialize(*global);
  }
  for (const Function& function : script_.unit.functions) {
    if (!function.is_exported || function.name != "init" || function.is_kernel) continue;
    if (!function.parameters.empty()) throw Refusal{error(function.place, "init() takes no parameters")};
    move_to(function.place);
    inline_call(function, {});
  }
  finish(1);
}

void Emitter::emit_invokable(const Signature& signature) {
  const Function& function = *signature.function;
  mark(function.place);
  const Pointer bytes = memory_.advance(heap(0), launch_word(offsetof(LaunchBlock, arguments)), 1);
  const Pointer block =
      memory_.advance(heap(0), memory_.in_units(bytes.offset, script::heap::alignment), script::heap::alignment);
  const std::vector<uint32_t> offsets = argument_offsets(function);
  std::vector<Value> arguments;
  for (const Variable* parameter : function.parameters) {
    arguments.push_back(load(place_at(*parameter->type, block.plus(offsets[arguments.size()]))));
    if (parameter->type->is_allocation) arguments.back().pointer.origin = parameter;
  }
  inline_call(function, arguments);
  finish(1);
}

Pointer Emitter::cell_of(uint32_t binding, const Type& type, Id cell, size_t size_offset) {
  const Pointer start = {memory_.buffer(binding)};
  cell_types_[binding] = &type;
  return type.size > 0 ? memory_.advance(start, cell, type.size)
                       : memory_.advance(start, build_.multiply(cell, launch_word(size_offset)), 1);
}

std::vector<Value> Emitter::arguments_for(const Signature& signature, Id cell, const std::array<Id, 3>& coordinates,
                                          const Pointer& accumulator) {
  std::vector<Value> arguments;
  uint32_t binding = script::first_input;
  for (const Role role : signature.roles) {
    const Variable& parameter = *signature.function->parameters[arguments.size()];
    const Type& cells = *signature.cells_of(arguments.size());
    Value& argument = arguments.emplace_back();
    if (role == Role::input) {
      memory_.name_buffer(binding, parameter.name);
      argument.pointer = cell_of(binding++, cells, cell, offsetof(LaunchBlock, input_cell_bytes));
      if (&cells == parameter.type) argument = copy_of(load(place_at(cells, argument.pointer)), cells);
    } else if (role == Role::output) {
      argument.pointer = cell_of(script::output, cells, cell, offsetof(LaunchBlock, output_cell_bytes));
    } else if (role == Role::user_data) {
      memory_.name_buffer(script::user_data, parameter.name);
      cell_types_[script::user_data] = &cells;
      const Offset bytes = {0, launch_word(offsetof(LaunchBlock, user_data)), 1};
      argument.pointer = {memory_.buffer(script::user_data),
                          {0, memory_.in_units(bytes, script::heap::alignment), script::heap::alignment}};
    } else if (role >= Role::x) {
      argument.id = build_.convert(type_of(cells), coordinates[static_cast<int>(role) - static_cast<int>(Role::x)]);
    } else {
      argument.pointer = role == Role::accumulator ? accumulator : null();
    }
  }
  return arguments;
}

void Emitter::emit_kernel(const Signature& signature) {
  const Function& function = *signature.function;
  mark(function.place);
  const Id id = build_.load(build_.built_in(spv::BuiltIn::GlobalInvocationId));
  std::array<Id, 3> at = {};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    Id start = launch_word(offsetof(LaunchBlock, start) + size_t{4} * axis);
    // With the low bits of x known, a compiler can see that `x & ~1` reads neighbouring cells.
    const Id width = build_.uint_constant(script::group_width);
    if (axis == 0) start = build_.multiply(build_.divide(start, width), width);
    at[axis] = build_.add(build_.extract(id, {axis}), start);
  }
  build_.if_(build_.less(at[0], launch_word(offsetof(LaunchBlock, start))), [&] { build_.return_(); });
  build_.if_(build_.greater_equal(at[0], launch_word(offsetof(LaunchBlock, end_x))), [&] { build_.return_(); });
  const Id row = build_.add(at[1], build_.multiply(launch_word(offsetof(LaunchBlock, dimensions) + 4), at[2]));
  const Id cell = build_.add(at[0], build_.multiply(launch_word(offsetof(LaunchBlock, dimensions)), row));
  const Value result = inline_call(function, arguments_for(signature, cell, at, {}));
  if (!function.result->is(Type::Kind::none)) {
    const Visit visit(*this, function.place);
    if (last_returns_.size() == 1) marks_.move({last_returns_[0].line, last_returns_[0].scope});
    store(place_at(*function.result, cell_of(script::output, *function.result, cell, 0)), result);
  }
  finish(script::group_width);
}

// Each workgroup folds a run of cells, or of earlier accumulators, into one accumulator for each of its invocations.
// One invocation finishes.
void Emitter::emit_reduction(const Signature& signature, Stage stage) {
  const Reduction& reduction = *signature.reduction;
  const Type& state = *signature.cells_of(0);
  const uint32_t width = stage == Stage::finish ? 1 : script::group_width;
  mark(reduction.place);
  const Value accumulator = {.pointer = *make_local(state, /*is_addressed=*/true).memory};
  memory_.copy(accumulator.pointer, std::nullopt, (state.size + 3) / 4 * 4);
  if (reduction.initializer != nullptr) inline_call(*reduction.initializer, {{accumulator}});

  const auto along_x = [&](spv::BuiltIn which) { return build_.extract(build_.load(build_.built_in(which)), {0}); };
  const auto extreme = [&](GLSLstd450 which, Id a, Id b) {
    return build_.extended("GLSL.std.450", which, build_.uint_type(), {a, b});
  };
  const Id run = launch_word(offsetof(LaunchBlock, cells_per_group));
  const Id first = build_.multiply(along_x(spv::BuiltIn::WorkgroupId), run);
  const Id last = build_.add(first, run);
  const Id end = extreme(GLSLstd450UMin, last, launch_word(offsetof(LaunchBlock, cells)));
  const Id next = build_.local_variable(function_, build_.uint_type());
  build_.store(next, build_.add(first, along_x(spv::BuiltIn::LocalInvocationId)));
  const auto fold = [&] {
    const Id cell = build_.load(next);
    if (stage == Stage::accumulate) {
      const Id columns = launch_word(offsetof(LaunchBlock, dimensions));
      const Id rows =
          extreme(GLSLstd450UMax, launch_word(offsetof(LaunchBlock, dimensions) + 4), build_.uint_constant(1));
      const Id row = build_.divide(cell, columns);
      const std::array at = {build_.remainder(cell, columns), build_.remainder(row, rows), build_.divide(row, rows)};
      inline_call(*signature.function, arguments_for(signature, cell, at, accumulator.pointer));
      return;
    }
    const Pointer other = cell_of(script::first_input, state, cell, 0);
    const Value argument =
        reduction.combiner != nullptr ? Value{.pointer = other} : copy_of(load(place_at(state, other)), state);
    inline_call(reduction.combiner != nullptr ? *reduction.combiner : *signature.function, {{accumulator, argument}});
  };
  ++loops_;
  build_.loop({.condition = [&] { return build_.less(build_.load(next), end); },
               .body = in_region(fold),
               .step = [&] { build_.store(next, build_.add(build_.load(next), build_.uint_constant(width))); }});
  --loops_;

  if (stage == Stage::finish && reduction.outconverter != nullptr) {
    cell_types_[script::output] = signature.output();
    inline_call(*reduction.outconverter, {{{.pointer = {memory_.buffer(script::output)}}, accumulator}});
  } else {
    memory_.copy(cell_of(script::output, state, along_x(spv::BuiltIn::GlobalInvocationId), 0), accumulator.pointer,
                 state.size);
  }
  finish(width);
}

namespace {

void emit_entries(Script& script) {
  using enum Emitter::Side;
  using enum Emitter::Stage;
  for (const Signature& each : script.signatures) {
    switch (each.kind) {
      case script::Routine::Kind::kernel: Emitter(script, each.name, device).emit_kernel(each); break;
      case script::Routine::Kind::invokable: Emitter(script, each.name, host).emit_invokable(each); break;
      case script::Routine::Kind::reduction:
        Emitter(script, each.name, device).emit_reduction(each, accumulate);
        Emitter(script, each.name + std::string(script::combine_suffix), device).emit_reduction(each, combine);
        Emitter(script, each.name + std::string(script::finish_suffix), device).emit_reduction(each, finish);
    }
  }
  Emitter(script, std::string(script::start_entry), host).emit_start();
}

}  // namespace

Result<Compiled> emit(const Unit& unit, const std::shared_ptr<const Source>& source, const Options& options) {
  spirv::Module module({.version = spirv::version_word(1, options.env.spirv_minor)}, {source});
  spirv::Builder build(module);
  Script script = {build, unit, Globals(unit), signatures_of(unit)};
  if (options.has_debug_info) script.debug.emplace(build, source);
  try {
    emit_entries(script);
  } catch (const Refusal&) {
    std::ignore = build.status();  // what was left half made is of no interest
    throw;
  }
  for (const std::string& note : android_notes(unit, script.globals, script.usage)) build.add_string(note);
  LW_TRY(build.finish());
  LW_TRY(spirv::check_nesting(module));
  script::Description description = describe(unit, script.globals, script.signatures, std::move(script.usage));
  return Compiled{std::move(module), std::move(description)};
}

}  // namespace lanewise::rs
