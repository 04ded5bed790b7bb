#include "check/values/origins.h"

#include <fmt/core.h>

#include "base/error.h"
#include "check/access_path.h"
#include "spirv/scalar_text.h"

namespace lanewise::check {
namespace {

// A conversion may go wrong for millions of different numbers, and a finding needs one.
constexpr uint32_t most_operands_kept = 256;
constexpr uint32_t most_partly_good = 1 << 14;

std::string undefined_text(const reference::Program& program, const Origin& origin, bool is_fragment) {
  using enum Origin::Cause;
  const reference::Operation& operation = program.operations[origin.operation];
  const auto operand = [&](const Value& type, std::string_view otherwise) {
    return origin.operand ? spirv::format_scalar({type.kind, type.bits}, *origin.operand) : std::string(otherwise);
  };
  const Value& result = operation.result;
  switch (origin.cause) {
    case division_by_zero: return "an integer is divided by zero";
    case division_overflow: return "the lowest integer is divided by -1";
    case shift:
      return fmt::format("a {}-bit integer is shifted by {}", result.bits, operand(operation.operands[1], "too much"));
    case bit_field: return fmt::format("a bit field does not lie within its {} bits", result.bits);
    case conversion:
      return fmt::format("{} is converted to {}, which cannot hold it", operand(operation.operands[0], "a float"),
                         spirv::scalar_type_name({result.kind, result.bits}));
    case inactive_lane: {
      if (is_fragment && operation.instruction->opcode() == spv::Op::OpGroupNonUniformQuadSwap) {
        return "a derivative, or another read across a quad, needs a pixel that is not active here";
      }
      if (!origin.operand) return "a lane that is not active is read from";
      const bool exists = *origin.operand < program.lanes();
      return fmt::format(
          "lane {} is read from, but {}", static_cast<int64_t>(*origin.operand),
          exists ? "is not active" : fmt::format("the subgroup has only lanes 0 to {}", program.lanes() - 1));
    }
    case uninitialized: break;
  }
  LW_UNREACHABLE();
}

// The calls that led to an earlier operation, as far as those in progress show them.
std::vector<uint32_t> calls_to(const Event& event, const symbols::Symbols& symbols, uint32_t operation) {
  std::vector<uint32_t> calls = event.subgroup.call_stack();
  uint32_t at = event.program.index_of(event.operation);
  for (; !calls.empty() && symbols.position(at).function != symbols.position(operation).function; calls.pop_back())
    at = calls.back();
  return calls;
}

}  // namespace

size_t Origins::Hash::operator()(const Origin& origin) const {
  constexpr uint64_t odd = 0x9E37'79B9'7F4A'7C15;
  return ((uint64_t{origin.operation} * odd + origin.offset + origin.stored_by) * odd +
          origin.operand.value_or(origin.region) + origin.good_bits) *
             odd >>
         16;
}

OriginId Origins::intern(Origin origin) {
  // The elements of an array come in the order in which they first came.
  for (const OriginId guess : {last_ + 1, last_}) {
    if (guess != unwritten && guess < all_.size() && all_[guess] == origin) return last_ = guess;
  }
  if (const auto known = ids_.find(origin); known != ids_.end()) return last_ = known->second;
  if (origin.good_bits != 0 && partly_good_ == most_partly_good) {
    origin.good_bits = 0;
    return intern(origin);
  }
  if (origin.operand && ++operands_kept_[origin.operation] > most_operands_kept) {
    operands_kept_[origin.operation] = most_operands_kept;
    origin.operand.reset();
    return intern(origin);
  }
  all_.push_back(origin);
  partly_good_ += origin.good_bits != 0;
  return last_ = ids_[origin] = all_.size() - 1;
}

OriginId Origins::with_good_bits(OriginId id, Cell bits) {
  if (all_[id].good_bits == bits) return id;
  Origin origin = all_[id];
  origin.good_bits = bits;
  return intern(origin);
}

Site Origins::site_of_use(const Event& event, uint32_t lane, const Origin& origin, Use use) const {
  if (use == Use::output) {
    Site site = reporter_.site(origin.stored_by, {}, "an output of the stage");
    site.invocation = reporter_.invocation(event, lane);
    return site;
  }
  if (use == Use::branch) return reporter_.site(event, lane, "a branch");
  if (event.operation.transfer == nullptr && event.operation.role != Role::uses_image)
    return reporter_.site(event, lane, "an index");
  const std::string target = access_path(reporter_, event, lane, pointer_of(event.operation)).text;
  if (use == Use::store) return reporter_.site(event, lane, fmt::format("what is stored to '{}'", target));
  const bool is_image = event.operation.role == Role::uses_image;
  return reporter_.site(event, lane,
                        is_image ? fmt::format("a coordinate in '{}'", target)
                                 : fmt::format("an address in '{}'", target.substr(0, target.rfind('['))));
}

Finding Origins::describe_unwritten(const Event& event, const Origin& origin, Site use) const {
  Finding finding = {Kind::uninitialized, std::move(use)};
  if (origin.size == 0) {
    finding.site.message += " depends on a value that was never written";
    return finding;
  }
  finding.variable = reporter_.spelled(
      reporter_.symbols.part_name(event.memory.region(origin.region), origin.offset, origin.size), origin.operation);
  finding.site.message += fmt::format(" depends on '{}', which was read before it was written", finding.variable);
  const Site read = reporter_.site(origin.operation, {}, fmt::format("'{}' is read here", finding.variable));
  if (read.location.line != finding.site.location.line && read.location.line != 0) finding.other = read;
  return finding;
}

Finding Origins::describe_undefined(const Event& event, const Origin& origin, Site use) const {
  const bool is_fragment = use.invocation.value().stage == spv::ExecutionModel::Fragment;
  Finding finding = {Kind::undefined_result,
                     reporter_.site(origin.operation, calls_to(event, reporter_.symbols, origin.operation),
                                    undefined_text(event.program, origin, is_fragment))};
  finding.site.invocation = std::exchange(use.invocation, std::nullopt);
  if (use.location.line == finding.site.location.line) {
    finding.site.message += fmt::format(", and {} depends on the result", use.message);
  } else {
    use.message += " depends on the result";
    finding.other = std::move(use);
  }
  return finding;
}

void Origins::report_use(const Event& event, uint32_t lane, OriginId id, Use use) {
  const Origin origin = all_[id];
  const bool is_unwritten = origin.cause == Origin::Cause::uninitialized;
  const Kind kind = is_unwritten ? Kind::uninitialized : Kind::undefined_result;
  const uint32_t source = use == Use::output && is_unwritten ? origin.stored_by : origin.operation;
  reporter_.report(event, reference::lane_bit(lane), kind, source, [&](uint32_t) {
    Site site = site_of_use(event, lane, origin, use);
    return is_unwritten ? describe_unwritten(event, origin, std::move(site))
                        : describe_undefined(event, origin, std::move(site));
  });
}

}  // namespace lanewise::check
