#include "front/glsl/preprocess/macros.h"

#include <algorithm>

#include "base/limits.h"
#include "front/glsl/preprocess/lexer.h"
#include "front/glsl/text/extensions.h"

namespace lanewise::glsl {
namespace {

bool is_computed(std::string_view name) { return name == "__LINE__" || name == "__FILE__"; }

bool are_alike(const Macro& a, const Macro& b) {
  const auto is_same = [&](const Token& x, const Token& y) {
    return x.text == y.text && (x.follows_space == y.follows_space || &x == a.body.data());
  };
  return a.takes_arguments == b.takes_arguments && a.parameters == b.parameters &&
         std::ranges::equal(a.body, b.body, is_same);
}

// Unlike C, GLSL's reference compiler joins all the words that a macro in an argument has become.
bool goes_on_pasting(const Token& left, const Token& next) {
  return left.is_name() && next.is_from_expanded_argument && (next.is_name() || next.kind == TokenKind::number);
}

// A long token takes as long to look up as several.
size_t weight_of(std::span<const Token> tokens) {
  size_t weight = 0;
  for (const Token& token : tokens) weight += 1 + token.text.size() / limits::token_bytes;
  return weight;
}

}  // namespace

bool Macros::check_is_free(const Token& name) {
  if (!name.is_name()) {
    report.error(name.place, "expected a macro's name, but found {}", quoted(name));
  } else if (name.is("defined") || is_computed(name.text) || name.is("__VERSION__")) {
    report.error(name.place, "'{}' belongs to the preprocessor", name.text);
  } else {
    return true;
  }
  return false;
}

bool Macros::read_parameters(Macro& macro, std::span<const Token>& rest) {
  macro.takes_arguments = true;
  for (size_t next = 1; next < rest.size(); next += 2) {
    const bool is_empty_list = next == 1 && rest[next].is(")");
    if (!is_empty_list) {
      if (!rest[next].is_name() || next + 1 == rest.size() || macro.parameters.size() == limits::macro_depth) break;
      if (std::ranges::count(macro.parameters, rest[next].text) > 0) {
        report.error(rest[next].place, "the macro has two parameters named '{}'", rest[next].text);
      }
      macro.parameters.push_back(rest[next].text);
      if (rest[next + 1].is(",")) continue;
      if (!rest[next + 1].is(")")) break;
    }
    rest = rest.subspan(is_empty_list ? 2 : next + 2);
    return true;
  }
  report.error(rest[0].place, "a macro's parameters are at most {} names between commas, and then ')'",
               limits::macro_depth);
  return false;
}

void Macros::define(std::span<const Token> line, Place directive) {
  Macro macro = {.name = line.empty() ? Token{.place = directive} : line[0]};
  if (!check_is_free(macro.name)) return;
  std::span<const Token> rest = line.subspan(1);
  if (!rest.empty() && rest[0].is("(") && !rest[0].follows_space && !read_parameters(macro, rest)) return;
  std::ranges::unique_copy(rest, std::back_inserter(macro.body),
                           [](const Token& a, const Token& b) { return a.is("##") && b.is("##"); });
  rest = macro.body;
  for (size_t index = 0; index < rest.size(); ++index) {
    const Token* next = index + 1 < rest.size() ? &rest[index + 1] : nullptr;
    if (rest[index].is("##") && (index == 0 || next == nullptr)) {
      report.error(rest[index].place, "'##' needs a token on each side");
      return;
    }
    if (rest[index].is("#") && macro.takes_arguments &&
        (next == nullptr || std::ranges::count(macro.parameters, next->text) == 0)) {
      report.error(rest[index].place, "'#' must be followed by one of the macro's parameters");
      return;
    }
  }
  if (const Macro* earlier = find(macro.name.text); earlier != nullptr && !are_alike(*earlier, macro)) {
    report.error(macro.name.place, "the macro '{}' is defined again, differently", macro.name.text);
    if (earlier->name.place.file != 0) report.note(earlier->name.place, "the first definition is here");
  }
  const std::string_view name = macro.name.text;
  defined_[name] = &all_.emplace_back(std::move(macro));
}

void Macros::predefine(std::string_view name, uint32_t value) {
  const Token number = {.text = keep(std::to_string(value)), .kind = TokenKind::number};
  defined_[name] = &all_.emplace_back(Macro{.name = {.text = name}, .body = {number}});
}

void Macros::undefine(const Token& name) {
  if (check_is_free(name)) defined_.erase(name.text);
}

Macro* Macros::find(std::string_view name) const {
  const auto found = defined_.find(name);
  return found != defined_.end() ? found->second : nullptr;
}

bool Macros::is_defined(std::string_view name) const {
  return defined_.contains(name) || is_computed(name) || extension_named(name).has_value();
}

void Macros::count_tokens(size_t count, Place place) {
  token_count_ += count;
  if (token_count_ <= limits::source_tokens) return;
  report.give_up(place, "with its macros and includes, the shader has more tokens than the limit of {}",
                 limits::source_tokens);
}

Expander::Expander(Macros& macros, std::span<const Token> tokens, Place end, uint32_t depth)
    : Expander(macros, [end] { return Token{.place = end}; }, depth) {
  macros.count_tokens(tokens.size(), end);
  replacements_.push_back({.tokens = {tokens.begin(), tokens.end()}});
}

Expander::~Expander() {
  for (const Replacement& replacement : replacements_) {
    if (replacement.macro != nullptr) replacement.macro->is_being_expanded = false;
  }
}

Token Expander::next_unexpanded() {
  for (; !replacements_.empty(); replacements_.pop_back()) {
    Replacement& top = replacements_.back();
    if (top.next < top.tokens.size()) return top.tokens[top.next++];
    if (top.macro != nullptr) top.macro->is_being_expanded = false;
  }
  return input_();
}

Token Expander::next() {
  while (true) {
    Token token = next_unexpanded();
    if (!token.is_name() || token.is_spent) return token;
    Macro* macro = macros_.find(token.text);
    if (macro == nullptr) return with_built_in_value(token);
    token.is_spent = macro->is_being_expanded;
    if (token.is_spent || !try_expand(token, *macro)) return token;
  }
}

Token Expander::with_built_in_value(Token token) {
  if (!is_computed(token.text) && !extension_named(token.text)) return token;
  const uint32_t value = token.is("__LINE__")
                             ? macros_.places.line_in_shader(macros_.places.outside_macros(token.place))
                         : token.is("__FILE__") ? macros_.source_number
                                                : 1;
  token.text = macros_.keep(std::to_string(value));
  token.kind = TokenKind::number;
  return token;
}

bool Expander::try_expand(const Token& name, Macro& macro) {
  std::optional<std::vector<Tokens>> arguments = std::vector<Tokens>();
  if (macro.takes_arguments) {
    const Token after = next_unexpanded();
    if (!after.is("(")) {
      replacements_.push_back({.tokens = {after}});
      return false;
    }
    arguments = read_arguments(name, macro);
    if (!arguments) return true;
  }
  if (depth_ + replacements_.size() >= limits::macro_depth) {
    macros_.report.give_up(name.place, "macros nest deeper than the limit of {}", limits::macro_depth);
  }
  Tokens tokens = substitute(name, macro, *arguments);
  macro.is_being_expanded = true;
  replacements_.push_back({&macro, std::move(tokens)});
  return true;
}

std::optional<std::vector<Tokens>> Expander::read_arguments(const Token& name, const Macro& macro) {
  std::vector<Tokens> arguments(1);
  size_t depth = 0;
  for (Token token = next_unexpanded(); depth > 0 || !token.is(")"); token = next_unexpanded()) {
    if (token.is_end()) macros_.report.give_up(name.place, "the arguments of the macro '{}' have no ')'", name.text);
    depth += token.is("(") ? 1 : 0;
    depth -= token.is(")") ? 1 : 0;
    if (depth == 0 && token.is(",")) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  }
  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (arguments.size() == macro.parameters.size()) return arguments;
  macros_.report
      .error(name.place, "the macro '{}' takes {} argument{}, but has {}", name.text, macro.parameters.size(),
             macro.parameters.size() == 1 ? "" : "s", arguments.size())
      .note(macro.name.place, "it is defined here");
  throw GiveUp();
}

Tokens Expander::expand_alone(const Tokens& argument, Place place, uint32_t expansion) {
  Expander inner(macros_, argument, place, depth_ + replacements_.size());
  Tokens tokens;
  for (Token token = inner.next(); !token.is_end(); token = inner.next()) {
    token.is_from_expanded_argument |= token.place.expansion > expansion;
    tokens.push_back(token);
  }
  return tokens;
}

Tokens Expander::substitute(const Token& name, const Macro& macro, const std::vector<Tokens>& arguments) {
  const uint32_t expansion = macros_.places.add_expansion(name.text, name.place);
  const auto parameter_at = [&](size_t index) -> size_t {
    return std::ranges::find(macro.parameters, macro.body[index].text) - macro.parameters.begin();
  };
  std::vector<std::optional<Tokens>> expanded(arguments.size());
  Tokens result;
  bool has_left = false;  // whether there is a token for the next ## to join
  for (size_t index = 0; index < macro.body.size(); ++index) {
    const bool joins = macro.body[index].is("##");
    index += joins ? 1 : 0;
    Token token = macro.body[index];
    token.place = token.place.file != 0 ? Place{token.place.file, token.place.offset, expansion} : name.place;
    std::span<const Token> pieces = {&token, 1};
    if (macro.takes_arguments && token.is("#")) {
      token = spelled(arguments[parameter_at(++index)], token.place);
    } else if (const size_t parameter = parameter_at(index); parameter < arguments.size()) {
      const bool is_raw = joins || (index + 1 < macro.body.size() && macro.body[index + 1].is("##"));
      if (!is_raw && !expanded[parameter])
        expanded[parameter] = expand_alone(arguments[parameter], name.place, expansion);
      pieces = is_raw ? arguments[parameter] : *expanded[parameter];
    }
    macros_.count_tokens(weight_of(pieces) + 1, name.place);
    bool pastes = joins && has_left && !pieces.empty();
    has_left = !pieces.empty() || (joins && has_left);
    for (; pastes; pastes = !pieces.empty() && goes_on_pasting(result.back(), pieces[0])) {
      paste(result.back(), pieces[0]);
      pieces = pieces.subspan(1);
    }
    result.insert(result.end(), pieces.begin(), pieces.end());
  }
  macros_.count_tokens(1, name.place);
  return result;
}

void Expander::paste(Token& left, const Token& right) {
  // Text that doubles at each level counts as the tokens that it would have been.
  macros_.count_tokens(left.text.size() + right.text.size(), left.place);
  const std::string_view text = macros_.keep(std::string(left.text).append(right.text));
  const Token joined = Lexer(text, 0).next();
  if (joined.text != text || joined.kind == TokenKind::stray) {
    macros_.report.error(left.place, "'##' makes '{}', which is not one token", text);
    return;
  }
  left = {text, left.place, joined.kind};
}

Token Expander::spelled(std::span<const Token> tokens, Place place) {
  std::string text = "\"";
  for (const Token& token : tokens) {
    macros_.count_tokens(token.text.size(), place);
    if (token.follows_space && &token != tokens.data()) text += ' ';
    for (const char letter : token.text) text.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
  }
  return {macros_.keep(text + '"'), place, TokenKind::string};
}

}  // namespace lanewise::glsl
