// The heads of functions.
#include "front/glsl/builtins/functions.h"

#include <algorithm>

#include "front/glsl/check/declarations.h"

namespace lanewise::glsl {
namespace {

using Passing = Parameter::Passing;

// The most that SPIR-V allows.
constexpr size_t most_parameters = 255;

Passing passing_of(const Qualifiers& qualifiers, bool is_instruction) {
  if (qualifiers.has(flag::by_reference)) return is_instruction ? Passing::pointer : Passing::inout;
  if (qualifiers.has(flag::literal)) return Passing::constant;
  return qualifiers.storage == Storage::out     ? Passing::out
         : qualifiers.storage == Storage::inout ? Passing::inout
                                                : Passing::in;
}

Variable& make_parameter(Context& context, const Declarator& declarator) {
  Variable& parameter = context.unit.variables.emplace_back(declarator.variable());
  const Qualifiers& qualifiers = parameter.qualifiers;
  if (!check_declarator(context, declarator)) parameter.type = simple_type(Kind::error);
  const Type& element = *parameter.type->without_arrays();
  check_flags(context, qualifiers,
              flag::constant | flag::precise | flag::nonuniform | flag::by_reference | flag::literal | flag::memory,
              "this parameter");
  check_layout_site(context, qualifiers, element.is(Kind::image) ? on_parameter : nowhere, "this parameter");
  check_lengths(context, parameter, false);
  settle_precision(context, parameter);
  context.require_arithmetic(parameter.place, *parameter.type);
  const bool is_output = qualifiers.storage == Storage::out || qualifiers.storage == Storage::inout;
  if (qualifiers.storage >= Storage::uniform) {
    context.report.error(qualifiers.place, "a parameter cannot be '{}'", word_for(qualifiers.storage));
  } else if (is_output && (qualifiers.has(flag::constant) || parameter.type->has(holds_opaque))) {
    context.report.error(qualifiers.place, "a parameter that is {} cannot be an output",
                         qualifiers.has(flag::constant) ? "const" : "opaque");
  }
  return parameter;
}

void check_head(Context& context, const Declarator& head, size_t parameter_count, bool has_body) {
  const Place place = head.name.place;
  const Qualifiers& qualifiers = head.qualifiers;
  Variable result = head.variable();
  if (qualifiers.storage != Storage::none)
    context.report.error(qualifiers.place, "a function cannot be '{}'", word_for(qualifiers.storage));
  check_flags(context, qualifiers, flag::precise | flag::nonuniform | flag::constant | flag::restricted, "a function");
  check_layout_site(context, qualifiers, nowhere, "a function");
  check_declarator(context, {head.name, numeric_type(Scalar::f32)});
  check_lengths(context, result, false);
  settle_precision(context, result);
  context.require_arithmetic(place, *head.type);
  if (head.type->has(holds_opaque) && qualifiers.instruction == nullptr)
    context.report.error(place, "a function cannot return {}", quoted(head.type));
  if (has_body && qualifiers.instruction != nullptr)
    context.report.error(place, "a function that is a SPIR-V instruction has no body");
  if (!context.scopes.is_global() && (has_body || context.language.is_es))
    context.report.error(place, "a function cannot be inside another");
  if (parameter_count > most_parameters)
    context.report.error(place, "the function has more parameters than the limit of {}", most_parameters);
  if (head.name.is("main") && (!head.type->is(Kind::none) || parameter_count != 0))
    context.report.error(place, "the entry point must be 'void main()'");
  const auto is_taken = [&](const BuiltIn& row) {
    return row.name == head.name.text && row.gate.extensions[0] == Extension::none &&
           context.language.allows(row.gate) && (row.stages & context.language.stage) != 0;
  };
  if (context.language.is_es && qualifiers.instruction == nullptr &&
      std::ranges::any_of(built_in_functions(), is_taken)) {
    context.report.error(place, "in GLSL ES, the built-in function {} cannot be overloaded", quoted(head.name));
  }
}

// With the same parameters as `fresh`, which then stands for it.
Function& merge(Context& context, Function& earlier, Function& fresh, bool has_body) {
  const auto refuse = [&](std::string_view why) -> Function& {
    context.report.error(fresh.place, "'{}' {}", fresh.name, why).note(earlier.place, "the first declaration is here");
    return fresh;
  };
  if (earlier.signature.result != fresh.signature.result) return refuse("is declared again with another result");
  if (!std::ranges::equal(earlier.signature.parameters, fresh.signature.parameters, {}, &Parameter::passing,
                          &Parameter::passing)) {
    return refuse("is declared again with other 'in' and 'out' qualifiers");
  }
  if (has_body && (earlier.body != nullptr || earlier.qualifiers.instruction != nullptr))
    return refuse("is defined again");
  earlier.qualifiers.flags |= fresh.qualifiers.flags;
  if (has_body) {
    earlier.parameters = fresh.parameters;
    earlier.place = fresh.place;
  }
  return earlier;
}

}  // namespace

Function* declare_function(Context& context, const Declarator& head, const std::vector<Declarator>& parameters,
                           bool has_body) {
  check_head(context, head, parameters.size(), has_body);
  Function& function =
      context.unit.functions.emplace_back(Function{head.name.text, head.name.place, {head.type}, {}, head.qualifiers});
  function.signature.function = &function;
  for (const Declarator& declarator : parameters) {
    function.parameters.push_back(&make_parameter(context, declarator));
    function.signature.parameters.push_back(
        {function.parameters.back()->type, passing_of(declarator.qualifiers, head.qualifiers.instruction != nullptr)});
  }

  Symbol* symbol = context.scopes.find_global(head.name.text);
  if (symbol == nullptr) {
    symbol = &context.scopes.add_global(head.name.text, {head.name.place});
  } else if (symbol->functions.empty()) {
    context.report.error(head.name.place, "{} is declared again, as a function", quoted(head.name))
        .note(symbol->place, "the first declaration is here");
    return &function;
  }
  for (Function* earlier : symbol->functions) {
    if (std::ranges::equal(earlier->signature.parameters, function.signature.parameters, {}, &Parameter::type,
                           &Parameter::type)) {
      return &merge(context, *earlier, function, has_body);
    }
  }
  return symbol->functions.emplace_back(&function);
}

void begin_body(Context& context, Function& function) {
  context.function = &function;
  context.function_returns_value = false;
  for (Variable* parameter : function.parameters) {
    if (!parameter->name.empty()) context.declare({parameter->name, parameter->place}, {.variable = parameter});
  }
}

void end_body(Context& context, Function& function, Stmt* body) {
  const Type& result = *function.signature.result;
  if (!context.function_returns_value && !result.is(Kind::none) && !result.is(Kind::error)) {
    context.report.error(function.place, "'{}' never returns its {}", function.name, quoted(&result));
  }
  function.body = body;
  context.function = nullptr;
}

}  // namespace lanewise::glsl
