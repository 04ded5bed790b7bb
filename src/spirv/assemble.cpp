// Assembly text to a module. The grammar says what each token must be, and the loader checks the words that result.
//
// `!NUMBER` gives a word as it is. The grammar then has no more to say about that instruction, whose remaining operands
// can only be ids, numbers and strings.
#include <algorithm>

#include <lanewise/spirv/constants.h>
#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/lines.h"
#include "spirv/loader.h"
#include "spirv/number_text.h"
#include "spirv/text_ids.h"

namespace lanewise::spirv {
namespace {

constexpr ScalarType word_type = {ScalarKind::unsigned_integer, 32};
constexpr ScalarType float_type = {ScalarKind::floating_point, 32};

// What an extension newer than our grammar adds is unsupported, not wrong.
Failure failure_for_unknown(std::string_view name) {
  constexpr std::string_view vendors[] = {"KHR", "EXT", "AMD", "AMDX", "ARM", "GOOGLE", "INTEL", "NV", "QCOM"};
  const bool has_vendor = std::ranges::any_of(vendors, [&](std::string_view each) { return name.ends_with(each); });
  return has_vendor ? Failure::unsupported : Failure::bad_input;
}

// From the comments that come before the first instruction.
std::optional<TargetEnv> env_in_heading(std::string_view text) {
  constexpr std::string_view label = "; Version: ";
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with(';')) return std::nullopt;
    const std::string_view line = lines_of(text, 1, 1);
    if (line.starts_with(label)) return parse_target_env(fmt::format("spv{}", line.substr(label.size(), 3)));
    text.remove_prefix(line.size());
  }
}

class Assembler {
 public:
  Assembler(TextLexer lexer, TextIds ids, Header header, Location origin)
      : lexer_(std::move(lexer)),
        ids_(std::move(ids)),
        loader_(header, std::move(origin), limits::id_bound, Loader::Positions::lines) {}

  Result<Module> run() && {
    LW_TRY(take());
    LW_TRY(take());
    if (next_.is_end()) return error(module().origin(), "it has no instructions, and so is not a SPIR-V module");
    while (!next_.is_end()) LW_TRY(read_instruction());
    LW_TRY(ids_.check_all_defined(module()));
    return std::move(loader_).finish(last_.line);
  }

 private:
  const Module& module() const { return loader_.module(); }

  Result<Token> take() {
    last_ = std::exchange(next_, std::exchange(after_next_, LW_TRY(lexer_.next())));
    return last_;
  }

  bool at_result() const { return next_.is_id() && after_next_.text == "="; }
  bool at_operand() const { return !next_.is_end() && !next_.is_opcode() && !at_result(); }

  template <typename... Args>
  Error fault(const Token& token, fmt::format_string<Args...> format, Args&&... args) const {
    return error(lexer_.location_of(token), format, std::forward<Args>(args)...);
  }

  Result<> read_instruction() {
    const Token start = next_;
    words_ = {};
    const uint32_t opcode = LW_TRY(next_.is_raw_word() ? read_raw_instruction() : read_named_instruction());
    if (words_.words().size() >= max_instruction_words) {
      return fault(start, "this instruction is longer than the limit of {} words", max_instruction_words);
    }
    Result<> added = loader_.add(opcode, words_, start.line);
    if (added) return {};
    Error refused = std::move(added).error();
    refused.diagnostics.front().location = lexer_.location_of(start);
    return refused;
  }

  // Both give the opcode, and leave the other words in `words_`.
  Result<uint32_t> read_raw_instruction() {
    const Token first = LW_TRY(take());
    const auto word = static_cast<uint32_t>(LW_TRY(number_in(first, first.text.substr(1), word_type)));
    const uint32_t count = word >> spv::WordCountShift;
    while (words_.words().size() + 1 < count && at_operand()) LW_TRY(add_free_operand(LW_TRY(take())));
    if (words_.words().size() + 1 == count) return word & spv::OpCodeMask;
    return fault(first, "this instruction says that it has {} words, but has {}", count, words_.words().size() + 1);
  }

