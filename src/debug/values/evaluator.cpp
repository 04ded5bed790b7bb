#include "debug/values/evaluator.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "back/reference/numbers.h"
#include "base/error.h"
#include "base/text.h"
#include "spirv/scalar_text.h"

namespace lanewise::debug {
namespace {

constexpr uint32_t most_nested_indices = 64;
// A macro may name any local, so they are all passed in when the expression does not compile without them.
constexpr uint64_t largest_implicit_operand = 1024;

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::optional<int64_t> as_integer(const Variable& value) {
  const std::optional<spirv::ScalarType> type = value.layout->scalar;
  if (!type || type->kind == spirv::ScalarKind::floating_point) return std::nullopt;
  const uint64_t bits = load_scalar(*type, value.bytes);
  return type->kind == spirv::ScalarKind::signed_integer ? reference::signed_value(bits, type->bits)
                                                         : static_cast<int64_t>(bits);
}

// The calculator works on copies, so an assignment would only seem to have worked.
bool assigns(std::string_view text) {
  for (size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 2)) {
    const std::string_view before = text.substr(0, at);
    const bool compares = text.substr(at).starts_with("==") || before.ends_with('!') ||
                          (before.ends_with('<') && !before.ends_with("<<")) ||
                          (before.ends_with('>') && !before.ends_with(">>"));
    if (!compares) return true;
  }
  return text.find("++") != std::string_view::npos || text.find("--") != std::string_view::npos;
}

class ExpressionScanner {
 public:
  ExpressionScanner(std::string_view text, const View& view, const symbols::Frame* frame, Calculator& calculator,
                    bool is_guarded, uint32_t depth)
      : text_(text), view_(view), frame_(frame), calculator_(calculator), is_guarded_(is_guarded), depth_(depth) {}

  Result<Variable> evaluate() {
    for (skip_blanks(); at_ < text_.size();) {
      const size_t start = at_;
      const std::string_view word = read_word(rest);
      const size_t last = rest.find_last_not_of(" \t");
      const bool is_name = !word.empty() && (last == std::string::npos || rest[last] != '.') && peek() != '(';
      std::optional<Variable> found = is_name ? LW_TRY(read_path(word)) : std::nullopt;
      if (!found && is_name && !is_in_word(word[0])) return error({}, "there is no '{}' here", word);
      if (found && rest.empty() && peek() == '\0') return std::move(*found);
      if (found && !found->summary.empty() && !calculator_.has_shader())
        return error({}, "'{}' can be used in an expression only if the shader is given as GLSL", found->path);
      if (found && found->summary.empty()) {
        rest += found->name = operand_name(*found);
        if (std::ranges::count(operands, found->name, &Variable::name) == 0) operands.push_back(std::move(*found));
      } else {
        at_ = start + std::max<size_t>(word.size(), 1);
        rest += text_.substr(start, at_ - start);
      }
    }
    if (rest.empty()) return error({}, "an expression is needed");
    Result<Variable> result = calculator_.calculate(rest, operands, view_);
    is_calculated = result.ok();
    if (Result<Variable> with_all = result ? Error() : calculator_.calculate(rest, with_locals(), view_))
      result = std::move(with_all);
    if (result) result->name = result->path = fmt::format("({})", text_);
    return result;
  }

  // What is left around the paths, and what they lead to.
  std::string rest;
  std::vector<Variable> operands;
  bool is_calculated = false;  // from just those

 private:
  void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }
  char peek() const {
    const size_t next = text_.find_first_not_of(" \t\r\n", at_);
    return next != std::string_view::npos ? text_[next] : '\0';
  }

