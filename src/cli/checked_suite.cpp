#include "cli/checked_suite.h"

#include <set>
#include <sstream>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/finding_reports.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"

namespace lanewise::cli {

Result<CheckedSuite> CheckedSuite::open(const TestArguments& arguments) {
  const CheckFlags& flags = arguments.check;
  if (!arguments.is_checked &&
      (flags.finds_non_finite || flags.tries_all_sizes || !flags.suppressions.empty() || !flags.sarif.empty())) {
    return error({}, "--nan, --suppress, --sarif and --subgroup-size all need --check");
  }
  CheckedSuite suite(arguments, LW_TRY(load_suppressions(flags)));
  if (flags.sarif.empty()) return suite;
  LW_TRY(check_writable(flags.sarif));
  std::FILE* results = std::tmpfile();
  if (results == nullptr) return error({}, "cannot make a temporary file: {}", std::generic_category().message(errno));
  suite.results_ = {results, [](std::FILE* file) { std::fclose(file); }};
  fcntl(fileno(results), F_SETFL, O_APPEND);
  return suite;
}

Status CheckedSuite::check_job(const std::string& file) const {
  const DivertedOutput summary_unwanted([](std::string_view) {});
  const CheckOutcome outcome =
      check_file({{file}, arguments_.source, arguments_.device}, arguments_.check, suppressions_);
  outcome.print(file);
  for (const check::Finding& finding : results_ ? std::span(outcome.findings) : std::span<const check::Finding>()) {
    const std::string line = json_text(sarif_result(finding));
    if (write(fileno(results_.get()), line.data(), line.size()) != std::ssize(line))
      return report(error(in_file(file), "cannot keep its findings for --sarif"));
  }
  return outcome.status();
}

Result<> CheckedSuite::write_sarif() const {
  if (!results_) return {};
  std::string text(lseek(fileno(results_.get()), 0, SEEK_END), '\0');
  text.resize(std::max<ssize_t>(pread(fileno(results_.get()), text.data(), text.size(), 0), 0));
  // In an order that does not depend on which job ended first.
  std::set<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  Json results = Json::array();
  for (const std::string& line : lines) {
    if (Json::accept(line)) results.push_back(Json::parse(line));
  }
  return write_whole(arguments_.check.sarif, json_text(sarif_log(std::move(results), true), 2));
}

}  // namespace lanewise::cli
