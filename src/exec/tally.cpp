#include "exec/tally.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

namespace lanewise::exec {
namespace {

std::string profile_row(const Tally& tally) {
  const auto milliseconds = [](auto time) { return std::chrono::duration<double, std::milli>(time).count(); };
  const double each = 1000 * milliseconds(tally.run) / static_cast<double>(std::max<uint64_t>(tally.dispatches, 1));
  const std::string copies = tally.pipelines > 1 ? fmt::format(" (made {} times)", tally.pipelines) : "";
  return fmt::format("{:10.2f}  {:10.2f}  {:10}  {:10.1f}  {}{}\n", milliseconds(tally.compile),
                     milliseconds(tally.run), tally.dispatches, each, printable(tally.name()), copies);
}

}  // namespace

void Tally::set_name(std::string_view text) {
  letters = {};
  text.copy(letters.data(), letters.size());
}

std::string Tally::name() const { return {letters.begin(), std::ranges::find(letters, '\0')}; }

void Tally::add(const Tally& other) {
  pipelines += other.pipelines;
  dispatches += other.dispatches;
  checked += other.checked;
  dumped += other.dumped;
  compile += other.compile;
  run += other.run;
}

std::string printable(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

std::string profile_table(std::span<const Tally> tallies) {
  std::vector<Tally> rows(tallies.begin(), tallies.end());
  std::ranges::stable_sort(rows, std::greater(), [](const Tally& each) { return each.compile + each.run; });
  std::string table = "compile ms      run ms  dispatches     us each  pipeline\n";
  Tally total;
  for (const Tally& row : rows) {
    table += profile_row(row);
    total.add(row);
  }
  total.set_name("total");
  total.pipelines = 0;
  return table + profile_row(total);
}

}  // namespace lanewise::exec