  // Assembly's "%12" and C's "*sum" are names wherever they cannot be a remainder or a product.
  std::string_view read_word(std::string_view before) {
    const size_t start = at_;
    const size_t last = before.find_last_not_of(" \t");
    const bool follows_value =
        last != std::string_view::npos && (is_in_word(before[last]) || before[last] == ')' || before[last] == ']');
    if (at_ < text_.size() && text_[at_] == '%' && !follows_value) ++at_;
    if (at_ < text_.size() && text_[at_] == '*' && !follows_value) ++at_;
    while (at_ < text_.size() && is_in_word(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  // A macro may need the operand's own name, but that of another language may be a keyword of GLSL.
  std::string operand_name(const Variable& found) const {
    const bool is_plain =
        calculator_.has_shader() && std::ranges::all_of(found.path, is_in_word) && !found.path.starts_with("gl_");
    return is_plain ? found.path : fmt::format("value_{}_", operands.size());
  }

  std::vector<Variable> with_locals() const {
    std::vector<Variable> all = operands;
    for (Variable& local : view_.variables(frame_, Storage::local)) {
      const bool is_plain = std::ranges::all_of(local.name, is_in_word) && local.summary.empty() &&
                            local.layout->size() <= largest_implicit_operand;
      if (is_plain && std::ranges::count(all, local.name, &Variable::name) == 0) all.push_back(std::move(local));
    }
    return all;
  }

  Result<int64_t> read_index() {
    const size_t start = at_ = text_.find('[', at_) + 1;
    for (int open = 1; open > 0; ++at_) {
      if (at_ == text_.size()) return error({}, "a '[' is not closed");
      open += (text_[at_] == '[') - (text_[at_] == ']');
    }
    const std::string_view inner = text_.substr(start, at_ - 1 - start);
    if (const auto literal = whole_text_as<int64_t>(inner)) return *literal;
    has_computed_index_ = true;
    if (depth_ == most_nested_indices) return error({}, "indices are nested more than {} deep", most_nested_indices);
    const std::optional<int64_t> index =
        as_integer(LW_TRY(ExpressionScanner(inner, view_, frame_, calculator_, is_guarded_, depth_ + 1).evaluate()));
    if (!index) return error({}, "the index '{}' is not an integer", inner);
    return *index;
  }

  // Nothing if the word is no variable's name.
  Result<std::optional<Variable>> read_path(std::string_view word) {
    const bool has_arrow = text_.substr(at_).starts_with("->");
    std::optional<Variable> found = view_.find(frame_, has_arrow ? fmt::format("*{}", word) : word);
    if (has_arrow && !found) return error({}, "there is no '*{}' here", word);
    if (!found && !word.starts_with('%') && view_.scene.names.symbols.map.is_assembly())
      found = view_.find(frame_, fmt::format("%{}", word));
    if (!found && word.starts_with('%')) found = view_.find(frame_, word.substr(1));
    // TGSI's BUFFER[0] is BUFFER0 to the command line.
    const bool is_numbered = word == "BUFFER" || word == "IMAGE";
    const auto is_one_of_many = [&](const Name& name) {
      return name.text.starts_with(word) && (name.text[word.size()] == '[' || is_numbered);
    };
    if (!found && peek() == '[' && std::ranges::any_of(view_.scene.globals, is_one_of_many)) {
      const int64_t index = LW_TRY(read_index());
      const std::string name = is_numbered ? fmt::format("{}{}", word, index) : fmt::format("{}[{}]", word, index);
      if (!(found = view_.find(nullptr, name))) return error({}, "the shader has no '{}'", name);
    }
    while (found && LW_TRY(read_step(*found))) {
    }
    if (std::exchange(has_computed_index_, false) && found) found->is_fixed = false;
    return found;
  }

  // False where the path ends.
  Result<bool> read_step(Variable& value) {
    if (peek() == '[' && !value.layout->parts.empty() && !value.layout->is_struct()) {
      const int64_t index = LW_TRY(read_index());
      const bool is_inside = index >= 0 && index < value.part_count();
      if (!is_inside && !is_guarded_)
        return error({}, "index {} is outside '{}', which has {} elements", index, value.path, value.part_count());
      value = is_inside ? value.part(index)
                        : Variable::holding(value.path + "[]", {value.layout, &value.layout->part(0)}, {});
      return true;
    }
    if (peek() != '.' && !text_.substr(at_).starts_with("->")) return false;
    const size_t before = std::exchange(at_, text_.find_first_of(".>", at_) + 1);
    skip_blanks();
    const std::string_view member = read_word(")");
    if (member == "length" && value.layout->is_array() && text_.substr(at_).starts_with("()")) {
      at_ += 2;
      value = LW_TRY(calculator_.calculate(std::to_string(value.part_count()), {}, view_));
      value.path += "()";
      return true;
    }
    const Variable whole = view_.dereference(value).value_or(value);
    if (const std::optional<uint32_t> index = index_of(*whole.layout, member)) return value = whole.part(*index), true;
    if (whole.layout->is_struct()) return error({}, "'{}' has no member '{}'", whole.path, member);
    at_ = before;
    return false;
  }

  static std::optional<uint32_t> index_of(const spirv::ValueLayout& layout, std::string_view member) {
    size_t index = layout.is_struct()
                       ? std::ranges::find(layout.parts, member, &spirv::ValueLayout::name) - layout.parts.begin()
                       : SIZE_MAX;
    if (const size_t letter = std::string_view("xyzwrgbastpq").find(member);
        layout.is_vector() && member.size() == 1 && letter != std::string_view::npos)
      index = letter % 4;
    return index < layout.part_count() ? std::optional<uint32_t>(index) : std::nullopt;
  }

  std::string_view text_;
  const View& view_;
  const symbols::Frame* frame_;
  Calculator& calculator_;
  bool is_guarded_;
  uint32_t depth_;
  size_t at_ = 0;
  bool has_computed_index_ = false;  // in the path at hand
};

// Paths are followed before anything is worked out. So where the text may guard an index, a stray one reads as zero.
Result<ExpressionScanner> scanner_of(const std::string& text, const View& view, const symbols::Frame* frame,
                                     Calculator& calculator) {
  if (assigns(text)) return error({}, "an expression cannot change the program's values");
  const bool is_guarded = text.find("&&") != std::string::npos || text.find("||") != std::string::npos ||
                          text.find('?') != std::string::npos;
  return ExpressionScanner(text, view, frame, calculator, is_guarded, 0);
}

}  // namespace

Result<Variable> evaluate(const std::string& text, const View& view, const symbols::Frame* frame,
                          Calculator& calculator) {
  return LW_TRY(scanner_of(text, view, frame, calculator)).evaluate();
}

std::string with_values(std::string_view text, const View& view, const symbols::Frame* frame, Calculator& calculator) {
  constexpr uint64_t most_scalars_logged = 32;
  std::string whole;
  for (size_t close = 0, open = 0; (close = text.find('}', open = text.find('{'))) != std::string_view::npos;) {
    const Result<Variable> value =
        evaluate(std::string(text.substr(open + 1, close - open - 1)), view, frame, calculator);
    whole += text.substr(0, open);
    whole += value ? value->text(most_scalars_logged) : "<" + value.error().diagnostics[0].message + ">";
    text.remove_prefix(close + 1);
  }
  return whole.append(text);
}

// A buffer's part stays where it is, and an invocation's own is copied from its rows.
bool Condition::find_inputs(const View& view) {
  const symbols::Symbols& symbols = view.scene.names.symbols;
  inputs_.clear();
  for (Variable& operand : operands_) {
    if (operand.is_fixed && operand.storage == Storage::buffer && !operand.owner) continue;
    if (!operand.is_fixed || operand.storage != Storage::local) return false;
    const reference::Row first =
        std::ranges::find(symbols.program->variables, operand.variable, &reference::Variable::id)->contents.row;
    const auto bytes = std::make_shared<std::vector<std::byte>>(operand.layout->size());
    operand.bytes = bytes->data();
    operand.owner = bytes;
    spirv::for_each_element(symbols.storage_layout(operand.variable), [&](const spirv::Element& element) {
      if (const uint64_t offset = element.offset - operand.offset; offset < bytes->size())
        inputs_.push_back({static_cast<reference::Row>(first + element.index), element.type, bytes->data() + offset});
    });
  }
  return true;
}

Result<bool> Condition::holds(const View& view, const symbols::Frame* frame, Calculator& calculator) {
  if (compiled_ != nullptr) {
    for (const Input& input : inputs_) store_scalar(input.type, view.cell(input.row), input.bytes);
    return load_scalar(*compiled_->result->scalar, LW_TRY(calculator.run(*compiled_, operands_, view)).data()) != 0;
  }
  ExpressionScanner scanner = LW_TRY(scanner_of(text_, view, frame, calculator));
  const Variable value = LW_TRY(scanner.evaluate());
  const std::optional<int64_t> number = as_integer(value);
  if (!number) return error({}, "a condition must be a bool, and '{}' is of type {}", text_, value.layout->type);
  operands_ = std::move(scanner.operands);
  if (scanner.is_calculated && find_inputs(view)) compiled_ = LW_TRY(calculator.prepare(scanner.rest, operands_, view));
  return *number != 0;
}

}  // namespace lanewise::debug
