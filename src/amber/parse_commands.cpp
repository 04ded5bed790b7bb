// RUN, COPY, EXPECT and REPEAT.
#include "amber/number.h"
#include "amber/parser.h"

namespace lanewise::amber {
namespace {

using Action = decltype(Command::action);

constexpr Keyword<Comparison> comparisons[] = {
    {"EQ", Comparison::equal},         {"NE", Comparison::not_equal}, {"LT", Comparison::less},
    {"LE", Comparison::less_or_equal}, {"GT", Comparison::greater},   {"GE", Comparison::greater_or_equal},
};

constexpr Keyword<ExpectBuffer::Measure> measures[] = {
    {"EQ_BUFFER", ExpectBuffer::Measure::equality},
    {"RMSE_BUFFER", ExpectBuffer::Measure::root_mean_square_error},
    {"EQ_HISTOGRAM_EMD_BUFFER", ExpectBuffer::Measure::histogram_distance},
};

Result<Action> take_run(Parser& parser) {
  parser.words.accept("TIMED_EXECUTION");
  Run run = {.pipeline = LW_TRY(parser.pipelines.take_known(parser.words))};
  if (parser.script[run.pipeline].graphics) {
    LW_TRY(take_draw(parser, run));
    return run;
  }
  for (size_t axis = 0; axis < run.groups.size(); ++axis) {
    run.groups[axis] = LW_TRY(parser.words.take_count(fmt::format("the number of workgroups in {}", "xyz"[axis])));
  }
  return run;
}

enum class Cleared : uint8_t { all, color, depth, stencil };

template <Cleared what>
Result<Action> take_clear(Parser& parser) {
  Words& words = parser.words;
  const Location location = words.location();
  Clear clear = {LW_TRY(parser.pipelines.take_known(words))};
  if (!parser.script[clear.pipeline].graphics) return error(location, "only a graphics pipeline can be cleared");
  if (what == Cleared::depth) clear.depth = LW_TRY(words.take_number()).as_double();
  if (what == Cleared::stencil) clear.stencil = LW_TRY(words.take_count("the stencil value", 0, 255));
  if (what != Cleared::color) return clear;
  for (double& channel : clear.color.emplace()) channel = LW_TRY(words.take_count("a channel's value", 0, 255)) / 255.0;
  return clear;
}

Result<Action> take_copy(Parser& parser) {
  Copy copy = {.from = LW_TRY(parser.buffers.take_known(parser.words))};
  LW_TRY(parser.words.require("TO"));
  const Location location = parser.words.location();
  copy.to = LW_TRY(parser.buffers.take_known(parser.words));
  if (copy.from == copy.to) return error(location, "a buffer cannot be copied to itself");
  return copy;
}

Result<double> take_tolerance_amount(Words& words) {
  const Location location = words.location();
  const double amount = LW_TRY(words.take_number()).as_double();
  if (!(amount >= 0)) return error(location, "a tolerance must be zero or more");
  return amount;
}

Result<std::vector<Tolerance>> accept_tolerances(Words& words, size_t most) {
  std::vector<Tolerance> tolerances;
  if (!words.accept("TOLERANCE")) return tolerances;
  do {
    if (tolerances.size() == most) return error(words.location(), "there may be at most {} tolerances here", most);
    const double amount = LW_TRY(take_tolerance_amount(words));
    tolerances.push_back({amount, words.accept("%")});
  } while (number_spelled(words.peek()));
  return tolerances;
}

Result<Action> take_expected_values(Words& words, ExpectValues expect) {
  expect.tolerances = LW_TRY(accept_tolerances(words, 4));
  const Location location = words.location();
  expect.comparison = LW_TRY(words.take_one_of(comparisons));
  if (!expect.tolerances.empty() && expect.comparison != Comparison::equal) {
    return error(location, "only EQ takes a TOLERANCE");
  }
  do {
    expect.values.push_back(LW_TRY(words.take_number()));
  } while (!words.at_end_of_line());
  return expect;
}

Result<Action> take_expected_color(Words& words, ExpectColor expect) {
  LW_TRY(words.require("SIZE"));
  expect.size[0] = LW_TRY(words.take_count("the width", 1));
  expect.size[1] = LW_TRY(words.take_count("the height", 1));
  expect.color.resize(LW_TRY(words.take_one_of<size_t>({{"EQ_RGB", 3}, {"EQ_RGBA", 4}})));
  for (uint8_t& channel : expect.color) channel = LW_TRY(words.take_count("a channel's value", 0, 255));
  expect.tolerances = LW_TRY(accept_tolerances(words, expect.color.size()));
  return expect;
}

Result<Action> take_expected_buffer(Parser& parser, ExpectBuffer expect) {
  expect.reference = LW_TRY(parser.buffers.take_known(parser.words));
  if (expect.measure != ExpectBuffer::Measure::equality) {
    LW_TRY(parser.words.require("TOLERANCE"));
    expect.tolerance = LW_TRY(take_tolerance_amount(parser.words));
  }
  return expect;
}

Result<Action> take_expect(Parser& parser) {
  Words& words = parser.words;
  const Ref<Buffer> buffer = LW_TRY(parser.buffers.take_known(words));
  if (const auto measure = words.accept_one_of(measures)) {
    return take_expected_buffer(parser, {.buffer = buffer, .measure = *measure});
  }
  if (!words.accept("IDX")) return words.expected("IDX, EQ_BUFFER, RMSE_BUFFER or EQ_HISTOGRAM_EMD_BUFFER");

  const uint32_t index = LW_TRY(words.take_count("the index"));
  if (!number_spelled(words.peek())) return take_expected_values(words, {.buffer = buffer, .offset = index});
  const uint32_t row = LW_TRY(words.take_count("the row"));
  return take_expected_color(words, {.buffer = buffer, .corner = {index, row}});
}

constexpr Keyword<Result<Action> (*)(Parser&)> commands[] = {{"RUN", take_run},
                                                             {"COPY", take_copy},
                                                             {"EXPECT", take_expect},
                                                             {"CLEAR", take_clear<Cleared::all>},
                                                             {"CLEAR_COLOR", take_clear<Cleared::color>},
                                                             {"CLEAR_DEPTH", take_clear<Cleared::depth>},
                                                             {"CLEAR_STENCIL", take_clear<Cleared::stencil>}};

}  // namespace

Result<std::optional<Command>> accept_command(Parser& parser) {
  Words& words = parser.words;
  Command command = {.location = words.location()};
  const auto take_action = words.accept_one_of(commands);
  if (!take_action) return std::nullopt;
  command.action = LW_TRY((*take_action)(parser));
  return command;
}

Result<> parse_repeat(Parser& parser) {
  Words& words = parser.words;
  Sequence sequence;
  sequence.repeats = LW_TRY(words.take_count("the number of repeats", 1));
  while (LW_TRY(words.find_word_in_block(parser.statement))) {
    std::optional<Command> command = LW_TRY(accept_command(parser));
    if (!command) return words.expected("RUN, CLEAR, COPY, EXPECT or END");
    LW_TRY(words.end_line());
    sequence.commands.push_back(std::move(*command));
  }
  if (!sequence.commands.empty()) parser.script.sequences.push_back(std::move(sequence));
  return {};
}

}  // namespace lanewise::amber
