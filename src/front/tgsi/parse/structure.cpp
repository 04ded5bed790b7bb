// Control flow goes by nesting alone: of the labels, only that of CAL is read.
#include <algorithm>
#include <set>

#include "base/limits.h"
#include "front/tgsi/parse/parser.h"

namespace lanewise::tgsi {
namespace {

// Empty for an opcode that opens nothing.
std::string_view closer_of(std::string_view name) {
  if (name == "IF" || name == "UIF") return "ENDIF";
  if (name == "BGNLOOP") return "ENDLOOP";
  if (name == "SWITCH") return "ENDSWITCH";
  return name == "BGNSUB" ? "ENDSUB" : "";
}

// What the construct that an opcode divides or ends must start with, if any.
std::string_view opener_of(std::string_view name) {
  if (name == "ELSE" || name == "ENDIF") return "IF";
  if (name == "ENDLOOP") return "BGNLOOP";
  if (name == "CASE" || name == "DEFAULT" || name == "ENDSWITCH") return "SWITCH";
  return name == "ENDSUB" ? "BGNSUB" : "";
}

class Nesting {
 public:
  explicit Nesting(Program& program) : program_(program) {}

  Result<> match(Place text_end) {
    for (uint32_t position = 0; position < program_.instructions.size(); ++position) LW_TRY(add(position));
    if (!open_.empty()) return unclosed();
    if (!has_ended_) return error(program_.locate(text_end), "the program has no END");
    return {};
  }

 private:
  struct Construct {
    Instruction* opener;
    std::set<std::optional<uint32_t>> labels = {};  // of the cases; none for DEFAULT or ELSE
  };

  Result<> add(uint32_t position) {
    Instruction& instruction = program_.instructions[position];
    const std::string_view name = instruction.action->name;
    instruction.last = position;
    if (!opener_of(name).empty()) return add_part(instruction, position);

    const Location location = program_.locate(instruction.place);
    if (name == "END" || name == "BGNSUB") {
      if (!open_.empty()) return unclosed();
    } else if (!open_.empty() && innermost() == "SWITCH" && open_.back().labels.empty()) {
      return error(location, "{} comes before the first CASE of its SWITCH", name);
    }
    if (has_ended_ && open_.empty() && name != "BGNSUB") return error(location, "only subroutines may follow END");
    if (name == "END") {
      has_ended_ = true;
      program_.end = position;
    }
    if (name == "CONT" && !is_inside("BGNLOOP")) return error(location, "CONT is outside any loop");
    if (name == "BRK" && !is_inside("BGNLOOP") && !is_inside("SWITCH")) {
      return error(location, "BRK is outside any loop or switch");
    }
    if (closer_of(name).empty()) return {};
    if (open_.size() == limits::tgsi_nesting) {
      return error(location, "control flow nests deeper than the limit of {}", limits::tgsi_nesting);
    }
    open_.push_back({&instruction});
    return {};
  }

  Result<> add_part(const Instruction& part, uint32_t position) {
    const std::string_view name = part.action->name;
    const Location location = program_.locate(part.place);
    if (open_.empty()) return error(location, "{} has no {}", name, opener_of(name));
    Construct& construct = open_.back();
    if (closer_of(innermost()) != closer_of(opener_of(name))) {
      return error(location, "expected {}, not {}", closer_of(innermost()), name)
          .note(program_.locate(construct.opener->place), "for this {}", innermost());
    }
    construct.opener->parts.push_back(position);
    if (name == closer_of(innermost())) {
      construct.opener->last = position;
      open_.pop_back();
      return {};
    }
    if (name != "CASE") {
      if (construct.labels.insert(std::nullopt).second) return {};
      return error(location, "this is the second {} of its {}", name, innermost());
    }
    const std::optional<uint32_t> value = program_.literal(part.sources[0]);
    if (!value) return error(program_.locate(part.sources[0].place), "the value of a CASE must be an immediate");
    if (!construct.labels.insert(value).second) {
      return error(location, "the SWITCH already has a CASE for {}", static_cast<int32_t>(*value));
    }
    if (construct.labels.size() <= limits::tgsi_cases) return {};
    return error(location, "the SWITCH has more than the limit of {} cases", limits::tgsi_cases);
  }

  std::string_view innermost() const { return open_.back().opener->action->name; }

  bool is_inside(std::string_view name) const {
    return std::ranges::any_of(open_, [&](const Construct& each) { return each.opener->action->name == name; });
  }

  NewError unclosed() const {
    return error(program_.locate(open_.back().opener->place), "this {} has no {}", innermost(), closer_of(innermost()));
  }

  Program& program_;
  std::vector<Construct> open_;
  bool has_ended_ = false;
};

class CallOrder {
 public:
  explicit CallOrder(Program& program) : program_(program) {}

  Result<> find() {
    for (const Instruction& instruction : program_.instructions) {
      if (instruction.action->name != "CAL" || starts_subroutine(instruction.callee)) continue;
      return error(program_.locate(instruction.place), "instruction {} is not a BGNSUB", instruction.callee);
    }
    for (uint32_t position = 0; position < program_.instructions.size(); ++position) {
      if (starts_subroutine(position) && !heights_.contains(position)) LW_TRY(visit(position, 1));
    }
    return {};
  }

 private:
  static constexpr uint32_t unfinished = 0;

  bool starts_subroutine(uint32_t position) const {
    return position < program_.instructions.size() && program_.instructions[position].action->name == "BGNSUB";
  }

  Result<> visit(uint32_t subroutine, uint32_t depth) {
    heights_[subroutine] = unfinished;
    uint32_t below = 0;
    for (uint32_t position = subroutine; position < program_.instructions[subroutine].last; ++position) {
      const Instruction& call = program_.instructions[position];
      if (call.action->name != "CAL") continue;
      const Location location = program_.locate(call.place);
      const auto known = heights_.find(call.callee);
      const bool is_new = known == heights_.end();
      if (!is_new && known->second == unfinished) return error(location, "a subroutine cannot reach itself");
      if (depth + (is_new ? 1 : known->second) > limits::tgsi_nesting) {
        return error(location, "calls nest deeper than the limit of {}", limits::tgsi_nesting);
      }
      if (is_new) LW_TRY(visit(call.callee, depth + 1));
      below = std::max(below, heights_[call.callee]);
    }
    heights_[subroutine] = below + 1;
    program_.subroutines.push_back(subroutine);
    return {};
  }

  Program& program_;
  std::map<uint32_t, uint32_t> heights_;  // the subroutines in the longest chain that each starts
};

}  // namespace

Result<> find_structure(Program& program, Place text_end) {
  LW_TRY(Nesting(program).match(text_end));
  return CallOrder(program).find();
}

}  // namespace lanewise::tgsi
