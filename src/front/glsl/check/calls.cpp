// Chooses an overload, and fits the arguments to it.
#include <algorithm>

#include <fmt/ranges.h>

#include "front/glsl/builtins/functions.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/fold/fold.h"

namespace lanewise::glsl {
namespace {

using Passing = Parameter::Passing;

constexpr size_t most_candidate_notes = 8;

bool is_output(const Parameter& parameter) {
  return parameter.passing == Passing::out || parameter.passing == Passing::inout;
}

std::string describe(const Signature& signature, std::string_view name) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : signature.parameters) {
    parameters.push_back((parameter.passing == Passing::out     ? "out "
                          : parameter.passing == Passing::inout ? "inout "
                                                                : "") +
                         name_of(*parameter.type));
  }
  return fmt::format("{} {}({})", name_of(*signature.result), name, fmt::join(parameters, ", "));
}

class Call {
 public:
  Call(Context& context, const Token& name, Arguments arguments)
      : context_(context), name_(name), arguments_(std::move(arguments)) {}

  Expr* resolve() {
    if (const Symbol* symbol = context_.scopes.find(name_.text)) {
      if (symbol->variable != nullptr && symbol->variable->type->is(Kind::error)) return context_.invalid(name_.place);
      if (symbol->functions.empty()) {
        context_.report.error(name_.place, "{} is not a function", quoted(name_))
            .note(symbol->place, "it is declared here");
        return context_.invalid(name_.place);
      }
      for (const Function* function : symbol->functions) candidates_.push_back(function->signature);
    }
    if (std::ranges::any_of(arguments_, &Expr::is_error)) return context_.invalid(name_.place);
    const bool is_known = add_built_ins(true) || !candidates_.empty();
    std::vector<const Signature*> best = best_candidates();
    // Failing that, one that another version, extension or stage has.
    if (best.empty() && add_built_ins(false)) {
      best = best_candidates();
    } else if (!is_known) {
      return refuse_name();
    }
    return best.size() == 1 ? apply(*best[0]) : refuse_arguments(best);
  }

 private:
  bool add_built_ins(bool are_available) {
    bool has_name = false;
    for (const BuiltIn& row : built_in_functions()) {
      if (row.name != name_.text) continue;
      if (are_available != (context_.language.allows(row.gate) && (row.stages & context_.language.stage) != 0))
        continue;
      has_name = true;
      if (row.form == Form::print) add_print(row);
      add_signatures(row, arguments_, context_.language, context_.unit.types, candidates_);
    }
    return has_name;
  }

  void add_print(const BuiltIn& row) {
    Signature signature = {simple_type(Kind::none), {{simple_type(Kind::string)}}, nullptr, &row};
    for (size_t index = 1; index < arguments_.size(); ++index) {
      const Type* type = arguments_[index]->type;
      signature.parameters.push_back({type->is_scalar() || type->is_vector() ? type : numeric_type(Scalar::f32)});
    }
    candidates_.push_back(std::move(signature));
  }

  bool fits(const Signature& signature, size_t index) const {
    const Parameter& parameter = signature.parameters[index];
    const Type& given = *arguments_[index]->type;
    if (parameter.passing == Passing::pointer || (is_output(parameter) && signature.built_in != nullptr))
      return &given == parameter.type;
    return (parameter.passing == Passing::out || converts(context_, given, *parameter.type)) &&
           (!is_output(parameter) || converts(context_, *parameter.type, given));
  }

  // The first argument that does not fit; the count of them if all do.
  size_t first_misfit(const Signature& signature) const {
    size_t index = 0;
    while (index < arguments_.size() && fits(signature, index)) ++index;
    return index;
  }

  // Lower is better. Among built-ins the nearest type wins, so that sqrt(2) never is ambiguous.
  int rank(const Signature& signature, size_t index, bool by_distance) const {
    const Type* wanted = signature.parameters[index].type;
    if (wanted == arguments_[index]->type) return 0;
    auto [from, to] = std::minmax(arguments_[index]->type->scalar, wanted->scalar);
    if (by_distance) return static_cast<int>(to) - static_cast<int>(from);
    if ((is_float(from) && to == Scalar::f64) || (to == Scalar::i32 && from < to)) return 1;
    return to == Scalar::f64 && !context_.language.has(Extension::EXT_shader_explicit_arithmetic_types_float64) ? 3 : 2;
  }

  bool is_better(const Signature& a, const Signature& b) const {
    const bool by_distance = a.built_in != nullptr && b.built_in != nullptr;
    bool wins_one = false;
    for (size_t index = 0; index < arguments_.size(); ++index) {
      const int difference = rank(a, index, by_distance) - rank(b, index, by_distance);
      if (difference > 0) return false;
      wins_one |= difference < 0;
    }
    return wins_one || (a.function != nullptr && b.function == nullptr);
  }

  std::vector<const Signature*> best_candidates() const {
    std::vector<const Signature*> viable;
    for (const Signature& candidate : candidates_) {
      if (candidate.parameters.size() == arguments_.size() && first_misfit(candidate) == arguments_.size())
        viable.push_back(&candidate);
    }
    std::vector<const Signature*> best;
    for (const Signature* candidate : viable) {
      if (std::ranges::none_of(viable, [&](const Signature* other) { return is_better(*other, *candidate); }))
        best.push_back(candidate);
    }
    return best;
  }

