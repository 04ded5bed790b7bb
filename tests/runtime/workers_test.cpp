#include "runtime/workers.h"

#include <future>

#include <gtest/gtest.h>

#include "base/error.h"
#include "runtime/progress.h"
#include "runtime/watchdog.h"
#include "support/property.h"

namespace lanewise::test {
namespace {

TEST(Workers, CoverEachItemOnceInChunksOfTheSizeAsked) {
  Workers workers(4);
  for_all([&] {
    const uint64_t total = any_below(2000);
    const uint64_t smallest = 1 + any_below(16);
    const uint64_t largest = smallest + any_below(64);
    std::vector<std::atomic<int>> visits(total);
    std::array<std::atomic<bool>, 4> busy = {};
    std::atomic<int> faults = 0;
    DispatchControl control;

    workers.run(total, {smallest, largest}, control, [&](uint32_t worker, uint64_t first, uint64_t end) {
      faults += busy.at(worker).exchange(true) || end - first > largest || (end < total && (end - first) % smallest);
      for (uint64_t item = first; item < end; ++item) ++visits.at(item);
      busy.at(worker) = false;
    });
    RC_ASSERT(faults.load() == 0);
    RC_ASSERT(static_cast<uint64_t>(std::count(visits.begin(), visits.end(), 1)) == total);
    RC_ASSERT(control.groups_done.load() == total);
  });
}

TEST(Workers, AnItemMayWaitForAnEarlierOne) {
  std::atomic<uint64_t> finished = 0;
  DispatchControl control;
  Workers(3).run(100, {.largest = 1}, control, [&](uint32_t, uint64_t first, uint64_t) {
    while (finished != first) std::this_thread::yield();
    ++finished;
  });
  EXPECT_EQ(finished, 100U);
}

TEST(Workers, ClaimNoMoreOnceAskedToStop) {
  DispatchControl control;
  Workers(2).run(1000, {.largest = 1}, control, [&](uint32_t, uint64_t, uint64_t) { control.stop_requested = 1; });
  EXPECT_LE(control.groups_done, 2U);
}

TEST(Watchdog, StopsTheWorkAndSaysWhy) {
  DispatchControl control;
  const Watchdog watchdog(control, std::chrono::milliseconds(1));
  while (control.stop_requested == 0) std::this_thread::yield();

  const Error explained = watchdog.explain(failure(Failure::cancelled, in_file("a.comp"), "stopped"));
  EXPECT_EQ(explained.failure, Failure::timed_out);
  EXPECT_EQ(explained.to_string(), "a.comp: error: still running at the time limit of 0.001 s\n");
  EXPECT_EQ(watchdog.explain(error({}, "another cause")).failure, Failure::bad_input);
}

TEST(Watchdog, LeavesWorkThatEndsInTimeAlone) {
  DispatchControl control;
  {
    const Watchdog watchdog(control, std::chrono::duration<double>(1e300));
    EXPECT_EQ(watchdog.explain(failure(Failure::cancelled, {}, "stopped")).failure, Failure::cancelled);
  }
  EXPECT_EQ(control.stop_requested, 0U);
}

TEST(ProgressMeter, CountsFromTheStartOfEachDispatch) {
  DispatchControl control;
  control.groups_done = 50;
  std::promise<Progress> seen;
  std::once_flag once;
  const auto show = [&](const Progress& progress) {
    if (progress.groups_done > 0) std::call_once(once, [&] { seen.set_value(progress); });
  };
  ProgressMeter meter(control, show, std::chrono::milliseconds(1));
  meter.begin("blur", {2, 3, 4});
  control.groups_done += 5;

  const Progress progress = seen.get_future().get();
  EXPECT_EQ(progress.label, "blur");
  EXPECT_EQ(progress.groups_done, 5U);
  EXPECT_EQ(progress.groups, 24U);
}

}  // namespace
}  // namespace lanewise::test
