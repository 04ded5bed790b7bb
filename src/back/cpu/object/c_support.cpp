#include "back/cpu/object/c_support.h"

#include "back/cpu/arguments.h"
#include "runtime/fingerprint.h"

namespace lanewise::cpu {
namespace {

// What the C below spells out.
static_assert(parameter_slot == 0 && group_count_offset == 0 && slot_sizes_offset == 12);
static_assert(slot_maximum_bytes == 0xFFF00000 && scratch_alignment == 64 && Image::max_levels == 16);
static_assert(image_levels_offset == 4 && sizeof(LevelRecord) == 24);
static_assert(address_ranges_offset == 8 && sizeof(AddressRange) == 16);
static_assert(offsetof(Arguments, tiles) == 16 && offsetof(Arguments, host) == 32 && sizeof(Arguments) == 56);

constexpr std::string_view types_text = R"(
// Memory of yours. Past its end the shader reads zeros and writes nothing.
typedef struct lanewise_buffer {
  void* data;
  size_t bytes;
} lanewise_buffer;

typedef struct lanewise_const_buffer {
  const void* data;
  size_t bytes;
} lanewise_const_buffer;

// Texels of yours. What you leave as zero is 1 for a length, and has no gaps for a pitch.
typedef struct lanewise_image {
  const void* data;  // written too, if the shader writes the image
  size_t bytes;
  uint32_t width, height;
  uint32_t depth;                   // slices, or layers, six to a cube
  uint32_t row_pitch, slice_pitch;  // in bytes
} lanewise_image;

// All levels must lie within 4 GiB of one another.
typedef struct lanewise_mipmapped_image {
  uint32_t level_count;
  lanewise_image levels[16];
} lanewise_mipmapped_image;

#define LANEWISE_MAX_ADDRESSABLE 255
)";

constexpr std::string_view functions_text = R"(
typedef struct lanewise_detail_call {
  const void** slots;
  const volatile uint32_t* stop;
  uint32_t tiles[3];
  const void* unused[2];
  uint64_t (*clock)(void);
} lanewise_detail_call;

typedef void lanewise_detail_kernel(const lanewise_detail_call*, void*, uint64_t, uint64_t);

typedef struct lanewise_detail_ranges {
  uint64_t count;
  struct {
    uint64_t start, size;
  } ranges[LANEWISE_MAX_ADDRESSABLE + 1];
} lanewise_detail_ranges;

// Leaves every slot empty.
static inline void lanewise_detail_begin(lanewise_detail_call* call, const void** slots, size_t slot_count,
                                         uint32_t* words, size_t word_count, const uint32_t* groups) {
  static const uint32_t zeros[16] = {0};
  memset(call, 0, sizeof *call);
  call->slots = slots;
  call->stop = zeros;
  for (size_t slot = 0; slot < slot_count; ++slot) slots[slot] = zeros;
  memset(words, 0, word_count * sizeof *words);
  memcpy(words, groups, 3 * sizeof *words);
  slots[0] = words;
}

static inline int lanewise_detail_buffer(const void** slots, uint32_t* words, uint32_t slot, const void* data,
                                         uint64_t bytes, uint32_t alignment) {
  if (!data || (uintptr_t)data % alignment != 0) return 0;
  if (bytes == 0) return 1;
  slots[slot] = data;
  words[3 + slot] = bytes < 0xFFF00000u ? (uint32_t)bytes : 0xFFF00000u;
  return 1;
}

static inline int lanewise_detail_image(const void** slots, uint32_t* words, uint32_t slot, uint32_t* record,
                                        const lanewise_image* levels, uint32_t level_count, uint32_t texel_bytes,
                                        uint32_t alignment) {
  const void* start = levels[0].data;
  uint64_t size = 0;
  if (level_count == 0 || level_count > 16) return 0;
  for (uint32_t index = 1; index < level_count; ++index) {
    if ((uintptr_t)levels[index].data < (uintptr_t)start) start = levels[index].data;
  }
  *record++ = level_count;
  for (const lanewise_image* level = levels; level < levels + level_count; ++level) {
    const uint64_t offset = (uintptr_t)level->data - (uintptr_t)start;
    const uint32_t width = level->width ? level->width : 1;
    const uint32_t height = level->height ? level->height : 1;
    const uint32_t depth = level->depth ? level->depth : 1;
    const uint64_t row = (uint64_t)width * texel_bytes;
    const uint64_t row_pitch = level->row_pitch ? level->row_pitch : row;
    const uint64_t slice = (height - 1) * row_pitch + row;
    const uint64_t slice_pitch = level->slice_pitch ? level->slice_pitch : height * row_pitch;
    const uint64_t bytes = (depth - 1) * slice_pitch + slice;
    if (row > row_pitch || row_pitch > UINT32_MAX || slice > slice_pitch || slice_pitch > UINT32_MAX) return 0;
    if (bytes > level->bytes || bytes > 0xFFF00000u || offset > 0xFFF00000u - bytes) return 0;
    if ((offset | row_pitch | slice_pitch) % alignment != 0) return 0;
    if (offset + bytes > size) size = offset + bytes;
    *record++ = (uint32_t)offset;
    *record++ = width;
    *record++ = height;
    *record++ = depth;
    *record++ = (uint32_t)row_pitch;
    *record++ = (uint32_t)slice_pitch;
  }
  return lanewise_detail_buffer(slots, words, slot, start, size, alignment);
}

// Sorts the buffers, after an empty range, and refuses any that overlap.
static inline int lanewise_detail_addresses(const void** slots, lanewise_detail_ranges* table,
                                            const lanewise_buffer* buffers, size_t count) {
  if (count > LANEWISE_MAX_ADDRESSABLE || (count > 0 && !buffers)) return 0;
  table->count = 1;
  table->ranges[0].start = table->ranges[0].size = 0;
  for (size_t index = 0; index < count; ++index) {
    const uint64_t start = (uintptr_t)buffers[index].data;
    uint64_t at = table->count;
    if (buffers[index].bytes == 0) continue;
    if (start == 0 || buffers[index].bytes > 0xFFF00000u) return 0;
    for (++table->count; table->ranges[at - 1].start > start; --at) {
      table->ranges[at] = table->ranges[at - 1];
      slots[at] = slots[at - 1];
    }
    table->ranges[at].start = start;
    table->ranges[at].size = buffers[index].bytes;
    slots[at] = buffers[index].data;
  }
  for (uint64_t at = 1; at < table->count; ++at) {
    if (table->ranges[at].start - table->ranges[at - 1].start < table->ranges[at - 1].size) return 0;
  }
  return 1;
}

// 0 if there are too many to count.
static inline uint64_t lanewise_detail_count(const uint32_t* groups) {
  const uint64_t plane = (uint64_t)groups[0] * groups[1];
  return groups[2] != 0 && plane <= UINT64_MAX / groups[2] ? plane * groups[2] : 0;
}

// `tiles` runs `joined` workgroups of a row at once. `single` takes those at the ends that make no whole tile.
static inline void lanewise_detail_run(lanewise_detail_call* call, const uint32_t* groups, uint64_t first, uint64_t end,
                                       void* memory, lanewise_detail_kernel* tiles, lanewise_detail_kernel* single,
                                       uint64_t joined) {
  void* const scratch = (char*)memory + (0 - (uintptr_t)memory) % 64;
  const uint64_t row = groups[0];
  const uint64_t tiles_in_row = (row + joined - 1) / joined;
  const uint64_t tiles_before = (first % row + joined - 1) / joined;
  const uint64_t inner_first = first - first % row + (tiles_before < tiles_in_row ? tiles_before * joined : row);
  const uint64_t inner_end = end - end % row % joined;
  memcpy(call->tiles, groups, sizeof call->tiles);
  if (inner_first >= inner_end) {
    single(call, scratch, first, end);
    return;
  }
  if (first < inner_first) single(call, scratch, first, inner_first);
  call->tiles[0] = (uint32_t)tiles_in_row;
  tiles(call, scratch, first / row * tiles_in_row + tiles_before, end / row * tiles_in_row + end % row / joined);
  call->tiles[0] = groups[0];
  if (inner_end < end) single(call, scratch, inner_end, end);
}
)";

}  // namespace

std::string c_support_types() { return std::string(types_text); }
std::string c_support_functions() { return std::string(functions_text); }

std::string c_support_version() { return "0x" + Fingerprint::of(types_text, functions_text).digits().substr(0, 8); }

}  // namespace lanewise::cpu
