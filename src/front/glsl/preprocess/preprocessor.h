// Obeys the directives and expands the macros.
#pragma once

#include <set>

#include "front/glsl/compile.h"
#include "front/glsl/preprocess/includes.h"
#include "front/glsl/preprocess/lexer.h"
#include "front/glsl/preprocess/macros.h"
#include "front/glsl/text/language.h"

namespace lanewise::glsl {

// What the parser reads.
struct TokenStream {
  struct ExtensionLine {
    size_t before_token = 0;
    Extension extension = Extension::none;  // none for all
    bool is_on = false;
  };

  Tokens tokens;  // the last is the end
  std::vector<ExtensionLine> extension_lines;
};

struct Pragmas {
  bool use_storage_buffer = false;
  bool use_vulkan_memory_model = false;
  bool all_invariant = false;
};

class Preprocessor {
 public:
  Preprocessor(Places& places, Report& report, Language& language, const Options& options);

  // Sets the language's version.
  TokenStream read_shader(const std::shared_ptr<const Source>& source);
  // More text after the shader, with its macros.
  TokenStream read_more(const std::shared_ptr<const Source>& source);

  const Pragmas& pragmas() const { return pragmas_; }
  // The first that the shader enables, but can do without, and that we lack.
  const std::optional<Token>& lacking_extension() const { return lacking_extension_; }
  void forget_lacking_extension() { lacking_extension_.reset(); }

 private:
  struct Conditional {
    Place start;
    bool is_taking = false;
    bool is_settled = false;  // no later branch is to be taken
    bool has_else = false;
  };
  struct File {
    Lexer lexer;
    size_t outer_conditionals = 0;
  };

  TokenStream read_all();
  Token next_unexpanded();
  Tokens read_line();
  bool is_skipping() const { return !conditionals_.empty() && !conditionals_.back().is_taking; }
  void expect_line_end(const Token& token, const Token& directive);

  void read_version();
  void define_from_options();
  void obey_directive();
  bool obey_conditional(const Token& directive);
  bool test(const Token& directive, const Tokens& line);
  void obey_include(const Token& directive);
  void obey_extension(const Token& directive, const Tokens& line);
  void obey_line(const Token& directive, const Tokens& line);
  void obey_pragma(const Token& directive, const Tokens& line);

  Places& places_;
  Report& report_;
  Language& language_;
  const Options& options_;
  Macros macros_;
  Includes includes_;
  std::vector<File> files_;
  std::vector<Conditional> conditionals_;
  std::set<const Source*> read_once_;
  TokenStream stream_;
  Pragmas pragmas_;
  std::optional<Token> lacking_extension_;
};

}  // namespace lanewise::glsl
