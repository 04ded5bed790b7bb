#include "script/parts.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/error.h"

namespace lanewise::script {
namespace {

void visit_leaves(const Part& part, uint32_t start, const std::function<void(const Part&, uint32_t)>& visit) {
  if (part.size == 0) return;
  if (part.kind == Part::Kind::record) {
    for (const Part& member : part.parts) visit_leaves(member, start + member.offset, visit);
  } else if (part.kind == Part::Kind::list) {
    for (uint32_t index = 0; index < part.count && part.parts[0].size > 0; ++index)
      visit_leaves(part.parts[0], start + index * part.parts[0].size, visit);
  } else {
    visit(part, start);
  }
}

}  // namespace

void for_each_leaf(const Part& part, const std::function<void(const Part&, uint32_t)>& visit) {
  visit_leaves(part, 0, visit);
}

uint64_t leaf_count(const Part& part) {
  if (part.size == 0) return 0;
  if (part.kind == Part::Kind::list) return part.count * leaf_count(part.parts[0]);
  uint64_t count = part.kind == Part::Kind::record ? 0 : 1;
  for (size_t index = 0; part.kind == Part::Kind::record && index < part.parts.size(); ++index)
    count += leaf_count(part.parts[index]);
  return count;
}

Result<> fill(const Part& part, size_t count, std::span<std::byte> bytes, const BitsOf& bits_of) {
  const uint64_t wanted = leaf_count(part);
  if (count != wanted)
    return error({}, "'{}' takes {} value{}, not {}", part.name, wanted, wanted == 1 ? "" : "s", count);
  std::vector<std::byte> filled(bytes.begin(), bytes.end());
  Result<> outcome;
  size_t index = 0;
  for_each_leaf(part, [&](const Part& leaf, uint32_t offset) {
    const Result<uint64_t> bits = outcome ? bits_of(leaf, index++) : outcome.error();
    if (bits) {
      std::memcpy(&filled[offset], &*bits, leaf.size);
    } else {
      outcome = bits.error();
    }
  });
  if (outcome) std::ranges::copy(filled, bytes.begin());
  return outcome;
}

Part argument_block(const Routine& invokable) {
  Part block = {.name = invokable.name, .kind = Part::Kind::record, .parts = invokable.inputs};
  for (const Part& each : block.parts) block.size = std::max(block.size, each.offset + each.size);
  return block;
}

Result<Part> part_at(Part whole, std::string_view path) {
  if (path.empty()) return whole;
  const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
  const Part* found = nullptr;
  uint32_t index = 0;
  if (step[0] == '.' && whole.kind == Part::Kind::record) {
    const auto member = std::ranges::find(whole.parts, step.substr(1), &Part::name);
    if (member != whole.parts.end()) found = &*member;
  } else if (step[0] == '.' && step.size() == 2 && whole.kind == Part::Kind::list && !whole.type.ends_with(']')) {
    index = std::string_view("xyzwrgba").find(step[1]);
    if (index < 8 && (index %= 4) < whole.count) found = &whole.parts[0];
  } else if (step[0] == '[' && whole.kind == Part::Kind::list) {
    const auto [end, problem] = std::from_chars(step.begin() + 1, step.end(), index);
    if (problem == std::errc() && std::string_view(end, step.end()) == "]" && index < whole.count)
      found = &whole.parts[0];
  }
  if (found == nullptr) return error({}, "'{}' is a {}, and has no '{}'", whole.name, whole.type, step);
  Part inner = *found;
  inner.name = whole.name + std::string(step);
  inner.offset += whole.offset + index * inner.size;
  return part_at(std::move(inner), path.substr(step.size()));
}

}  // namespace lanewise::script
