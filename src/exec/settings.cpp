#include "exec/settings.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <ranges>

#include <fnmatch.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

namespace lanewise::exec {
namespace {

std::string_view variable(const char* name, std::string_view otherwise = "") {
  const char* text = std::getenv(name);
  return text != nullptr && *text != '\0' ? text : otherwise;
}

// 0 if it is no number.
uint64_t number_in(std::string_view text) { return whole_text_as<uint64_t>(text).value_or(0); }

std::vector<std::string> between_commas(std::string_view text) {
  std::vector<std::string> pieces;
  for (const auto piece : std::views::split(text, ',')) pieces.emplace_back(piece.begin(), piece.end());
  return pieces;
}

// 0 if it is not set.
Result<uint32_t> count_in(const char* name, uint32_t most) {
  const std::string_view text = variable(name);
  const uint64_t count = number_in(text);
  if (text.empty() || (count >= 1 && count <= most)) return static_cast<uint32_t>(count);
  return error({}, "{} takes a number from 1 to {}, not '{}'", name, most, text);
}

Result<bool> switch_in(const char* name) {
  const std::string_view text = variable(name, "0");
  if (text == "1" || text == "on" || text == "true") return true;
  if (text == "0" || text == "off" || text == "false") return false;
  return error({}, "{} takes 1 or 0, not '{}'", name, text);
}

// A program may change its folder later.
std::filesystem::path path_in(const char* name) {
  std::error_code ignored;
  return variable(name).empty() ? "" : std::filesystem::absolute(variable(name), ignored);
}

Result<> make_dump_folder(const std::filesystem::path& folder) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (!problem && access(folder.c_str(), W_OK) != 0) problem = {errno, std::generic_category()};
  if (problem) return error(in_file(folder.string()), "cannot save jobs there: {}", problem.message());
  return {};
}

}  // namespace

Result<NumberList> NumberList::parse(std::string_view text, std::string_view owner) {
  NumberList list;
  for (const std::string& piece : between_commas(text == "all" ? "1-" : text)) {
    const size_t dash = piece.find('-');
    const uint64_t first = number_in(piece.substr(0, dash));
    uint64_t last = first;
    if (dash != std::string::npos) last = dash + 1 == piece.size() ? UINT64_MAX : number_in(piece.substr(dash + 1));
    list.ranges_.emplace_back(first, last);
  }
  const auto is_range = [](const auto& range) { return range.first >= 1 && range.first <= range.second; };
  if (!list.ranges_.empty() && std::ranges::all_of(list.ranges_, is_range)) return list;
  return error({}, "{} takes numbers from 1 and ranges, such as 1,5-8, or all; not '{}'", owner, text);
}

bool NumberList::contains(uint64_t number) const {
  return std::ranges::any_of(ranges_,
                             [&](const auto& range) { return range.first <= number && number <= range.second; });
}

Result<Settings> Settings::from_environment() {
  Settings settings;
  const std::string_view device = variable("LANEWISE_DEVICE", "cpu");
  if (device != "cpu" && device != "reference")
    return error({}, "LANEWISE_DEVICE takes cpu or reference, not '{}'", device);
  settings.is_reference = device == "reference";
  settings.threads = LW_TRY(count_in("LANEWISE_JOBS", limits::threads));
  settings.subgroup_size = LW_TRY(count_in("LANEWISE_SUBGROUP_SIZE", 64));
  if (settings.subgroup_size != 0 && !std::has_single_bit(settings.subgroup_size)) {
    return error({}, "LANEWISE_SUBGROUP_SIZE takes a power of two, not {}", settings.subgroup_size);
  }

  settings.profiles = LW_TRY(switch_in("LANEWISE_PROFILE"));
  settings.pipelines = between_commas(variable("LANEWISE_PIPELINE"));
  settings.checks = LW_TRY(switch_in("LANEWISE_CHECK"));
  settings.finds_non_finite = LW_TRY(switch_in("LANEWISE_NAN"));
  settings.sample = LW_TRY(count_in("LANEWISE_SAMPLE", largest_sample));
  settings.suppression_file = path_in("LANEWISE_SUPPRESS");
  if (settings.checks && !settings.suppression_file.empty())
    settings.suppressions = LW_TRY(check::Suppressions::parse(LW_TRY(read_source(settings.suppression_file))));
  settings.dumped_dispatches = LW_TRY(NumberList::parse(variable("LANEWISE_DISPATCH", "1"), "LANEWISE_DISPATCH"));
  settings.dump_folder = path_in("LANEWISE_DUMP");
  if (!settings.dump_folder.empty()) LW_TRY(make_dump_folder(settings.dump_folder));
  settings.ledger_folder = path_in("LANEWISE_LEDGER");
  return settings;
}

bool Settings::chooses(const std::string& pipeline) const {
  return pipelines.empty() || std::ranges::any_of(pipelines, [&](const std::string& glob) {
           return glob == pipeline || fnmatch(glob.c_str(), pipeline.c_str(), 0) == 0;
         });
}

}  // namespace lanewise::exec
