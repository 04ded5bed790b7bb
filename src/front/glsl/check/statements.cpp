#include "front/glsl/check/statements.h"

#include <algorithm>

#include "base/limits.h"
#include "front/glsl/check/conversions.h"
#include "spirv/newer.h"

namespace lanewise::glsl {
namespace {

struct Hint {
  std::string_view name;
  bool is_for_loops = false;
  uint32_t bit = 0;
  bool has_value = false;
  uint32_t excludes = 0;
  uint8_t spirv_minor = 0;
};

// The bits are those of SPIR-V's loop and selection controls.
constexpr Hint hints[] = {
    {"flatten", false, 0x1, false, 0x2},
    {"dont_flatten", false, 0x2, false, 0x1},
    {"branch", false, 0x2, false, 0x1},
    {"unroll", true, 0x1, false, 0x2},
    {"dont_unroll", true, 0x2, false, 0x181},
    {"loop", true, 0x2, false, 0x181},
    {"dependency_infinite", true, 0x4, false, 0x8, 1},
    {"dependency_length", true, 0x8, true, 0x4, 1},
    {"min_iterations", true, 0x10, true, 0, 4},
    {"max_iterations", true, 0x20, true, 0, 4},
    {"iteration_multiple", true, 0x40, true, 0, 4},
    {"peel_count", true, 0x80, true, 0x2, 4},
    {"partial_count", true, 0x100, true, 0x2, 4},
};

}  // namespace

Stmt* make_return(Context& context, Place place, Expr* value) {
  const Type* result = context.function->signature.result;
  context.function_returns_value |= value != nullptr;
  if (value == nullptr && !result->is(Kind::none) && !result->is(Kind::error)) {
    context.report.error(place, "'{}' must return a {}", context.function->name, quoted(result));
  } else if (value != nullptr && result->is(Kind::none)) {
    if (!value->is_error())
      context.report.error(value->place, "'{}' is 'void', so it returns no value", context.function->name);
  } else if (value != nullptr) {
    value = as_type(context, value, result, "for the result");
  }
  return context.statement(StmtKind::return_, place, value);
}

void check_switch(Context& context, Stmt& stmt) {
  const auto is_word = [](const Type& type) {
    return type.is_scalar() && type.is_integral() && bits_of(type.scalar) == 32;
  };
  stmt.expr = as_value(context, stmt.expr);
  if (!stmt.expr->is_error() && !is_word(*stmt.expr->type)) {
    context.report.error(stmt.expr->place, "a switch chooses by an 'int' or a 'uint', not by {}",
                         quoted(stmt.expr->type));
  }
  const auto does_nothing = [](const Stmt* each) {
    return each->kind == StmtKind::declaration && each->expr == nullptr;
  };
  stmt.body.erase(stmt.body.begin(), std::ranges::find_if_not(stmt.body, does_nothing));
  if (!stmt.body.empty() && stmt.body[0]->kind != StmtKind::label)
    context.report.error(stmt.body[0]->place, "a switch starts with a label");

  std::map<std::optional<uint32_t>, Place> seen;
  for (const Stmt* label : stmt.body) {
    if (label->kind != StmtKind::label || (label->expr != nullptr && label->expr->is_error())) continue;
    if (label->expr != nullptr && (!label->expr->is_known() || !is_word(*label->expr->type))) {
      context.report.error(label->expr->place, "a case must be a constant 'int' or 'uint'");
      continue;
    }
    const auto [first, is_new] = seen.emplace(
        label->expr != nullptr ? std::optional<uint32_t>(label->expr->value[0]) : std::nullopt, label->place);
    if (!is_new)
      context.report.error(label->place, "the switch has this label twice").note(first->second, "the first is here");
  }
  if (seen.size() > limits::switch_cases)
    context.report.error(stmt.place, "the switch has more cases than the limit of {}", limits::switch_cases);
}

void apply_attributes(Context& context, Stmt& stmt, const std::vector<Attribute>& attributes) {
  for (const auto& [name, arguments] : attributes) {
    context.require(name.place, only_with(Extension::EXT_control_flow_attributes), "an attribute of a statement");
    const Hint* hint = std::ranges::find(hints, name.text, &Hint::name);
    if (hint == std::end(hints) || hint->is_for_loops != (stmt.kind == StmtKind::loop) ||
        arguments.size() != (hint->has_value ? 1 : 0))
      continue;
    const std::optional<uint32_t> value =
        hint->has_value ? as_count(context, arguments[0], quoted(name)) : std::nullopt;
    const bool is_excluded =
        std::ranges::any_of(stmt.hints, [&](const auto& given) { return (given.first & hint->excludes) != 0; });
    if (!is_excluded && value != 0 && context.language.env.spirv_minor >= hint->spirv_minor)
      stmt.hints[hint->bit] = value;
  }
}

void apply_attributes(Context& context, const Function& function, const std::vector<Attribute>& attributes) {
  for (const auto& [name, arguments] : attributes) {
    const bool is_maximal = name.is("maximally_reconverges");
    if (!is_maximal && !name.is("subgroup_uniform_control_flow")) continue;
    context.require(
        name.place,
        only_with(is_maximal ? Extension::EXT_maximal_reconvergence : Extension::EXT_subgroup_uniform_control_flow),
        quoted(name));
    if (function.name != "main") continue;
    context.unit.modes.push_back(is_maximal ? spirv::newer::MaximallyReconvergesKHR
                                            : spv::ExecutionMode::SubgroupUniformControlFlowKHR);
  }
}

}  // namespace lanewise::glsl
