// Macros, and their expansion by the rules of C.
#pragma once

#include <functional>
#include <unordered_map>

#include "front/glsl/preprocess/token.h"
#include "front/glsl/text/report.h"

namespace lanewise::glsl {

struct Macro {
  Token name;
  bool takes_arguments = false;
  std::vector<std::string_view> parameters;
  Tokens body;
  bool is_being_expanded = false;
};

class Macros {
 public:
  Macros(Places& all_places, Report& errors) : places(all_places), report(errors) {}

  // `line` is what follows "#define".
  void define(std::span<const Token> line, Place directive);
  void predefine(std::string_view name, uint32_t value);
  void undefine(const Token& name);
  bool is_defined(std::string_view name) const;
  Macro* find(std::string_view name) const;

  // Gives up once the shader has had too many.
  void count_tokens(size_t count, Place place);
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  Places& places;
  Report& report;
  uint32_t source_number = 0;  // what __FILE__ gives

 private:
  bool check_is_free(const Token& name);
  bool read_parameters(Macro& macro, std::span<const Token>& rest);

  std::deque<Macro> all_;  // an expansion may outlast the definition
  std::unordered_map<std::string_view, Macro*> defined_;
  std::deque<std::string> texts_;
  size_t token_count_ = 0;
};

class Expander {
 public:
  using Input = std::function<Token()>;

  Expander(Macros& macros, Input input, uint32_t depth = 0)
      : macros_(macros), input_(std::move(input)), depth_(depth) {}
  // Ends at `end`.
  Expander(Macros& macros, std::span<const Token> tokens, Place end, uint32_t depth = 0);
  Expander(const Expander&) = delete;
  ~Expander();

  Token next();
  Token next_unexpanded();

 private:
  struct Replacement {
    Macro* macro = nullptr;
    Tokens tokens;
    size_t next = 0;
  };

  bool try_expand(const Token& name, Macro& macro);
  std::optional<std::vector<Tokens>> read_arguments(const Token& name, const Macro& macro);
  Tokens substitute(const Token& name, const Macro& macro, const std::vector<Tokens>& arguments);
  Tokens expand_alone(const Tokens& argument, Place place, uint32_t expansion);
  void paste(Token& left, const Token& right);
  Token spelled(std::span<const Token> tokens, Place place);
  Token with_built_in_value(Token token);

  Macros& macros_;
  Input input_;
  uint32_t depth_;
  std::vector<Replacement> replacements_;
};

}  // namespace lanewise::glsl
