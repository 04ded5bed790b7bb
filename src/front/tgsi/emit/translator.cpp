#include "front/tgsi/emit/translator.h"

#include <algorithm>

#include "base/limits.h"

namespace lanewise::tgsi {
namespace {

bool is_wide_letter(char letter) { return scalar_of(letter) && is_wide(*scalar_of(letter)); }

}  // namespace

Translator::Translator(spirv::Module& module, const Program& translated, const Actions& actions)
    : program(translated),
      build(module, program.source),
      resources(build, program),
      registers(build, program, resources),
      interface(build, program, registers),
      actions_(actions) {}

Result<> Translator::translate() {
  for (const uint32_t position : program.subroutines) {
    subroutines_[position] =
        function(fmt::format("subroutine{}", position), position + 1, program.instructions[position].last);
  }
  // A function of its own, so that a RET still comes to the outputs.
  const Id body = function("program", 0, program.end);

  const Id main = build.begin_function(build.void_type()).id();
  build.name(main, "main");
  interface.load_inputs();
  build.move_to(program.start, /*is_marked=*/!program.has_debug_info);
  build.call(body);
  interface.store_outputs();
  build.return_();
  interface.declare_entry_point(main);

  Result<> finished = build.finish();
  if (build.refusal()) return *build.refusal();
  return finished;
}

Result<> Translator::translate_action() {
  instruction_ = &program.instructions.front();
  const Action& action = *instruction_->action;
  std::vector<Id> types;
  for (const char letter : action.sources) {
    const uint32_t components = action.form != Form::whole ? 1 : is_wide_letter(letter) ? 2 : 4;
    types.push_back(build.type_for(*scalar_of(letter), components));
  }
  // Only the action knows how many scalars it gives.
  spirv::Function& function = build.begin_function(build.void_type(), types);
  const Id result = apply(action, function.parameters());
  spirv::Instruction& definition = build.module().at(function.id());
  build.module().set_type(definition, build.type_of(result));
  build.module().set_operand(definition, 1, build.function_type(build.type_of(result), types));
  build.emit(spv::Op::OpReturnValue, {result});
  return build.finish();
}

Id Translator::function(std::string_view name, uint32_t first, uint32_t end) {
  const Id id = build.begin_function(build.void_type()).id();
  build.name(id, name);
  run(first, end);
  if (build.is_open()) build.return_();
  return id;
}

void Translator::run(uint32_t first, uint32_t end) {
  const Instruction* const outer = instruction_;
  for (uint32_t position = first; position < end && build.is_open() && !build.refusal();) {
    instruction_ = &program.instructions[position];
    position = instruction_->last + 1;
    if (!instruction_->action->emit) continue;
    build.move_to(instruction_->place);
    execute();
    if (build.module().id_bound() > limits::id_bound) {
      build.refuse(Failure::bad_input, "the module has more than the limit of {} ids", limits::id_bound);
    }
  }
  instruction_ = outer;
}

void Translator::execute() {
  const Instruction& current = *instruction_;
  const Action& action = *current.action;
  std::vector<Id> sources;
  for (size_t index = 0; index < current.sources.size(); ++index) {
    const std::optional<Scalar> scalar = scalar_of(action.sources[index]);
    const Id value = scalar ? fetch(current.sources[index], *scalar) : Id::none;
    sources.push_back(action.form == Form::first ? build.channel(value, 0) : value);
  }

  std::vector<Channels> results;
  if (action.form == Form::each || action.form == Form::packed) {
    results.push_back(by_channel(sources));
  } else {
    const Id result = apply(action, std::move(sources));
    for (uint32_t index = 0; index < action.destinations.size(); ++index) {
      const std::optional<Scalar> scalar = scalar_of(action.destinations[index]);
      if (!scalar) continue;
      results.push_back(spread(*scalar, action.destinations.size() == 1 ? result : build.extract(result, {index})));
    }
  }

  for (size_t index = 0; index < results.size(); ++index) {
    const Operand& destination = current.destinations[index];
    const Id pointer = registers.pointer(destination);
    for (uint32_t channel = 0; channel < 4; ++channel) {
      if (!destination.writes(channel) || results[index][channel] == Id::none) continue;
      build.store(build.access_chain(pointer, {build.uint_constant(channel)}), results[index][channel]);
    }
  }
}

Translator::Channels Translator::by_channel(const std::vector<Id>& sources) {
  const Action& action = *instruction_->action;
  const Operand& destination = instruction_->destinations.front();
  const Scalar scalar = *scalar_of(action.destinations.front());
  const auto compute = [&](uint32_t part) {
    std::vector<Id> arguments;
    for (size_t index = 0; index < sources.size(); ++index) {
      arguments.push_back(build.channel(sources[index], action.sources[index] == 'e' ? 2 * part : part));
    }
    return words_of(scalar, apply(action, std::move(arguments)));
  };

  Channels channels = {};
  const bool is_by_pair = is_wide(scalar) || std::ranges::any_of(action.sources, is_wide_letter);
  std::vector<Id> words;
  for (uint32_t channel = 0, written = 0; channel < 4; ++channel) {
    if (!destination.writes(channel)) continue;
    if (action.form == Form::packed) {
      if (written < 2) channels[channel] = compute(written++).front();
      continue;
    }
    const bool ends_known_pair = is_by_pair && channel % 2 == 1 && destination.writes(channel - 1);
    if (!ends_known_pair) words = compute(is_by_pair ? channel / 2 : channel);
    channels[channel] = words[channel % words.size()];
  }
  return channels;
}

Translator::Channels Translator::spread(Scalar scalar, Id result) {
  const std::vector<Id> words = words_of(scalar, result);
  Channels channels;
  for (size_t channel = 0; channel < channels.size(); ++channel) channels[channel] = words[channel % words.size()];
  return channels;
}

std::vector<Id> Translator::words_of(Scalar scalar, Id result) {
  if (instruction_->saturates) {
    const Id number = build.as(is_wide(scalar) ? Scalar::f64 : Scalar::f32, result);
    result = build.glsl(GLSLstd450NClamp, {number, build.like(number, 0), build.like(number, 1)});
  }
  return build.channels_of(build.as(Scalar::u32, result));
}

Id Translator::apply(std::string_view opcode, std::vector<Id> arguments) {
  const Action* action = actions_.find(opcode);
  LW_ASSERT(action != nullptr && action->sources.size() == arguments.size());
  return apply(*action, std::move(arguments));
}

Id Translator::apply(const Action& action, std::vector<Id> arguments) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (const auto scalar = scalar_of(action.sources[index])) arguments[index] = build.as(*scalar, arguments[index]);
  }
  const std::optional<Scalar> scalar = action.destinations.empty() ? std::nullopt : scalar_of(action.destinations[0]);
  const Id result = action.emit(*this, {scalar ? build.type_for(*scalar) : Id::none, std::move(arguments)});
  return scalar && action.destinations.size() == 1 ? build.as(*scalar, result) : result;
}

Id Translator::fetch(const Operand& source, Scalar scalar) { return modify(source, scalar, registers.read(source)); }

Id Translator::modify(const Operand& source, Scalar scalar, Id bits) {
  Id value = build.as(scalar, build.swizzle(bits, source.swizzle));
  if (source.is_absolute) value = build.glsl(is_float(scalar) ? GLSLstd450FAbs : GLSLstd450SAbs, {value});
  if (!source.is_negated) return value;
  return build.emit(is_float(scalar) ? spv::Op::OpFNegate : spv::Op::OpSNegate, build.type_of(value), {value});
}

}  // namespace lanewise::tgsi
