#include "cli/junit.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/json_text.h"

namespace lanewise::cli {
namespace {

// For an attribute or an element. What XML cannot hold at all becomes U+FFFD.
std::string escaped(const std::string& bytes) {
  const std::string text = valid_utf8(bytes);
  std::string xml;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view next = std::string_view(text).substr(at, 3);
    const auto byte = static_cast<unsigned char>(text[at]);
    if (std::string_view("&<>\"\t\n\r").find(text[at]) != std::string_view::npos) {
      xml += fmt::format("&#{};", byte);
    } else if (byte < ' ') {
      xml += "\uFFFD";
    } else if (next == "\xEF\xBF\xBE" || next == "\xEF\xBF\xBF") {
      xml += "\uFFFD";
      at += 2;
    } else {
      xml += text[at];
    }
  }
  return xml;
}

// The line of the first error, which what a shader printed may precede.
std::string headline(const std::string& output) {
  const size_t error = output.find(": error: ");
  const size_t start = error == std::string::npos ? 0 : output.rfind('\n', error) + 1;
  return output.substr(start, output.find('\n', start) - start);
}

std::string test_case(const TestResult& result) {
  const std::string opening = fmt::format(R"(    <testcase classname="lanewise" name="{}" time="{:.3f}")",
                                          escaped(result.file), result.seconds);
  if (result.verdict == Verdict::passed) return opening + "/>\n";
  const std::string_view element = result.verdict == Verdict::failed ? "failure" : "skipped";
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", opening, element,
                     escaped(headline(result.output)), escaped(result.output));
}

}  // namespace

std::string junit_report(std::span<const TestResult> results) {
  std::string cases;
  double seconds = 0;
  for (const TestResult& result : results) {
    cases += test_case(result);
    seconds += result.seconds;
  }
  const std::string totals =
      fmt::format(R"(name="lanewise" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}")", results.size(),
                  std::ranges::count(results, Verdict::failed, &TestResult::verdict),
                  std::ranges::count(results, Verdict::skipped, &TestResult::verdict), seconds);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
{1}  </testsuite>
</testsuites>
)",
                     totals, cases);
}

}  // namespace lanewise::cli
