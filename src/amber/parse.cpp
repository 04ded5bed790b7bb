#include "amber/parse.h"

#include "amber/number.h"
#include "amber/parser.h"

namespace lanewise::amber {
namespace {

template <Requirement::Kind kind>
Result<> parse_requirement(Parser& parser) {
  Requirement requirement;
  requirement.kind = kind;
  requirement.location = parser.words.location();
  requirement.name = LW_TRY(parser.words.take_name("a name"));
  parser.script.requirements.push_back(std::move(requirement));
  return {};
}

// The only setting is how long to wait for a GPU, which says nothing of how long a CPU may take.
Result<> parse_setting(Parser& parser) {
  LW_TRY(parser.words.require("ENGINE_DATA"));
  LW_TRY(parser.words.require("fence_timeout_ms"));
  LW_TRY(parser.words.take_count("the time in milliseconds"));
  return {};
}

Result<> refuse_acceleration_structure(Parser& parser) {
  return unsupported(parser.statement, "ray tracing is not supported");
}

constexpr Keyword<Result<> (*)(Parser&)> statements[] = {
    {"SHADER", parse_shader},
    {"VIRTUAL_FILE", parse_virtual_file},
    {"STRUCT", parse_struct},
    {"BUFFER", parse_buffer},
    {"IMAGE", parse_image},
    {"SAMPLER", parse_sampler},
    {"PIPELINE", parse_pipeline},
    {"DERIVE_PIPELINE", parse_derived_pipeline},
    {"REPEAT", parse_repeat},
    {"DEVICE_FEATURE", parse_requirement<Requirement::Kind::feature>},
    {"DEVICE_PROPERTY", parse_requirement<Requirement::Kind::property>},
    {"DEVICE_EXTENSION", parse_requirement<Requirement::Kind::device_extension>},
    {"INSTANCE_EXTENSION", parse_requirement<Requirement::Kind::instance_extension>},
    {"SET", parse_setting},
    {"ACCELERATION_STRUCTURE", refuse_acceleration_structure},
};

Result<> parse_statement(Parser& parser) {
  parser.statement = parser.words.location();
  if (const auto parse_rest = parser.words.accept_one_of(statements)) return (*parse_rest)(parser);

  std::optional<Command> command = LW_TRY(accept_command(parser));
  if (!command) return parser.words.expected("a statement such as SHADER, BUFFER, PIPELINE, RUN or EXPECT");
  std::vector<Sequence>& sequences = parser.script.sequences;
  if (sequences.empty() || sequences.back().repeats != 1) sequences.emplace_back();
  sequences.back().commands.push_back(std::move(*command));
  return {};
}

Result<> check_first_line(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  const size_t start = text.find_first_not_of(" \t\n");
  if (start != std::string_view::npos && text.substr(start).starts_with("#!amber")) return {};
  return error({source, 1, 1}, "a job must start with the line '#!amber'");
}

}  // namespace

Result<Script> parse(std::shared_ptr<const Source> source) {
  LW_TRY(check_first_line(source));
  Parser parser(source);
  while (parser.words.find_word()) {
    LW_TRY(parse_statement(parser));
    LW_TRY(parser.words.end_line());
  }
  return std::move(parser.script);
}

Result<std::vector<Number>> parse_numbers(const std::shared_ptr<const Source>& source) {
  Words words(source);
  std::vector<Number> numbers;
  while (words.find_word() && !words.accept("END")) numbers.push_back(LW_TRY(words.take_number()));
  if (words.find_word()) return words.expected("nothing after END");
  return numbers;
}

Result<std::vector<std::byte>> parse_hex_bytes(std::shared_ptr<const Source> source, const TextBlock& block) {
  Words words(std::move(source), block);
  std::vector<std::byte> bytes;
  for (; words.find_word(); words.take()) {
    const std::string_view word = words.peek();
    const bool has_prefix = word.starts_with("0x") || word.starts_with("0X");
    const std::optional<Number> number = number_spelled(fmt::format("0x{}", word.substr(has_prefix ? 2 : 0)));
    if (!number || number->bits > 0xFF) return words.expected("one byte in hexadecimal");
    bytes.push_back(static_cast<std::byte>(number->bits));
  }
  return bytes;
}

}  // namespace lanewise::amber