  Result<uint32_t> read_named_instruction() {
    std::optional<Token> result;
    if (at_result()) {
      result = LW_TRY(take());
      LW_TRY(take());
    }
    name_ = LW_TRY(take());
    if (!name_.is_opcode()) return fault(name_, "expected an instruction, but found {}", name_.describe());
    opcode_ = LW_TRY(look_up(grammar.opcodes, name_, "instruction"));
    if (result && !opcode_->has_result) return fault(*result, "{} has no result to name", name_.text);
    if (!result && opcode_->has_result) return fault(name_, "{0} has a result: write '%name = {0}'", name_.text);

    const Id id = result ? LW_TRY(ids_.define(*result)) : Id::none;
    if (opcode_->has_type) {
      if (!at_operand()) return fault(name_, "{} lacks its result type", name_.text);
      const Token type = LW_TRY(take());
      LW_TRY(type.is_raw_word() ? add_free_operand(type) : add_id(type));
    }
    if (result) words_.add(id);
    LW_TRY(read_operands());
    return opcode_->value;
  }

  Result<> read_operands() {
    pattern_.start(*opcode_);
    follows_grammar_ = true;
    while (at_operand() && follows_grammar_) {
      const OperandKind* kind = pattern_.take();
      if (kind == nullptr) {
        const bool is_stray = next_.line == last_.line && !next_.is_raw_word();
        return is_stray ? fault(next_, "{} has too many operands", name_.text) : Result<>();
      }
      follows_grammar_ = !next_.is_raw_word();
      if (follows_grammar_) LW_TRY(add_operand(*kind, LW_TRY(take())));
    }
    while (at_operand()) LW_TRY(add_free_operand(LW_TRY(take())));
    const OperandKind* missing = follows_grammar_ ? pattern_.missing() : nullptr;
    return missing != nullptr ? fault(name_, "{} lacks an operand of kind {}", name_.text, missing->name) : Result<>();
  }

  Result<> add_operand(const OperandKind& kind, const Token& token) {
    switch (kind.form) {
      case OperandForm::id: return add_id(token);
      case OperandForm::integer: return add_number(token, word_type);
      case OperandForm::real: return add_number(token, float_type);
      case OperandForm::string: return add_string(token);
      case OperandForm::typed_number: return add_typed_number(token);
      case OperandForm::extended_instruction: return add_extended_instruction(token);
      case OperandForm::opcode: return add_opcode(kind, token);
      case OperandForm::enumerant: return add_chosen(kind, LW_TRY(look_up(kind.enumerants, token, kind.name))->value);
      case OperandForm::mask: return add_mask(kind, token);
      case OperandForm::pair: break;
    }
    LW_UNREACHABLE();
  }

  Result<> add_free_operand(const Token& token) {
    if (token.is_id()) return add_id(token);
    if (token.is_string()) return add_string(token);
    if (token.is_raw_word()) {
      words_.add(LW_TRY(number_in(token, token.text.substr(1), word_type)));
      return {};
    }
    if (token.text.find('.') != std::string_view::npos) return add_number(token, float_type);
    return add_number(token, token.text.starts_with('-') ? ScalarType{ScalarKind::signed_integer, 32} : word_type);
  }

  Result<> add_id(const Token& token) {
    words_.add(LW_TRY(ids_.use(token)));
    return {};
  }

  Result<> add_string(const Token& token) {
    if (!token.is_string()) return fault(token, "expected a string in double quotes, but found {}", token.describe());
    words_.add_string(token.unescaped());
    return {};
  }

  Result<> add_number(const Token& token, ScalarType type) {
    words_.add(LW_TRY(number_in(token, token.text, type)));
    return {};
  }

