// Test results in the XML that CI systems read.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lanewise::cli {

enum class Verdict : uint8_t { passed, failed, skipped };

struct TestResult {
  std::string file;
  Verdict verdict = Verdict::failed;
  std::string output;  // any bytes
  double seconds = 0;
};

std::string junit_report(std::span<const TestResult> results);

}  // namespace lanewise::cli
