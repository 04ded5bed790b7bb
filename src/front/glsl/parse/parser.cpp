// Moving through the tokens, and getting over errors.
#include "front/glsl/parse/parser.h"

#include <algorithm>

#include "base/limits.h"

namespace lanewise::glsl {
namespace {

// Those that are neither types nor qualifiers, and then those that GLSL keeps for later.
// clang-format off
constexpr std::string_view keywords[] = {
  "break", "case", "continue", "default", "discard", "do", "else", "false", "for", "if", "layout", "precision", "return",
  "struct", "switch", "true", "while",
  "active", "asm", "atomic_uint", "attribute", "cast", "class", "common", "enum", "extern", "external", "filter", "fixed",
  "fvec2", "fvec3", "fvec4", "goto", "half", "hvec2", "hvec3", "hvec4", "inline", "input", "interface", "long", "namespace",
  "noinline", "output", "partition", "public", "sampler3DRect", "short", "sizeof", "static", "subroutine", "template",
  "this", "typedef", "union", "unsigned", "using", "varying",
};
// clang-format on

}  // namespace

Parser::Parser(Context& context, const TokenStream& stream)
    : context_(context), tokens_(stream.tokens), extension_lines_(stream.extension_lines) {
  obey_extension_lines();
}

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (++parser.depth_ <= limits::nesting_depth) return;
  parser.context_.report.give_up(parser.peek().place, "brackets and statements nest deeper than the limit of {}",
                                 limits::nesting_depth);
}

void Parser::obey_extension_lines() {
  for (; !extension_lines_.empty() && extension_lines_[0].before_token <= position_;
       extension_lines_ = extension_lines_.subspan(1)) {
    context_.language.set(extension_lines_[0].extension, extension_lines_[0].is_on);
  }
}

const Token& Parser::take() {
  const Token& token = peek();
  position_ += token.is_end() ? 0 : 1;
  // After a ';' or a '}', the checker has yet to see what it ends.
  if (!token.is(";") && !token.is("}")) obey_extension_lines();
  return token;
}

bool Parser::accept(std::string_view spelling) {
  if (!peek().is(spelling)) return false;
  take();
  return true;
}

const Token& Parser::expect(std::string_view spelling) {
  if (peek().is(spelling)) return take();
  // What is missing at the end of a line is shown there. The statement is taken to end, so the next one is read.
  if (const Token* last = position_ > 0 ? &tokens_[position_ - 1] : nullptr;
      last != nullptr && spelling == ";" && (peek().starts_line || peek().is("}"))) {
    Place end = last->place;
    end.offset += end.expansion == 0 ? last->text.size() : 0;
    context_.report.error(end, "expected ';' after {}", quoted(*last));
    return *last;
  }
  refuse(fmt::format("'{}'", spelling));
}

const Token& Parser::expect_name(std::string_view what) {
  if (is_free_name(peek())) return take();
  if (!peek().is_name()) refuse(what);
  context_.report.error(peek().place, "expected {}, but {} is a reserved word", what, quoted(peek()));
  throw SyntaxError();
}

void Parser::refuse(std::string_view expected) {
  context_.report.error(peek().place, "expected {}, but found {}", expected, quoted(peek()));
  if (peek().is_end()) throw GiveUp();
  throw SyntaxError();
}

// To after the ';' or the '}' that ends what began at `start`, or to the '}' of what is around it.
void Parser::skip_past_statement(size_t start) {
  int open_braces = 0;
  for (size_t index = start; index < position_; ++index)
    open_braces += tokens_[index].is("{") ? 1 : tokens_[index].is("}") ? -1 : 0;
  const bool is_loop_head = tokens_[start].is("for");
  while (!peek().is_end() && (open_braces > 0 || !peek().is("}") || position_ == start)) {
    const Token& token = take();
    open_braces += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    const bool may_go_on = peek().is(";") || peek().is("else") || peek().is(",") ||
                           (peek().is_name() && peek(1).is(";") && is_free_name(peek()));
    if (open_braces <= 0 && (token.is(";") ? !is_loop_head && !peek().is("else") : token.is("}") && !may_go_on)) return;
  }
}

const Parser::Word& Parser::word_of(const Token& token) {
  const auto [entry, is_new] = words_.try_emplace(token.text);
  if (is_new) {
    entry->second = {built_in_type_named(token.text, context_.unit.types), qualifier_word(token.text),
                     std::ranges::count(keywords, token.text) > 0};
  }
  return entry->second;
}

bool Parser::is_free_name(const Token& token) {
  if (!token.is_name()) return false;
  const Word& word = word_of(token);
  const Language& language = context_.language;
  return !word.is_keyword && (word.type.type == nullptr || !language.allows(word.type.gate)) &&
         (word.qualifier == nullptr || !language.allows(word.qualifier->gate));
}

void Parser::read_shader() {
  std::vector<Stmt*> nothing;
  while (obey_extension_lines(), !peek().is_end()) {
    const size_t start = position_;
    try {
      if (!accept(";")) declaration(nothing);
    } catch (const SyntaxError&) {
      skip_past_statement(start);
    }
  }
}

Expr* Parser::read_whole_expression() {
  try {
    Expr* whole = expression();
    if (!peek().is_end()) refuse("the end of the expression");
    return whole;
  } catch (const SyntaxError&) {
    return context_.invalid(peek().place);
  }
}

const Type* Parser::read_whole_type() {
  try {
    const Type* whole = type_specifier();
    if (!peek().is_end()) refuse("the end of the type");
    return whole;
  } catch (const SyntaxError&) {
    return simple_type(Kind::error);
  }
}

}  // namespace lanewise::glsl
