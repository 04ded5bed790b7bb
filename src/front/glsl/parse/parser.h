// Recursive descent. It hands each piece to the checker as soon as it has read it.
//
// After a syntax error it skips to the end of the statement or declaration, and goes on.
#pragma once

#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/statements.h"
#include "front/glsl/preprocess/preprocessor.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {

class Parser {
 public:
  Parser(Context& context, const TokenStream& stream);

  // Each of these reads all of the stream.
  void read_shader();
  Expr* read_whole_expression();
  const Type* read_whole_type();

 private:
  struct SyntaxError {};

  // What a name is before any scope is asked.
  struct Word {
    NamedType type;
    const QualifierWord* qualifier = nullptr;
    bool is_keyword = false;
  };

  // One more level of nesting, for as long as it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    ~Nested() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  // parser.cpp
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(position_ + ahead, tokens_.size() - 1)]; }
  const Token& take();
  void obey_extension_lines();
  bool accept(std::string_view spelling);
  const Token& expect(std::string_view spelling);
  const Token& expect_name(std::string_view what);
  [[noreturn]] void refuse(std::string_view expected);
  void skip_past_statement(size_t start);
  const Word& word_of(const Token& token);
  bool is_free_name(const Token& token);

  // expressions.cpp
  Expr* expression();
  Expr* assignment();
  Expr* binary(int least_precedence);
  Expr* unary();
  Expr* postfix(Expr* operand);
  Expr* primary();
  Expr* string();
  Arguments arguments();
  Expr* initializer();

  // types.cpp
  bool is_at_type();
  bool is_at_qualifier();
  const Type* type_specifier();
  const Type* type_name();
  const Type* struct_type();
  std::vector<Expr*> lengths();
  std::vector<Declarator> members();
  Qualifiers qualifiers();
  void add_qualifier_word(Qualifiers& qualifiers, const Token& token);
  void layout(Qualifiers& qualifiers);
  SpirvInstruction& spirv_arguments(const Token& keyword);
  void spirv_setting(SpirvInstruction& instruction);

  // declarations.cpp
  bool is_at_declaration();
  void declaration(std::vector<Stmt*>& into);
  void precision_statement();
  void block(const Qualifiers& qualifiers);
  void function(const Declarator& head, std::vector<Attribute> before);
  Declarator declarator(const Qualifiers& qualifiers, const Type* type, bool needs_name);

  // statements.cpp
  std::vector<Attribute> attributes();
  void statement(std::vector<Stmt*>& into);
  Stmt* statements_in_braces(Stmt* holder);
  Stmt* body(bool has_own_scope);
  Stmt* control_statement();
  Stmt* selection();
  Stmt* loop();
  Expr* loop_condition(std::vector<Stmt*>& before);
  Stmt* switch_statement();
  Stmt* label();
  Stmt* jump();

  Context& context_;
  const Tokens& tokens_;
  std::span<const TokenStream::ExtensionLine> extension_lines_;
  size_t position_ = 0;
  uint32_t depth_ = 0;
  uint32_t loops_ = 0;  // around the place
  uint32_t switches_ = 0;
  std::unordered_map<std::string_view, Word> words_;
};

}  // namespace lanewise::glsl
