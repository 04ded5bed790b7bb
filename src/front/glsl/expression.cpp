#include "front/glsl/expression.h"

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/compilation.h"
#include "front/glsl/parse/parser.h"

namespace lanewise::glsl {
namespace {

using spirv::ValueLayout;

constexpr Arrangement packed = {Packing::scalar};

spirv::ScalarKind kind_of(Scalar scalar) {
  using enum spirv::ScalarKind;
  return is_float(scalar)     ? floating_point
         : is_signed(scalar)  ? signed_integer
         : is_integer(scalar) ? unsigned_integer
                              : boolean;
}

class ExpressionReader {
 public:
  explicit ExpressionReader(Compilation& compilation) : compilation_(compilation), context_(compilation.context) {
    for (const Variable* global : context_.unit.globals) {
      set_ = std::max(set_, global->qualifiers.get(LayoutId::set).value_or(0) + 1);
    }
  }

  Result<Expression> read(const std::string& text, std::span<const TypedName> scope) {
    const Scopes::Inner inner(context_.scopes);
    ValueLayout scope_layout = scope.empty() ? ValueLayout() : declare_scope(scope);
    Function& entry = context_.unit.functions.emplace_back(Function{"main", {}, {simple_type(Kind::none)}});
    context_.function = &entry;
    const TokenStream tokens = compilation_.preprocessor.read_more(make_source("<expression>", text));
    Expr* value = Parser(context_, tokens).read_whole_expression();
    Expr* effect = value->type->is(Kind::none) ? value : store_result(as_value(context_, value));
    entry.body = context_.statement(StmtKind::block, {});
    entry.body->body = {context_.statement(StmtKind::expression, value->place, effect)};
    spirv::Module module = LW_TRY(compilation_.finish(entry, true));
    return Expression{std::move(module), set_, layout_of(*value->type), std::move(scope_layout)};
  }

 private:
  ValueLayout declare_scope(std::span<const TypedName> scope) {
    std::vector<Variable> members;
    for (const auto& [name, spelling] : scope) {
      const TokenStream tokens = compilation_.preprocessor.read_more(make_source("<type of " + name + ">", spelling));
      const Type* type = Parser(context_, tokens).read_whole_type();
      check_storable(tokens.tokens[0].place, *type);
      members.push_back({name, tokens.tokens[0].place, type});
    }
    Variable& buffer = add_buffer("Scope", std::move(members), Expression::scope_binding);
    for (uint32_t index = 0; index < scope.size(); ++index) {
      const Variable& member = buffer.type->structure->members[index];
      context_.declare({member.name, member.place}, {.variable = &buffer, .member = index});
    }
    return layout_of(*buffer.type);
  }

  Expr* store_result(Expr* value) {
    check_storable(value->place, *value->type);
    Variable& buffer = add_buffer("Result", {{"(result)", {}, value->type}}, Expression::result_binding);
    Expr* target = make_member(context_, refer_to(context_, buffer, {}), 0, {});
    return context_.make(ExprKind::assign, value->place, value->type, {target, value});
  }

  void check_storable(Place place, const Type& type) {
    if (type.is(Kind::error)) throw GiveUp();
    const bool is_data = type.scalars != 0 && !type.without_arrays()->is(Kind::spirv);
    if (!is_data || type.has(holds_opaque | holds_unsized_array | holds_specialized_array)) {
      context_.report.give_up(place, "a value of {} cannot be passed in or out", quoted(&type));
    }
    if (context_.layout.extent_of(type, packed).size > limits::source_bytes) {
      context_.report.give_up(place, "the value is larger than the limit of {} MiB", limits::source_bytes >> 20);
    }
  }

  Variable& add_buffer(std::string_view name, std::vector<Variable> members, uint32_t binding) {
    Qualifiers qualifiers = {.storage = Storage::buffer};
    qualifiers.set(LayoutId::packing, static_cast<uint32_t>(packed.packing));
    qualifiers.set(LayoutId::set, set_);
    qualifiers.set(LayoutId::binding, binding);
    Unit& unit = context_.unit;
    Structure& block = unit.structures.emplace_back(Structure{name, {}, std::move(members), true, qualifiers});
    block.type = unit.types.structure(block);
    Variable& buffer =
        unit.variables.emplace_back(Variable{.type = block.type, .qualifiers = qualifiers, .is_global = true});
    context_.add_global(buffer);
    return buffer;
  }

  ValueLayout layout_of(const Type& type) {
    ValueLayout layout = {name_of(type)};
    if (type.is(Kind::reference)) {
      layout.scalar = {spirv::ScalarKind::pointer, 64};
    } else if (type.is_scalar()) {
      layout.scalar = {kind_of(type.scalar), static_cast<uint8_t>(bits_of(type.scalar))};
    } else if (type.is(Kind::structure)) {
      for (uint32_t index = 0; index < type.part_count(); ++index) {
        ValueLayout& member = layout.parts.emplace_back(layout_of(*type.part(index)));
        member.name = type.structure->members[index].name;
        member.offset = context_.layout.offsets_of(*type.structure, packed)[index];
      }
    } else if (!type.is(Kind::none)) {
      layout.count = type.part_count();
      layout.stride = type.is_vector() ? bits_of(type.scalar) / 8 : context_.layout.extent_of(type, packed).stride;
      layout.parts = {layout_of(*type.part(0))};
    }
    return layout;
  }

  Compilation& compilation_;
  Context& context_;
  uint32_t set_ = 0;
};

}  // namespace

Result<Expression> compile_expression(const std::shared_ptr<const Source>& shader, const Options& options,
                                      const std::string& text, std::span<const TypedName> scope) {
  Compilation compilation(options);
  try {
    compilation.read_shader(shader);
    if (compilation.report.error_count() != 0) return compilation.failure();
    compilation.preprocessor.forget_lacking_extension();
    return ExpressionReader(compilation).read(text, scope);
  } catch (const GiveUp&) {
    return compilation.failure();
  }
}

}  // namespace lanewise::glsl
