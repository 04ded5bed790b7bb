// The race detector keeps a few records for each word. Here it is held to a model that keeps every access, with a
// whole vector clock for each.
#include <set>

#include <fmt/format.h>

#include "back/reference/reference_device.h"
#include "base/files.h"
#include "check/check_tool.h"
#include "support/modules.h"
#include "support/property.h"

namespace lanewise::test {
namespace {

constexpr uint32_t group_size = 12;
constexpr uint32_t subgroup_size = 4;
constexpr uint32_t words = 24;

enum class Act : uint8_t { read, write, add, barrier, subgroup_barrier, fence };

struct Statement {
  bool is_taken_by(uint32_t local) const { return (lanes >> local & 1) != 0; }
  uint32_t word_of(uint32_t group, uint32_t local) const {
    return (group * per_group + local * per_lane + first) % words;
  }

  Act act = Act::read;
  bool is_shared = false;
  uint32_t lanes = 0;
  uint32_t per_group = 0;
  uint32_t per_lane = 0;
  uint32_t first = 0;
};

Statement any_statement(bool may_fence) {
  const Act act =
      any_of(std::array{Act::read, Act::read, Act::read, Act::write, Act::write, may_fence ? Act::fence : Act::add,
                        Act::barrier, Act::barrier, Act::subgroup_barrier, Act::subgroup_barrier});
  const uint32_t one = 1U << any_below(group_size);
  const uint32_t some = any_of(
      std::array{0xFFFU, 0xFFFU, one, one, one | 1U << any_below(group_size), 0xFU, any_bits<uint32_t>() & 0xFFF});
  return {act,
          any_below(2) == 0,
          act == Act::barrier ? 0xFFF : some,
          any_of(std::array{0U, 12U, 12U, 12U}),
          any_of(std::array{0U, 1U, 1U, 1U}),
          any_of(std::array{0U, 0U, 0U, 1U, 3U, 4U})};
}

bool splits_a_subgroup(const Statement& statement) {
  return statement.act == Act::subgroup_barrier && statement.lanes != 0xFFF && statement.lanes != 0xF;
}

std::string glsl_of(const std::vector<Statement>& statements) {
  std::string text = fmt::format(R"(#version 450
    #extension GL_KHR_shader_subgroup_basic : require
    layout(local_size_x = {}) in;
    layout(binding = 0) coherent buffer B {{ uint b[]; }};
    shared uint s[{}];
    void main() {{ uint seen; uint l = gl_LocalInvocationIndex;
  )",
                                 group_size, words);
  for (const Statement& each : statements) {
    const std::string word = fmt::format("{}[(gl_WorkGroupID.x * {} + l * {} + {}) % {}]", each.is_shared ? "s" : "b",
                                         each.per_group, each.per_lane, each.first, words);
    const std::string acts[] = {"seen = " + word, word + " = 1",       "atomicAdd(" + word + ", 1)",
                                "barrier()",      "subgroupBarrier()", "memoryBarrierBuffer()"};
    text += fmt::format("if (({} >> l & 1) != 0) {};\n", each.lanes, acts[static_cast<size_t>(each.act)]);
  }
  return text + "}";
}

class Model {
 public:
  Model(const std::vector<Statement>& statements, uint32_t groups) {
    for (group_ = 0; group_ < groups; ++group_) {
      known_ = fenced_ = {};
      for (now_ = 1; now_ <= statements.size(); ++now_) run(statements[now_ - 1]);
    }
  }

  std::set<std::string> racy;

 private:
  // For each invocation, the statement before which its accesses are known.
  using Clock = std::array<uint32_t, group_size>;
  enum Class : uint8_t { shared, buffer, execution };
  using Clocks = std::array<std::array<Clock, group_size>, 3>;

  struct Access {
    Statement statement;
    uint32_t group;
    uint32_t local;
    uint32_t time;
  };

  void run(const Statement& statement) {
    if (statement.act == Act::barrier) {
      for (const Class each : {shared, execution}) release(each, statement.lanes);
      for (const Class each : {shared, buffer, execution}) meet(each, statement.lanes);
    } else if (statement.act == Act::subgroup_barrier) {
      for (uint32_t first = 0; first < group_size; first += subgroup_size) {
        const uint32_t team = statement.lanes & 0xF << first;
        for (const Class each : {shared, buffer, execution}) meet_in_subgroup(each, team);
      }
    } else if (statement.act == Act::fence) {
      release(buffer, statement.lanes);
    } else {
      for (uint32_t local = 0; local < group_size; ++local) {
        if (statement.is_taken_by(local)) access({statement, group_, local, now_});
      }
    }
  }

  Clock own_clock(Class which, uint32_t local) const {
    Clock clock = known_[which][local];
    clock[local] = now_;
    return clock;
  }

  void release(Class which, uint32_t lanes) {
    for (const uint32_t local : reference::Lanes(lanes)) fenced_[which][local] = own_clock(which, local);
  }

  void learn(Class which, uint32_t lanes, const Clock& clock) {
    for (const uint32_t local : reference::Lanes(lanes)) {
      for (uint32_t other = 0; other < group_size; ++other)
        known_[which][local][other] = std::max(known_[which][local][other], clock[other]);
    }
  }

  void meet(Class which, uint32_t lanes) {
    for (const uint32_t local : reference::Lanes(lanes)) learn(which, lanes, fenced_[which][local]);
  }

  void meet_in_subgroup(Class which, uint32_t lanes) {
    for (const uint32_t local : reference::Lanes(lanes)) learn(which, lanes, own_clock(which, local));
  }

  void access(const Access& now) {
    const Statement& own = now.statement;
    for (const Access& earlier : all_) {
      const Statement& other = earlier.statement;
      const bool is_same_group = earlier.group == now.group;
      if (other.is_shared != own.is_shared || (own.is_shared && !is_same_group) ||
          other.word_of(earlier.group, earlier.local) != own.word_of(now.group, now.local))
        continue;
      if (own.act == other.act && own.act != Act::write) continue;
      const Class which = other.act == Act::read ? execution : own.is_shared ? shared : buffer;
      const bool is_ordered =
          is_same_group && (earlier.local == now.local || earlier.time < known_[which][now.local][earlier.local]);
      if (!is_ordered) racy.insert(own.is_shared ? "s" : "b");
    }
    all_.push_back(now);
  }

  uint32_t group_ = 0;
  uint32_t now_ = 0;
  Clocks known_ = {};
  Clocks fenced_ = {};
  std::vector<Access> all_;
};

std::set<std::string> racy_variables(const std::string& glsl, uint32_t groups) {
  check::Findings findings;
  check::CheckTool tool(findings, {});
  const std::unique_ptr<Device> device = must(reference::create_device({.subgroup_size = subgroup_size}, &tool));
  Words data(words);
  Bindings bindings;
  bindings.bind(0, 0, {std::as_writable_bytes(std::span(data))});
  must(must(device->create_kernel(must(glsl::compile(make_source("a.comp", glsl))), {}))
           ->dispatch(bindings, {{groups, 1, 1}}));
  std::set<std::string> racy;
  for (const check::Finding& finding : findings.so_far()) {
    if (finding.kind == check::Kind::data_race) racy.emplace(finding.root_variable());
  }
  return racy;
}

TEST(Races, AreThoseOfAModelThatKeepsEveryAccess) {
  std::array<int, 3> outcomes = {};
  for_all(
      [&] {
        // Atomics after a fence would synchronise, and how far depends on the schedule.
        const bool may_fence = any_below(2) == 0;
        std::vector<Statement> statements(2 + any_below(9));
        for (Statement& each : statements) each = any_statement(may_fence);
        const auto groups = static_cast<uint32_t>(1 + any_below(2));
        const std::string glsl = glsl_of(statements);
        RC_LOG(glsl);
        const std::set<std::string> expected = Model(statements, groups).racy;
        const std::set<std::string> found = racy_variables(glsl, groups);
        // Two readers stand for all only while barriers are for whole subgroups.
        const bool is_exact = std::ranges::none_of(statements, splits_a_subgroup);
        RC_ASSERT(std::ranges::includes(expected, found));
        if (is_exact) RC_ASSERT(found == expected);
        ++outcomes[expected.size()];
      },
      3000);
  EXPECT_GT(*std::ranges::min_element(outcomes), 50);
}

}  // namespace
}  // namespace lanewise::test
