#include "front/glsl/preprocess/preprocessor.h"

#include <algorithm>

#include "base/files.h"
#include "base/limits.h"
#include "front/glsl/preprocess/condition.h"
#include "front/glsl/preprocess/literals.h"

namespace lanewise::glsl {
namespace {

constexpr std::array desktop_versions = {140U, 150U, 330U, 400U, 410U, 420U, 430U, 440U, 450U, 460U};

std::string joined(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.text;
  return text;
}

}  // namespace

Preprocessor::Preprocessor(Places& places, Report& report, Language& language, const Options& options)
    : places_(places),
      report_(report),
      language_(language),
      options_(options),
      macros_(places, report),
      includes_(options.include_folders) {}

TokenStream Preprocessor::read_shader(const std::shared_ptr<const Source>& source) {
  const uint32_t file = places_.open(source, {}, {options_.first_line, options_.line_count});
  files_ = {{Lexer(places_.text(file), file)}};
  read_version();
  macros_.predefine("__VERSION__", language_.version);
  macros_.predefine("VULKAN", 100);
  macros_.predefine("GL_FRAGMENT_PRECISION_HIGH", 1);
  macros_.predefine(language_.is_es ? "GL_ES" : "GL_core_profile", 1);
  macros_.predefine(language_.stage == in_vertex     ? "GL_VERTEX_SHADER"
                    : language_.stage == in_fragment ? "GL_FRAGMENT_SHADER"
                                                     : "GL_COMPUTE_SHADER",
                    1);
  define_from_options();
  return read_all();
}

TokenStream Preprocessor::read_more(const std::shared_ptr<const Source>& source) {
  const uint32_t file = places_.open(source);
  files_ = {{Lexer(places_.text(file), file)}};
  return read_all();
}

void Preprocessor::read_version() {
  Lexer ahead = files_.back().lexer;
  const Token hash = ahead.next();
  if (!hash.is("#") || ahead.is_at_line_end() || !ahead.next().is("version")) return;
  files_.back().lexer = ahead;
  const Tokens line = read_line();
  const Result<Number> number = read_number(line.empty() ? "x" : line[0].text);
  if (!number || number->is_real) report_.give_up(hash.place, "'#version' needs a number, such as 450");
  const std::string_view profile = line.size() > 1 ? line[1].text : "";
  language_.version = number->whole;
  language_.is_es = profile == "es";

  const bool is_es_number = number->whole == 310 || number->whole == 320;
  if (is_es_number && !language_.is_es)
    report_.give_up(line[0].place, "version {} must be followed by 'es'", number->whole);
  if (!is_es_number && (language_.is_es || std::ranges::count(desktop_versions, number->whole) == 0)) {
    report_.give_up(line[0].place, "Vulkan takes the versions 140, 150, 330, 400 to 460, 310 es and 320 es");
  }
  if (line.size() > 2 || (line.size() == 2 && profile != "es" && profile != "core" && profile != "compatibility")) {
    report_.error(line.back().place, "a version may be followed only by 'core', 'compatibility' or 'es'");
  } else if (line.size() == 2 && language_.version < 150) {
    report_.error(line[1].place, "a version before 150 has no profile");
  }
  if (language_.is_es && places_.line_in_shader(hash.place) != 1) {
    report_.error(hash.place, "in GLSL ES, '#version' must be on the first line");
  }
}

void Preprocessor::define_from_options() {
  for (const std::string_view define : options_.defines) {
    const size_t equals = define.find('=');
    const std::string_view head = define.substr(0, equals);
    const std::string_view name = head.substr(0, head.find('('));
    const std::string_view value = equals == std::string_view::npos ? "1" : define.substr(equals + 1);
    const Token first = Lexer(name, 0).next();
    if (!first.is_name() || first.text != name || define.find_first_of("\r\n") != std::string_view::npos ||
        value.ends_with('\\')) {
      report_.give_up({}, "the definition '{}' is not NAME or NAME=VALUE on one line", define);
    }
    const uint32_t file = places_.open(make_source("<command line>", fmt::format("#define {} {}", head, value)));
    files_.push_back({Lexer(places_.text(file), file)});
    files_.back().lexer.next();
    obey_directive();
    files_.pop_back();
  }
}

TokenStream Preprocessor::read_all() {
  Expander expander(macros_, [this] { return next_unexpanded(); });
  while (stream_.tokens.empty() || !stream_.tokens.back().is_end()) {
    const Token token = expander.next();
    if (token.kind != TokenKind::stray) {
      stream_.tokens.push_back(token);
    } else if (token.is("/*") || token.text.starts_with('"')) {
      report_.give_up(token.place, "this {} has no end", token.is("/*") ? "comment" : "string");
    } else {
      const auto byte = static_cast<unsigned char>(token.text[0]);
      const bool is_printable = byte >= ' ' && byte != 0x7F && (byte < 0x80 || token.text.size() > 1);
      const std::string shown = is_printable ? quoted(token) : fmt::format("the byte 0x{:02X}", byte);
      report_.error(token.place, "GLSL has no use for {}", token.is("\u00A0") ? "a no-break space" : shown);
    }
  }
  return std::exchange(stream_, {});
}

Token Preprocessor::next_unexpanded() {
  while (true) {
    const Token token = files_.back().lexer.next();
    macros_.count_tokens(1, token.place);
    if (token.starts_line && token.is("#")) {
      obey_directive();
    } else if (token.is_end()) {
      if (conditionals_.size() > files_.back().outer_conditionals) {
        report_.give_up(conditionals_.back().start, "this has no '#endif'");
      }
      if (files_.size() == 1) return token;
      files_.pop_back();
    } else if (!is_skipping()) {
      return token;
    }
  }
}

Tokens Preprocessor::read_line() {
  Tokens line;
  while (!files_.back().lexer.is_at_line_end()) {
    line.push_back(files_.back().lexer.next());
    macros_.count_tokens(1, line.back().place);
    if (line.back().is("/*")) report_.give_up(line.back().place, "this comment has no end");
  }
  return line;
}

void Preprocessor::expect_line_end(const Token& token, const Token& directive) {
  if (!token.is_end())
    report_.error(token.place, "expected the line of '#{}' to end before {}", directive.text, quoted(token));
}

void Preprocessor::obey_directive() {
  Lexer& lexer = files_.back().lexer;
  if (lexer.is_at_line_end()) return;
  const Token directive = lexer.next();
  if (obey_conditional(directive)) return;
  if (!is_skipping() && directive.is("include")) return obey_include(directive);
  if (!is_skipping() && directive.is("error")) report_.give_up(directive.place, "#error {}", lexer.rest_of_line().text);

  const Tokens line = read_line();
  if (is_skipping()) return;
  if (directive.is("define")) return macros_.define(line, directive.place);
  if (directive.is("extension")) return obey_extension(directive, line);
  if (directive.is("line")) return obey_line(directive, line);
  if (directive.is("pragma")) return obey_pragma(directive, line);
  if (directive.is("undef")) {
    macros_.undefine(line.empty() ? Token{.place = directive.place} : line[0]);
    if (line.size() > 1) expect_line_end(line[1], directive);
  } else if (directive.is("version")) {
    report_.error(directive.place, "'#version' must come before anything else");
  } else {
    Suggestion meant(directive.text);
    for (const char* name :
         {"define", "undef", "ifdef", "ifndef", "else", "elif", "endif", "include", "extension", "pragma", "version"}) {
      meant.consider(name);
    }
    report_.error(directive.place, "there is no directive '#{}'{}", directive.text, meant.text());
  }
}

bool Preprocessor::test(const Token& directive, const Tokens& line) {
  if (directive.is("if") || directive.is("elif")) {
    Condition condition(macros_, line, directive.place, language_.is_es);
    const bool holds = condition.evaluate() != 0;
    expect_line_end(condition.next(), directive);
    return holds;
  }
  if (line.empty() || !line[0].is_name()) report_.error(directive.place, "'#{}' needs a macro's name", directive.text);
  if (line.size() > 1) expect_line_end(line[1], directive);
  return !line.empty() && macros_.is_defined(line[0].text) == directive.is("ifdef");
}

bool Preprocessor::obey_conditional(const Token& directive) {
  const bool opens = directive.is("if") || directive.is("ifdef") || directive.is("ifndef");
  if (!opens && !directive.is("elif") && !directive.is("else") && !directive.is("endif")) return false;
  const Tokens line = read_line();
  if (opens) conditionals_.push_back({.start = directive.place, .is_settled = is_skipping()});
  if (conditionals_.size() == files_.back().outer_conditionals) {
    report_.error(directive.place, "'#{}' has no '#if'", directive.text);
    return true;
  }
  Conditional& conditional = conditionals_.back();
  if ((directive.is("else") || directive.is("endif")) && !line.empty()) expect_line_end(line[0], directive);
  if (directive.is("endif")) {
    conditionals_.pop_back();
    return true;
  }
  if (std::exchange(conditional.has_else, directive.is("else")))
    report_.error(directive.place, "'#{}' comes after '#else'", directive.text);
  conditional.is_taking = !conditional.is_settled && (directive.is("else") || test(directive, line));
  conditional.is_settled |= conditional.is_taking;
  return true;
}

void Preprocessor::obey_include(const Token& directive) {
  const Token file = files_.back().lexer.rest_of_line();
  const bool is_local = file.text.starts_with('"') && file.text.ends_with('"');
  if (file.text.size() < 3 || !(is_local || (file.text.starts_with('<') && file.text.ends_with('>')))) {
    report_.give_up(file.place, "'#include' takes \"FILE\" or <FILE>");
  }
  if (files_.size() > limits::include_depth) {
    report_.give_up(file.place, "includes nest deeper than the limit of {}", limits::include_depth);
  }
  std::vector<const Source*> includers;
  for (Place place = directive.place; is_local && place.file != 0; place = places_.included_at(place.file)) {
    includers.push_back(places_.source(place.file).get());
  }
  const auto source = includes_.read(std::string(file.text.substr(1, file.text.size() - 2)), includers);
  if (!source) {
    const Diagnostic& cause = source.error().diagnostics[0];
    report_.give_up(file.place, "{}{}", cause.location.source ? cause.location.source->name + ": " : "", cause.message);
  }
  if (read_once_.contains(source->get())) return;
  const uint32_t number = places_.open(*source, file.place);
  files_.push_back({Lexer(places_.text(number), number), conditionals_.size()});
}

void Preprocessor::obey_extension(const Token& directive, const Tokens& line) {
  constexpr std::array<std::string_view, 4> behaviours = {"require", "enable", "warn", "disable"};
  if (line.size() != 3 || !line[0].is_name() || !line[1].is(":") || std::ranges::count(behaviours, line[2].text) == 0) {
    report_.error(directive.place, "expected '#extension NAME : require', or 'enable', 'warn' or 'disable'");
    return;
  }
  const Token& name = line[0];
  const bool is_on = !line[2].is("disable");
  const std::optional<Extension> extension = name.is("all") ? Extension::none : extension_named(name.text);
  if (name.is("all") && is_on && !line[2].is("warn")) {
    report_.error(line[2].place, "'all' takes only 'warn' or 'disable'");
  } else if (extension) {
    stream_.extension_lines.push_back({stream_.tokens.size(), *extension, is_on});
  } else if (line[2].is("require")) {
    Suggestion meant(name.text, 2);
    for (size_t each = 1; each < static_cast<size_t>(Extension::count); ++each)
      meant.consider(name_of(static_cast<Extension>(each)));
    report_.refuse(name.place, fmt::format("the extension {} is not supported{}", name.text, meant.text()));
    lacking_extension_.reset();
    throw GiveUp();
  } else if (is_on && !lacking_extension_) {
    lacking_extension_ = name;
  }
}

void Preprocessor::obey_line(const Token& directive, const Tokens& line) {
  Condition numbers(macros_, line, directive.place, false);
  const int32_t number = numbers.evaluate();
  if (number < 0) report_.error(directive.place, "a line's number cannot be negative");
  std::string name;
  if (const Token next = numbers.next(); next.kind == TokenKind::string) {
    name = next.text.substr(1, next.text.size() - 2);
  } else if (!next.is_end()) {
    macros_.source_number = numbers.evaluate();
    expect_line_end(numbers.next(), directive);
  }
  // Before version 330, the number was that of the directive's own line.
  const bool names_own_line = !language_.is_es && language_.version < 330;
  const Place last = line.empty() ? directive.place : line.back().place;
  places_.renumber(last, static_cast<uint32_t>(std::max(number, 0)) + (names_own_line ? 1 : 0), std::move(name));
}

void Preprocessor::obey_pragma(const Token& directive, const Tokens& line) {
  const std::string text = joined(line);
  if (text == "once") read_once_.insert(places_.source(directive.place.file).get());
  pragmas_.use_storage_buffer |= text == "use_storage_buffer";
  pragmas_.use_vulkan_memory_model |= text == "use_vulkan_memory_model";
  pragmas_.all_invariant |= text == "STDGLinvariant(all)";
  const bool is_switch = !line.empty() && (line[0].is("optimize") || line[0].is("debug"));
  if (is_switch && (line.size() != 4 || !text.ends_with(")"))) {
    report_.error(line[0].place, "'#pragma {}' takes (on) or (off)", line[0].text);
  }
}

}  // namespace lanewise::glsl
