// Every way of loading and storing, against a loop over the invocations. The buffers end at a page that faults.
#include <cstring>
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

constexpr uint32_t invocations = 64;

class FencedBytes {
 public:
  explicit FencedBytes(const std::vector<uint8_t>& contents) : page_(sysconf(_SC_PAGESIZE)) {
    const size_t usable = (contents.size() + page_ - 1) / page_ * page_;
    mapped_ = usable + page_;
    start_ = static_cast<uint8_t*>(mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start_ + usable, page_, PROT_NONE);
    bytes_ = {start_ + usable - contents.size(), contents.size()};
    std::ranges::copy(contents, bytes_.begin());
  }
  FencedBytes(const FencedBytes&) = delete;
  ~FencedBytes() { munmap(start_, mapped_); }

  Descriptor descriptor() const { return {.buffer = std::as_writable_bytes(bytes_)}; }
  std::vector<uint8_t> contents() const { return {bytes_.begin(), bytes_.end()}; }

 private:
  size_t page_;
  size_t mapped_ = 0;
  uint8_t* start_ = nullptr;
  std::span<uint8_t> bytes_;
};

// Which record an invocation uses. `four` is 4 at run time, and `chosen` is a permutation from memory.
struct Pattern {
  const char* glsl;
  uint32_t (*index)(uint32_t id);
  bool is_one_to_one = true;
};

uint32_t chosen(uint32_t id) { return id * 37 % invocations; }

constexpr Pattern access_patterns[] = {
    {"id", [](uint32_t id) { return id; }},
    {"id - 3", [](uint32_t id) { return id - 3; }},
    {"63 - id", [](uint32_t id) { return 63 - id; }},
    {"id * 2", [](uint32_t id) { return id * 2; }},
    {"id * 33", [](uint32_t id) { return id * 33; }},
    {"id ^ 5", [](uint32_t id) { return id ^ 5; }},
    {"id / 4 * 50 + id % 4", [](uint32_t id) { return id / 4 * 50 + id % 4; }},
    {"id ^ four", [](uint32_t id) { return id ^ 4; }},
    {"id * four", [](uint32_t id) { return id * 4; }},
    {"id / four * 8 + id % four", [](uint32_t id) { return id / 4 * 8 + id % 4; }},
    {"chosen[id]", chosen},
    {"id / 4", [](uint32_t id) { return id / 4; }, false},
    {"min(id, four * 10)", [](uint32_t id) { return std::min(id, 40U); }, false},
    {"chosen[id] & 15", [](uint32_t id) { return chosen(id) & 15; }, false},
    {"chosen[id] % 23", [](uint32_t id) { return chosen(id) % 23; }, false},
};

enum class Home : uint8_t { buffer, shared, invocation };

struct AccessCase {
  Pattern pattern = {};
  uint32_t bytes = 0;
  uint32_t record_length = 0;
  std::vector<uint32_t> fields;
  uint32_t length = 0;  // of the array, in elements
  bool is_struct = false;
  bool is_masked = false;
  bool stores = false;
  Home home = Home::buffer;

  bool is_active(uint32_t id) const { return !is_masked || chosen(id) % 5 != 0; }
};

AccessCase any_access_case(uint32_t seed) {
  std::mt19937 random(seed);
  const auto among = [&](std::initializer_list<uint32_t> choices) {
    return choices.begin()[random() % choices.size()];
  };
  AccessCase made = {.pattern = access_patterns[seed % std::size(access_patterns)],
                     .bytes = among({1, 2, 4, 4, 8}),
                     .record_length = among({1, 1, 2, 3, 4, 4, 5, 8, 9, 18})};
  const bool has_all = among({0, 1}) != 0;
  for (uint32_t field = 0; field < made.record_length; ++field) {
    if (has_all || among({0, 1}) != 0) made.fields.push_back(field);
  }
  if (made.fields.empty()) made.fields.push_back(made.record_length - 1);
  std::shuffle(made.fields.begin(), made.fields.end(), random);
  made.is_masked = among({0, 0, 1}) != 0;
  made.stores = made.pattern.is_one_to_one && among({0, 1}) != 0;
  made.home = static_cast<Home>(among({0, 0, 0, 1, 1, 2}));

  uint32_t records = made.pattern.index(invocations - 1);
  for (uint32_t id = 3; id < invocations; ++id) records = std::max(records, made.pattern.index(id));
  records = std::max(records + 1, std::min(made.pattern.index(0) + 1, invocations)) - among({0, 0, 5});
  if (made.home == Home::invocation) records = among({2, 7, 20});
  if (records * made.record_length * made.bytes > 16000) made.home = Home::buffer;
  made.is_struct = among({0, 1}) != 0;
  made.length = records * made.record_length - (made.is_struct ? 0 : among({0, made.record_length / 2}));
  return made;
}

