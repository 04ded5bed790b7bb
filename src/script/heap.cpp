#include "script/heap.h"

#include <algorithm>
#include <cstring>
#include <set>

#include <sys/mman.h>

#include "base/error.h"
#include "spirv/bits.h"

namespace lanewise::script {

// Pages take no memory until they are touched.
Result<Heap> Heap::create(const Description& description) {
  void* memory = mmap(nullptr, heap::null, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return error({}, "cannot reserve 2 GiB of addresses for the script: {}", std::generic_category().message(errno));
  madvise(memory, heap::null, MADV_HUGEPAGE);
  Heap made;
  made.memory_.reset(static_cast<std::byte*>(memory));
  made.global_bytes_ = description.global_bytes;
  made.reserved_ = heap::handle(description.global_bytes, description.handles.size());
  const Buffer globals = made.whole().subspan(heap::globals, description.global_bytes);
  made.blocks_[heap::globals] = {{.offset = heap::globals, .bytes = globals}};
  std::copy_n(description.image.begin(), std::min(description.image.size(), globals.size()), globals.begin());
  return made;
}

void Heap::Unmap::operator()(std::byte* memory) const { munmap(memory, heap::null); }

Result<Block> Heap::allocate(const Record& record, Owner owner) {
  const auto [x, y, z] = record.dimensions;
  if (record.cell_bytes == 0 || x == 0 || (y == 0 && z != 0))
    return error({}, "an allocation of {}x{}x{} cells would be empty", x, y, z);
  const uint64_t size =
      spirv::saturating_multiply(uint64_t{record.cell_bytes} * x, uint64_t{std::max(y, 1U)} * std::max(z, 1U));
  const auto after = [](uint64_t end) { return uint64_t{heap::aligned(end + sizeof(Record))}; };
  uint64_t start = after(reserved_);
  for (auto next = std::next(blocks_.begin());
       next != blocks_.end() && next->first - start < spirv::saturating_add(size, 2 * uint64_t{heap::alignment});
       ++next) {
    start = after(next->first + next->second.block.bytes.size());
  }
  if (spirv::saturating_add(start + heap::alignment, size) > heap::null) {
    return error({}, "a script's allocations take more than the limit of 2 GiB, with this one of {} bytes", size);
  }
  const Block block = {static_cast<uint32_t>(start), record, whole().subspan(start, size)};
  std::ranges::fill(block.bytes, std::byte());
  std::memcpy(block.bytes.data() - sizeof record, &record, sizeof record);
  blocks_[start] = {block, owner};
  return block;
}

// Any word of the globals might be a pointer.
void Heap::collect() {
  if (std::ranges::none_of(blocks_, [](const auto& each) { return each.second.owner == Owner::script; })) return;
  std::set<uint32_t> reached;
  for (uint32_t at = heap::globals; at < reserved_; at += heap::handle_bytes) {
    uint32_t word = 0;
    std::memcpy(&word, memory_.get() + at, sizeof word);
    if (const std::optional<Block> block = holding(offset_of_stored(word))) reached.insert(block->offset);
  }
  std::erase_if(blocks_,
                [&](const auto& each) { return each.second.owner == Owner::script && !reached.contains(each.first); });
}

std::optional<Block> Heap::holding(uint32_t offset) const {
  const auto after = blocks_.upper_bound(offset);
  if (after == blocks_.begin()) return std::nullopt;
  const Block& block = std::prev(after)->second.block;
  return offset - block.offset <= block.bytes.size() ? std::optional(block) : std::nullopt;
}

uint32_t Heap::handle(uint32_t index) const {
  uint32_t word = 0;
  std::memcpy(&word, memory_.get() + heap::handle(global_bytes_, index), sizeof word);
  return offset_of_stored(word);
}

void Heap::set_handle(uint32_t index, uint32_t offset) {
  const uint32_t word = stored(offset);
  std::memcpy(memory_.get() + heap::handle(global_bytes_, index), &word, sizeof word);
}

}  // namespace lanewise::script
