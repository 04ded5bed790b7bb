#include <numeric>

#include <gmock/gmock.h>

#include <lanewise/script.h>

#include "base/files.h"
#include "support/results.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view counter_script = R"(
  int stride = 1; float2 unused; int launches; rs_allocation table, made;
  int RS_KERNEL advance(int in, uint x) { if (x == 0) ++launches; return in + stride; }
  double RS_KERNEL look_up(int in) { return rsGetElementAt_int(table, in) * 0.5; }
  void double_step() { stride *= 2 * launches; }
  void make(rs_allocation from) { made = rsCreateAllocation_int(rsAllocationGetDimX(from)); rsForEach(advance, from, made); }
  void spin() { while (stride != 0) {} })";

Script load_counter(const std::string& device = "cpu") {
  const ScratchFolder folder;
  must(write_file(folder.path() / "a.rs", counter_script));
  return must(Script::load(folder.path() / "a.rs", {.device = device}));
}

Allocation counting(Script& script, uint32_t length) {
  const Allocation made = must(script.allocate(sizeof(int), length));
  std::iota(made.as<int>().begin(), made.as<int>().end(), 0);
  return made;
}

// On Vulkan, the last kernel needs a feature that the device was not first opened with.
TEST(Script, KernelsInvokablesAndTheHostSeeOneAnothersWrites) {
  for (const char* device : {"cpu", "reference", "vulkan"}) {
    SCOPED_TRACE(device);
    Script script = load_counter(device);
    const Allocation numbers = counting(script, 3);
    must(script.set("stride", 5));
    must(script.launch("advance", {numbers}, numbers));
    must(script.invoke("double_step"));
    must(script.launch("advance", {numbers}, numbers, {.end = {2}}));
    EXPECT_THAT(numbers.as<int>(), ElementsAre(15, 16, 7));
    EXPECT_EQ(must(script.global("launches"))[0], std::byte(2));

    const Allocation halves = must(script.allocate(sizeof(double), 3));
    must(script.bind("table", counting(script, 20)));
    must(script.launch("look_up", {numbers}, halves));
    EXPECT_THAT(halves.as<double>(), ElementsAre(7.5, 8, 3.5));
  }
}

TEST(Script, KeepsWhatAGlobalRefersToAndUsesTheRestAgain) {
  Script script = load_counter();
  const Allocation first = counting(script, 2);
  must(script.invoke("make", {first}));
  must(script.bind("table", first));
  must(script.release(first));
  EXPECT_NE(counting(script, 2).bytes.data(), first.bytes.data());
  EXPECT_THAT(must(script.bound("made")).as<int>(), ElementsAre(1, 2));
  const Allocation passing = counting(script, 100);
  must(script.release(passing));
  const Allocation next = must(script.allocate(sizeof(int), 100));
  EXPECT_EQ(next.bytes.data(), passing.bytes.data());
  EXPECT_EQ(next.as<int>()[99], 0);
}

TEST(Script, NamesEachMistakeAndStaysUsable) {
  Script script = load_counter();
  Script other = load_counter();
  const Allocation numbers = counting(script, 2);
  EXPECT_THAT(error_of(script.set("unused", 1)), HasSubstr("'unused' takes 2 values, not 1"));
  EXPECT_THAT(error_of(script.set("stride", 0.5)), HasSubstr("stride"));
  EXPECT_THAT(error_of(script.invoke("make", {3})), HasSubstr("value 1 of 'make' must be an allocation"));
  EXPECT_THAT(error_of(script.bind("table", counting(other, 2))), HasSubstr("not one of this script's"));
  EXPECT_THAT(error_of(script.launch("look_up", {numbers}, numbers)), HasSubstr("is a double of 8 bytes"));
  EXPECT_THAT(error_of(script.allocate(4, 1 << 16, 1 << 16)), HasSubstr("limit of 2 GiB"));
  EXPECT_EQ(script.invoke("spin", {}, {.timeout = std::chrono::milliseconds(20)}).error().failure, Failure::timed_out);
  must(script.launch("advance", {numbers}, numbers));
  EXPECT_THAT(numbers.as<int>(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace lanewise::test