  Result<> add_typed_number(const Token& token) {
    const std::span<const uint32_t> words = words_;
    const Id result_type = opcode_->has_type ? Id{words[0]} : Id::none;
    const size_t leading = size_t{opcode_->has_type} + size_t{opcode_->has_result};
    const Instruction* type = literal_type(module(), {opcode_, result_type, words.subspan(leading)});
    if (type == nullptr) return fault(token, "the type of this literal is not a number type defined before it");
    words_.add_all(literal_of(*type, LW_TRY(number_in(token, token.text, *scalar_type(module(), type->result())))));
    return {};
  }

  Result<> add_extended_instruction(const Token& token) {
    const std::string set_name = imported_set(module(), Id{words_.words().back()});
    if (set_name.empty()) return fault(token, "the id before {} is not an earlier OpExtInstImport", token.describe());
    const ExtendedSet* set = grammar.find_set(set_name);
    follows_grammar_ = set != nullptr;
    if (token.text.find_first_of("0123456789") == 0) return add_number(token, word_type);
    if (set == nullptr) {
      return unsupported(lexer_.location_of(token), "the instruction set '{}' is not supported", set_name);
    }
    words_.add(LW_TRY(look_up(set->instructions, token, set_name + " instruction"))->value);
    return {};
  }

  Result<> add_opcode(const OperandKind& kind, const Token& token) {
    const GrammarEntry* entry = grammar.opcodes.find(fmt::format("Op{}", token.text));
    if (entry == nullptr) return fault(token, "expected an opcode without its 'Op', but found {}", token.describe());
    return add_chosen(kind, entry->value);
  }

  Result<> add_mask(const OperandKind& kind, Token rest) {
    uint32_t mask = 0;
    while (true) {
      const Token bit{rest.text.substr(0, rest.text.find('|')), rest.line, rest.column};
      if (bit.text.empty()) return fault(bit, "'|' needs a name on each side, with no space between");
      mask |= LW_TRY(look_up(kind.enumerants, bit, kind.name))->value;
      if (bit.text.size() == rest.text.size()) return add_chosen(kind, mask);
      rest.text.remove_prefix(bit.text.size() + 1);
      rest.column += static_cast<uint32_t>(bit.text.size() + 1);
    }
  }

  // A word that the grammar gave, and that may bring operands of its own.
  Result<> add_chosen(const OperandKind& kind, uint32_t word) {
    words_.add(word);
    follows_grammar_ = pattern_.follow(kind, word);
    return {};
  }

  Result<const GrammarEntry*> look_up(const GrammarTable& table, const Token& name, std::string_view what) const {
    if (const GrammarEntry* entry = table.find(name.text)) return entry;
    return failure(failure_for_unknown(name.text), lexer_.location_of(name), "{} is not a known {}", name.describe(),
                   what);
  }

  Result<uint64_t> number_in(const Token& token, std::string_view text, ScalarType type) const {
    if (token.is_string()) return fault(token, "expected a number, but found a string");
    const Result<uint64_t> bits = parse_number(text, type);
    return bits ? bits : located(bits.error(), lexer_.location_of(token));
  }

  TextLexer lexer_;
  TextIds ids_;
  Loader loader_;
  Token last_;
  Token next_;
  Token after_next_;

  // The instruction being read.
  Token name_;
  const GrammarEntry* opcode_ = nullptr;
  Operands words_;
  OperandPattern pattern_;
  bool follows_grammar_ = true;
};

}  // namespace

Result<Module> read_text(std::shared_ptr<const Source> source, std::optional<TargetEnv> env, LineRange lines) {
  if (!env) env = env_in_heading(lines_of(source->text, lines.first, lines.count));
  const Header header{.version = version_word(1, env.value_or(TargetEnv()).spirv_minor)};
  const TextLexer lexer(source, lines);
  return Assembler(lexer, LW_TRY(TextIds::reserve_numbers(lexer)), header, {std::move(source)}).run();
}

}  // namespace lanewise::spirv