// Shared and private arrays are copies of the buffer. An invocation copies back just the record that it uses.
std::string shader_for(const AccessCase& made) {
  const auto element = [&](std::string_view array, const std::string& record, const std::string& field) {
    return made.is_struct ? fmt::format("{}[{}].fields[{}]", array, record, field)
                          : fmt::format("{}[({}) * {} + {}]", array, record, made.record_length, field);
  };
  const std::string type = made.is_struct ? "Record" : "T";
  const uint32_t count = made.is_struct ? made.length / made.record_length : made.length;
  const std::string_view array = made.home == Home::buffer ? "data" : "copy";
  std::string accesses;
  for (size_t index = 0; index < made.fields.size(); ++index) {
    const std::string place = element(array, "at", std::to_string(made.fields[index]));
    accesses += made.stores ? fmt::format("{} = v[{}];", place, index) : fmt::format("v[{}] = {};", index, place);
  }

  std::string global;
  std::string before;
  std::string after;
  if (made.home == Home::shared) {
    global = fmt::format("shared {} copy[{}];", type, count);
    before = fmt::format("for (uint i = id; i < {}; i += 64) copy[i] = data[i]; barrier();", count);
    after = fmt::format("barrier(); for (uint i = id; i < {}; i += 64) data[i] = copy[i];", count);
  } else if (made.home == Home::invocation) {
    before = fmt::format("{0} copy[{1}]; for (uint i = 0; i < {1}; ++i) copy[i] = data[i]; barrier();", type, count);
    after = fmt::format("for (uint i = 0; i < {}; ++i) if (i / {} == at) data[i] = copy[i];", count,
                        made.is_struct ? 1 : made.record_length);
  }
  return fmt::format(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #define T uint{0}_t
    layout(local_size_x = 64) in;
    struct Record {{ T fields[{1}]; }};
    layout(binding = 0) buffer Data {{ {2} data[]; }};
    layout(binding = 1) buffer Values {{ T values[]; }};
    layout(binding = 2) buffer Choices {{ uint four; uint chosen[]; }};
    {3}
    void main() {{
      uint id = gl_LocalInvocationID.x, at = {4};
      T v[{5}];
      for (uint i = 0; i < {5}; ++i) v[i] = values[i * 64 + id];
      {6}
      if ({7}) {{ {8} }}
      {9}
      for (uint i = 0; i < {5}; ++i) values[i * 64 + id] = v[i];
    }})",
                     8 * made.bytes, made.record_length, type, global, made.pattern.glsl, made.fields.size(), before,
                     made.is_masked ? "chosen[id] % 5 != 0" : "true", accesses, made.stores ? after : "");
}

std::vector<uint8_t> random_bytes(size_t count, uint32_t seed) {
  std::vector<uint8_t> bytes(count);
  std::ranges::generate(bytes, std::mt19937(seed));
  return bytes;
}

void apply_accesses(const AccessCase& made, std::vector<uint8_t>& data, std::vector<uint8_t>& values) {
  for (uint32_t id = 0; id < invocations; ++id) {
    for (size_t index = 0; index < made.fields.size() && made.is_active(id); ++index) {
      const uint64_t element = uint64_t{made.pattern.index(id)} * made.record_length + made.fields[index];
      uint8_t* value = &values[(index * invocations + id) * made.bytes];
      if (element >= made.length) {
        if (!made.stores) std::memset(value, 0, made.bytes);
      } else if (made.stores) {
        std::memcpy(&data[element * made.bytes], value, made.bytes);
      } else {
        std::memcpy(value, &data[element * made.bytes], made.bytes);
      }
    }
  }
}

constexpr uint32_t cases_per_test = 30;

class Accesses : public testing::TestWithParam<uint32_t> {};

TEST_P(Accesses, MoveTheirOwnBytesAndNoOthers) {
  std::vector<uint32_t> choices = {4};
  for (uint32_t id = 0; id < invocations; ++id) choices.push_back(chosen(id));
  const std::vector<std::string> targets = runnable_targets();

  for (uint32_t seed = GetParam(); seed < GetParam() + cases_per_test; ++seed) {
    const AccessCase made = any_access_case(seed);
    const std::string shader = shader_for(made);
    std::vector<uint8_t> data = random_bytes(size_t{made.length} * made.bytes, seed);
    std::vector<uint8_t> values = random_bytes(made.fields.size() * invocations * made.bytes, ~seed);
    const FencedBytes fenced_data(data);
    const FencedBytes fenced_values(values);
    const std::string& target = targets[seed / std::size(access_patterns) % targets.size()];
    dispatch_glsl(shader, {fenced_data.descriptor(), fenced_values.descriptor(), buffer_of(choices)},
                  {.target = target});

    apply_accesses(made, data, values);
    EXPECT_TRUE(fenced_data.contents() == data && fenced_values.contents() == values)
        << "seed " << seed << " on " << target << shader;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Accesses, testing::Range<uint32_t>(0, 180, cases_per_test));

}  // namespace
}  // namespace lanewise::test
