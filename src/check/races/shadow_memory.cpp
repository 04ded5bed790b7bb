#include "check/races/shadow_memory.h"

#include <algorithm>
#include <bit>
#include <new>

#include <sys/mman.h>

#include "base/limits.h"

namespace lanewise::check {
namespace {

static_assert(limits::workgroup_invocations <= 1024, "a record has ten bits for the invocation");

constexpr uint32_t word_bytes = 4;

// The largest power of two that divides both.
uint32_t common_unit(uint32_t unit, uint64_t size) { return 1U << std::countr_zero(unit | size); }

struct UsedRange {
  uintptr_t start = 0;
  uintptr_t end = 0;
  uint32_t unit = 0;
  bool is_written = false;
  uint32_t region = 0;
};

std::vector<UsedRange> used_ranges(const reference::Program& program, const MemoryFacts& facts,
                                   const reference::AddressSpace& memory, std::optional<uint32_t> ignored_set) {
  std::vector<UsedRange> ranges;
  for (uint32_t number = 1; number < memory.regions().size(); ++number) {
    const reference::Region& region = memory.region(number);
    const auto use = facts.uses.find(region.variable);
    if (use == facts.uses.end() || region.bytes.empty() || region.storage == spv::StorageClass::Workgroup) continue;
    const auto resource = std::ranges::find(program.entry.resources, region.variable, &spirv::Resource::variable);
    if (resource != program.entry.resources.end() && resource->set == ignored_set) continue;
    uint32_t unit = std::min(use->second.smallest_scalar, word_bytes);
    if (const Image* image = region.image)
      unit = common_unit(image->format.bytes, image->levels[0].row_pitch | image->levels[0].slice_pitch);
    const auto start = reinterpret_cast<uintptr_t>(region.bytes.data());
    ranges.push_back({start, start + region.bytes.size(), unit, use->second.is_written, number});
  }
  std::ranges::sort(ranges, {}, &UsedRange::start);
  return ranges;
}

}  // namespace

// The extra records keep the planes from sharing the cache's sets.
Shadow::Shadow(uintptr_t first, uint64_t bytes, uint32_t unit, bool is_shared)
    : start(first), unit_bits(std::countr_zero(unit)), plane_size(bytes / unit + 24), is_workgroup_memory(is_shared) {
  const size_t size = planes * plane_size * sizeof(Record);
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  records_ = {static_cast<Record*>(pages), Unmap{size}};
}

void Shadow::Unmap::operator()(Record* records) const { munmap(records, bytes); }

ShadowMemory::ShadowMemory(const reference::Program& program, const MemoryFacts& facts,
                           const reference::AddressSpace& memory, std::optional<uint32_t> ignored_set)
    : views_(memory.regions().size()) {
  const auto is_only_atomic = [](const auto& use) { return use.second.is_only_atomic; };
  if (!facts.has_narrow_atomics && std::ranges::all_of(facts.uses, is_only_atomic)) return;
  add_shared(program, facts);
  const std::vector<UsedRange> ranges = used_ranges(program, facts, memory, ignored_set);
  for (auto first = ranges.begin(), end = first; first != ranges.end(); first = end) {
    UsedRange whole = *first;
    for (end = first + 1; end != ranges.end() && end->start < whole.end; ++end) {
      whole.end = std::max(whole.end, end->end);
      whole.unit = common_unit(whole.unit, end->unit | (end->start - whole.start));
      whole.is_written |= end->is_written;
    }
    if (!whole.is_written) continue;
    shadows_.push_back(std::make_unique<Shadow>(whole.start, whole.end - whole.start, whole.unit, false));
    for (const UsedRange& range : std::span(first, end)) {
      views_[range.region] = {shadows_.back().get(), range.start - whole.start};
      channels_[static_cast<size_t>(memory.region(range.region).image != nullptr ? Channel::image : Channel::buffer)] =
          true;
    }
  }
  channels_[static_cast<size_t>(Channel::execution)] = !shadows_.empty();
}

void ShadowMemory::add_shared(const reference::Program& program, const MemoryFacts& facts) {
  if (program.shared_bytes == 0 || program.invocations() == 1) return;
  uint32_t unit = word_bytes;
  for (const reference::Variable& variable : program.variables) {
    const auto use = facts.uses.find(variable.id);
    if (variable.storage == spv::StorageClass::Workgroup && use != facts.uses.end())
      unit = common_unit(unit, use->second.smallest_scalar | variable.shared_offset);
  }
  shadows_.push_back(std::make_unique<Shadow>(0, program.shared_bytes, unit, true));
  for (size_t index = 0; index < program.variables.size(); ++index) {
    const reference::Variable& variable = program.variables[index];
    if (variable.storage == spv::StorageClass::Workgroup)
      views_[reference::region_of_variable(index)] = {shadows_.back().get(), variable.shared_offset};
  }
  channels_[static_cast<size_t>(Channel::shared)] = true;
}

}  // namespace lanewise::check
