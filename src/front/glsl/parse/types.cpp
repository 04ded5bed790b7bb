// Types and qualifiers.
#include "front/glsl/check/conversions.h"
#include "front/glsl/parse/parser.h"

namespace lanewise::glsl {
namespace {

bool is_spirv_qualifier(const Token& token) {
  return token.is("spirv_instruction") || token.is("spirv_storage_class") || token.is("spirv_decorate") ||
         token.is("spirv_decorate_id") || token.is("spirv_decorate_string") || token.is("spirv_execution_mode") ||
         token.is("spirv_execution_mode_id");
}

bool is_old_storage(const Language& language, const Token& token) {
  return !language.is_es && language.version < 420 &&
         (token.is("varying") || (token.is("attribute") && language.stage == in_vertex));
}

}  // namespace

bool Parser::is_at_type() {
  if (!peek().is_name()) return false;
  if (const Symbol* symbol = context_.scopes.find(peek().text)) return symbol->type != nullptr;
  return word_of(peek()).type.type != nullptr || peek().is("struct") || peek().is("spirv_type");
}

// A word whose gate is shut counts if it has no other meaning and a declaration could follow, so as to say what it
// needs.
bool Parser::is_at_qualifier() {
  const Token& token = peek();
  if (!token.is_name() || context_.scopes.find(token.text) != nullptr) return false;
  if (token.is("layout") || is_spirv_qualifier(token) || is_old_storage(context_.language, token)) return true;
  const QualifierWord* word = word_of(token).qualifier;
  return word != nullptr && (context_.language.allows(word->gate) || peek(1).is_name() || token.is("nonuniformEXT"));
}

const Type* Parser::type_specifier() {
  const Place place = peek().place;
  const Type* element = type_name();
  return array_type(context_, place, element, lengths());
}

const Type* Parser::type_name() {
  const Token& token = peek();
  if (token.is("struct")) return struct_type();
  if (token.is("spirv_type")) return context_.unit.types.spirv(spirv_arguments(take()));
  if (is_at_type()) {
    if (const Symbol* symbol = context_.scopes.find(take().text)) return symbol->type;
    const NamedType& named = word_of(token).type;
    context_.require(token.place, named.gate, quoted(token));
    if (named.type->is(Kind::subpass)) context_.require_stage(token.place, in_fragment, quoted(token));
    return named.type;
  }
  if (token.is("atomic_uint") || token.is("subroutine")) {
    context_.report.error(token.place, "Vulkan has no {}", quoted(token));
    throw SyntaxError();
  }
  if (!is_free_name(token) || !peek(1).is_name()) refuse("a type");
  Suggestion meant(take().text);
  context_.scopes.suggest(meant, [](const Symbol& symbol) { return symbol.type != nullptr; });
  for (const char* usual : {"float",   "double",  "int",    "uint",   "bool",  "void",   "vec2",  "vec3", "vec4",
                            "ivec2",   "ivec3",   "ivec4",  "uvec2",  "uvec3", "uvec4",  "mat3",  "mat4", "sampler2D",
                            "image2D", "uniform", "buffer", "shared", "const", "struct", "return"}) {
    meant.consider(usual);
  }
  return context_.fail(token.place, "{} is not a type{}", quoted(token), meant.text())->type;
}

const Type* Parser::struct_type() {
  const Nested nested(*this);
  const Place place = take().place;
  const Token name = peek().is("{") ? Token{.place = place} : expect_name("the struct's name");
  return declare_struct(context_, name, members());
}

std::vector<Expr*> Parser::lengths() {
  std::vector<Expr*> all;
  while (accept("[")) {
    all.push_back(peek().is("]") ? nullptr : assignment());
    expect("]");
  }
  return all;
}

std::vector<Declarator> Parser::members() {
  expect("{");
  std::vector<Declarator> all;
  while (!accept("}")) {
    const Qualifiers given = qualifiers();
    if (peek().is("struct"))
      context_.report.error(peek().place, "a struct cannot be defined inside a struct or a block");
    const Type* type = type_specifier();
    do {
      all.push_back(declarator(given, type, true));
    } while (accept(","));
    expect(";");
  }
  return all;
}

Qualifiers Parser::qualifiers() {
  Qualifiers all = {peek().place};
  while (is_at_qualifier()) {
    const Token& token = take();
    if (token.is("layout")) {
      layout(all);
    } else if (token.text.starts_with("spirv_decorate")) {
      all.decorations.push_back(&spirv_arguments(token));
    } else if (token.text.starts_with("spirv_execution_mode")) {
      context_.unit.spirv_modes.push_back(&spirv_arguments(token));
    } else if (is_spirv_qualifier(token)) {
      (token.is("spirv_instruction") ? all.instruction : all.storage_class) = &spirv_arguments(token);
    } else {
      add_qualifier_word(all, token);
    }
  }
  return all;
}

void Parser::add_qualifier_word(Qualifiers& qualifiers, const Token& token) {
  const bool is_old_output = token.is("varying") && context_.language.stage == in_vertex;
  const QualifierWord* known = word_of(token).qualifier;
  const QualifierWord& word = known != nullptr ? *known : *qualifier_word(is_old_output ? "out" : "in");
  context_.require(token.place, word.gate, quoted(token));
  const Flags group = (word.flag & flag::interpolation) != 0               ? flag::interpolation
                      : (word.flag & flag::auxiliary) != 0                 ? flag::auxiliary
                      : (word.flag & (flag::scoped | flag::coherent)) != 0 ? flag::scoped | flag::coherent
                                                                           : word.flag;
  const auto [first, second] = std::minmax(qualifiers.storage, word.storage);
  const bool is_in_and_out = first == Storage::in && second == Storage::out;
  if (qualifiers.has(group) || (first != Storage::none && !is_in_and_out) ||
      (word.precision != Precision::none && qualifiers.precision != Precision::none)) {
    context_.report.error(token.place, "{} comes after another qualifier of its kind", quoted(token));
    return;
  }
  qualifiers.flags |= word.flag;
  qualifiers.storage = is_in_and_out ? Storage::inout : second;
  qualifiers.precision = std::max(qualifiers.precision, word.precision);
}

void Parser::layout(Qualifiers& qualifiers) {
  expect("(");
  do {
    if (!peek().is_name()) refuse("the name of a layout");
    const Token& name = take();
    add_layout(context_, qualifiers, name, accept("=") ? assignment() : nullptr);
  } while (accept(","));
  expect(")");
}

void Parser::spirv_setting(SpirvInstruction& instruction) {
  const Token& name = take();
  take();
  const bool is_list = name.is("extensions") || name.is("capabilities");
  if (is_list) expect("[");
  do {
    if (name.is("id") || name.is("capabilities")) {
      const uint32_t number = as_count(context_, assignment(), quoted(name)).value_or(0);
      (is_list ? instruction.capabilities.emplace_back() : instruction.opcode) = number;
    } else if (peek().kind == TokenKind::string && (name.is("set") || name.is("extensions"))) {
      (is_list ? instruction.extensions.emplace_back() : instruction.set) = string()->text;
    } else {
      refuse("'id = N', 'set = \"NAME\"', 'extensions = [...]' or 'capabilities = [...]'");
    }
  } while (is_list && accept(","));
  if (is_list) expect("]");
}

SpirvInstruction& Parser::spirv_arguments(const Token& keyword) {
  const Nested nested(*this);
  context_.require(keyword.place, gates::intrinsics, quoted(keyword));
  SpirvInstruction& instruction = context_.unit.instructions.emplace_back();
  const bool is_type = keyword.is("spirv_type");
  bool has_number = is_type || keyword.is("spirv_instruction");
  expect("(");
  do {
    if (peek().is_name() && peek(1).is("=")) {
      spirv_setting(instruction);
    } else if (!std::exchange(has_number, true)) {
      instruction.opcode = as_count(context_, assignment(), "this number").value_or(0);
    } else if (is_type && is_at_type() && !peek(1).is("(")) {
      instruction.operands.push_back({.type = type_specifier()});
    } else {
      const bool is_id = keyword.text.ends_with("_id") || accept("spirv_id") || (is_type && is_free_name(peek()));
      const Expr* value = assignment();
      const bool is_global = value->kind == ExprKind::variable && value->variable->is_global;
      const bool fits = is_id ? value->has_value() || is_global
                              : value->kind == ExprKind::string || (value->is_known() && value->type->is_scalar());
      if (!fits && !value->is_error()) context_.report.error(value->place, "this must be a constant");
      instruction.operands.push_back({value, nullptr, is_id});
    }
  } while (accept(","));
  expect(")");
  return instruction;
}

}  // namespace lanewise::glsl
