// Property tests that try the same cases on every run.
#pragma once

#include <sstream>

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace lanewise::test {

// `property` uses RapidCheck's generators and assertions. A failure shows the smallest case found.
template <typename Property>
void for_all(Property property, int cases = 200) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

// Any of 0 to count - 1, all as likely from the first case on.
inline size_t any_below(size_t count) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, count)); }

template <typename T>
T any_bits() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<T>());
}

template <typename Items>
auto any_of(const Items& items) {
  return items[any_below(std::size(items))];
}

}  // namespace lanewise::test