  Expr* refuse_name() {
    const std::string_view name = name_.text;
    if (name.starts_with("atomicCounter")) return context_.fail(name_.place, "Vulkan has no atomic counters");
    if (name.starts_with("sparseImage") || name.starts_with("sparseTex")) {
      context_.report.refuse(name_.place, "sparse images are not supported");
      throw GiveUp();
    }
    Suggestion meant(name);
    context_.scopes.suggest(meant,
                            [](const Symbol& symbol) { return !symbol.functions.empty() || symbol.type != nullptr; });
    for (const BuiltIn& row : built_in_functions()) meant.consider(row.name);
    return context_.fail(name_.place, "there is no function {}{}", quoted(name_), meant.text());
  }

  Expr* refuse_arguments(const std::vector<const Signature*>& tied) {
    std::vector<std::string> given;
    for (const Expr* argument : arguments_) given.push_back(name_of(*argument->type));
    context_.report.error(name_.place, "{} {} takes ({})", tied.empty() ? "no" : "more than one", quoted(name_),
                          fmt::join(given, ", "));
    std::vector<const Signature*> shown = tied;
    for (const Signature& candidate : tied.empty() ? std::span(candidates_) : std::span<Signature>())
      shown.push_back(&candidate);
    const auto nearness = [&](const Signature* each) {
      return each->parameters.size() == arguments_.size() ? 1 + first_misfit(*each) : 0;
    };
    std::ranges::sort(shown, {}, [&](const Signature* each) { return std::pair(SIZE_MAX - nearness(each), each); });
    shown.resize(std::min(shown.size(), most_candidate_notes));
    for (const Signature* candidate : shown) {
      const size_t count = candidate->parameters.size();
      const size_t misfit = nearness(candidate) - 1;
      const std::string why = !tied.empty() ? ""
                              : count != arguments_.size()
                                  ? fmt::format(": it takes {} argument{}", count, count == 1 ? "" : "s")
                                  : fmt::format(": argument {} is {}", misfit + 1, quoted(arguments_[misfit]->type));
      context_.report.note(candidate->function != nullptr ? candidate->function->place : Place(),
                           "a candidate is '{}'{}", describe(*candidate, name_.text), why);
    }
    return context_.invalid(name_.place);
  }

  void check_opaque_argument(const Expr& argument, const Variable& parameter) {
    const Expr* inner = &argument;
    while (inner->kind == ExprKind::nonuniform) inner = inner->operands[0];
    if (inner->kind == ExprKind::construct)
      context_.report.error(argument.place, "a sampler that is constructed can only go to a built-in function");
    const Flags dropped = argument.flags & flag::memory & ~flag::restricted & ~parameter.qualifiers.flags;
    if (dropped != 0)
      context_.report.error(argument.place, "the argument is {}, and the parameter is not", word_for(dropped));
  }

  Expr* fitted(const Signature& signature, size_t index) {
    const Parameter& parameter = signature.parameters[index];
    Expr* argument = arguments_[index];
    if (parameter.type->is(Kind::string) || parameter.passing == Passing::pointer) return argument;
    if (is_output(parameter) && !check_writable(context_, *argument)) return context_.invalid(argument->place);
    if (parameter.type->has(holds_opaque)) {
      if (signature.function != nullptr && signature.function->qualifiers.instruction == nullptr) {
        check_opaque_argument(*argument, *signature.function->parameters[index]);
      }
      return argument;
    }
    if (signature.built_in != nullptr) context_.require_arithmetic(argument->place, *argument->type);
    if (parameter.passing == Passing::out) return argument;
    if (parameter.passing == Passing::inout) argument->flags &= ~flag::writeonly;
    Expr* value = as_type(context_, argument, parameter.type, "for an argument");
    if (value->is_error()) return value;
    if (parameter.passing == Passing::spread)
      return make_constructor(context_, argument->place, signature.result, {value});
    if (parameter.passing == Passing::constant && !value->is_known()) {
      return context_.fail(argument->place, "argument {} of {} must be a constant", index + 1, quoted(name_));
    }
    return parameter.passing == Passing::inout ? argument : value;
  }

  Expr* apply(const Signature& chosen) {
    if (chosen.built_in != nullptr) {
      if (!context_.require_stage(name_.place, chosen.built_in->stages, quoted(name_)))
        return context_.invalid(name_.place);
      const Language& language = context_.language;
      if (!language.allows(chosen.built_in->gate)) context_.require(name_.place, chosen.built_in->gate, quoted(name_));
      if (!language.allows(chosen.gate))
        context_.require(name_.place, chosen.gate, fmt::format("'{}'", describe(chosen, name_.text)));
    }
    for (size_t index = 0; index < arguments_.size(); ++index) arguments_[index] = fitted(chosen, index);
    if (std::ranges::any_of(arguments_, &Expr::is_error)) return context_.invalid(name_.place);

    Expr* call = context_.make(ExprKind::call, name_.place, chosen.result, arguments_);
    call->signature =
        chosen.function != nullptr ? &chosen.function->signature : &context_.unit.signatures.emplace_back(chosen);
    if (chosen.built_in != nullptr) {
      check_built_in_call(context_, *call);
      return fold(context_.unit, call);
    }
    call->flags = chosen.function->qualifiers.flags & flag::nonuniform;
    if (context_.function != nullptr) context_.function->calls.push_back(call);
    return call;
  }

  Context& context_;
  const Token& name_;
  Arguments arguments_;
  std::vector<Signature> candidates_;
};

}  // namespace

Expr* make_call(Context& context, const Token& name, Arguments arguments) {
  return Call(context, name, std::move(arguments)).resolve();
}

}  // namespace lanewise::glsl
