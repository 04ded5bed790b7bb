// Registers, with their indices, masks, swizzles and modifiers.
#include "front/tgsi/parse/parser.h"

namespace lanewise::tgsi {
namespace {

constexpr std::string_view channel_names = "XYZW";

// What an operand of that letter must be, if the file is no such thing.
std::optional<std::string_view> unmet_need(File file, char letter) {
  const auto unless = [](bool is_met, std::string_view need) { return is_met ? std::nullopt : std::optional(need); };
  switch (letter) {
    case 'r': return unless(file == File::constant || file >= File::image, "a buffer, an image or memory");
    case 's': return unless(file == File::sampler, "a sampler");
    case 'v': return unless(file == File::view, "a sampler view");
    case 'n': return unless(file == File::input, "an input");
    default: return unless(is_private(file) || file == File::constant, "a register that holds values");
  }
}

}  // namespace

Result<File> Parser::parse_file() {
  const std::optional<File> file = file_named(scanner_.peek());
  if (!file) return scanner_.expected("a register file, such as TEMP");
  scanner_.take();
  return *file;
}

Result<Operand> Parser::parse_destination(char letter) {
  Operand operand = LW_TRY(parse_register());
  LW_TRY(check_file(operand, letter));
  const File file = operand.file;
  if (file == File::input || file == File::system_value || file == File::immediate || file == File::constant) {
    return error(at(operand.place), "{} cannot be written", name_of(file));
  }
  operand.mask = LW_TRY(parse_mask());
  return operand;
}

Result<Operand> Parser::parse_source(char letter, size_t swizzle_length) {
  const bool is_negated = scanner_.accept("-");
  const bool is_absolute = scanner_.accept("|");
  Operand operand = LW_TRY(parse_register());
  LW_TRY(check_file(operand, letter));
  operand.is_negated = is_negated;
  operand.is_absolute = is_absolute;
  LW_TRY(parse_swizzle(std::span(operand.swizzle).first(swizzle_length)));
  if (is_absolute) LW_TRY(scanner_.require("|"));
  return operand;
}

Result<Operand> Parser::parse_register() {
  Operand operand = {.place = scanner_.place()};
  // CONSTBUF[n] is how LOAD names the whole of CONST[n].
  const bool is_whole_buffer = scanner_.accept("CONSTBUF");
  operand.file = is_whole_buffer ? File::constant : LW_TRY(parse_file());
  const auto parse_array = [&]() -> Result<> {
    if (!scanner_.accept("(")) return {};
    operand.array = LW_TRY(scanner_.take_number("the id of an array", UINT32_MAX));
    return scanner_.require(")");
  };
  operand.index = LW_TRY(parse_index());
  LW_TRY(parse_array());
  if (scanner_.peek() == "[") {
    if (!has_two_indices(operand.file)) return error(at(scanner_.place()), "{} takes one index", name_of(operand.file));
    operand.element = LW_TRY(parse_index());
    LW_TRY(parse_array());
  } else if (has_two_indices(operand.file) && !is_whole_buffer) {
    std::swap(operand.index, operand.element);
  }
  LW_TRY(check_declared(operand));
  return operand;
}

Result<Index> Parser::parse_index() {
  LW_TRY(scanner_.require("["));
  Index index;
  if (file_named(scanner_.peek())) {
    Operand base = {.place = scanner_.place()};
    base.file = LW_TRY(parse_file());
    if (!is_private(base.file)) return error(at(base.place), "an index cannot be read from {}", name_of(base.file));
    LW_TRY(scanner_.require("["));
    base.index.offset = LW_TRY(scanner_.take_number("an index", INT32_MAX));
    LW_TRY(scanner_.require("]"));
    LW_TRY(check_declared(base));
    LW_TRY(parse_swizzle(std::span(base.swizzle).first(1)));
    index.base = {base.file, base.index.offset, base.swizzle[0]};
    const bool is_negative = scanner_.accept("-");
    if (is_negative || scanner_.accept("+")) index.offset = LW_TRY(scanner_.take_number("an offset", INT32_MAX));
    if (is_negative) index.offset = -index.offset;
  } else {
    index.offset = LW_TRY(scanner_.take_number("an index", INT32_MAX));
  }
  LW_TRY(scanner_.require("]"));
  return index;
}

Result<uint8_t> Parser::parse_mask() {
  if (!scanner_.accept(".")) return uint8_t{0b1111};
  std::string_view letters = scanner_.peek();
  uint8_t mask = 0;
  for (size_t channel = 0; channel < channel_names.size(); ++channel) {
    if (!letters.starts_with(channel_names[channel])) continue;
    letters.remove_prefix(1);
    mask |= 1 << channel;
  }
  if (mask == 0 || !letters.empty()) return scanner_.expected("a mask: some of xyzw, in that order");
  scanner_.take();
  return mask;
}

Result<> Parser::parse_swizzle(std::span<uint8_t> channels) {
  if (!scanner_.accept(".")) return {};
  const std::string& letters = scanner_.peek();
  if (letters.size() != channels.size() || letters.find_first_not_of(channel_names) != std::string::npos) {
    return scanner_.expected(fmt::format("a swizzle: {} of x, y, z and w", channels.size()));
  }
  for (size_t each = 0; each < channels.size(); ++each) {
    channels[each] = static_cast<uint8_t>(channel_names.find(letters[each]));
  }
  scanner_.take();
  return {};
}

Result<> Parser::check_declared(const Operand& operand) const {
  const Location location = at(operand.place);
  const std::string_view file = name_of(operand.file);
  const std::map<uint32_t, Declaration>& declared = program_.declared(operand.file);
  // Mesa declares MEMORY[1] and then uses MEMORY[0].
  if (operand.index.base || operand.file == File::memory) {
    if (declared.empty()) return error(location, "no {} is declared", file);
    if (operand.array == 0 || !is_private(operand.file) || program_.arrays.contains({operand.file, operand.array})) {
      return {};
    }
    return error(location, "{} has no array {}", file, operand.array);
  }
  const auto found = declared.find(operand.index.offset);
  if (!has_two_indices(operand.file)) {
    if (found != declared.end()) return {};
    return error(location, "{}[{}] is not declared", file, operand.index.offset);
  }
  if (found == declared.end()) return error(location, "buffer {} of {} is not declared", operand.index.offset, file);
  if (operand.element.base || operand.element.offset < found->second.elements) return {};
  return error(location, "{}[{}][{}] is not declared", file, operand.index.offset, operand.element.offset);
}

Result<> Parser::check_file(const Operand& operand, char letter) const {
  const std::optional<std::string_view> need = unmet_need(operand.file, letter);
  if (!need) return {};
  return error(at(operand.place), "this operand must be {}, not {}", *need, name_of(operand.file));
}

}  // namespace lanewise::tgsi
