#include "back/cpu/arguments.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "base/limits.h"

namespace lanewise::cpu {
namespace {

using spirv::ResourceKind;

constexpr uintptr_t smallest_page = 4096;

// Never written, since no access to an empty slot is valid.
alignas(scratch_alignment) std::array<std::byte, scratch_alignment> empty_slot = {};

uint32_t visible_levels(ResourceKind kind) {
  switch (kind) {
    case ResourceKind::storage_buffer:
    case ResourceKind::uniform_buffer:
    case ResourceKind::sampler: return 0;
    case ResourceKind::storage_image:
    case ResourceKind::storage_texel_buffer:
    case ResourceKind::uniform_texel_buffer: return 1;
    case ResourceKind::sampled_image:
    case ResourceKind::combined_image_sampler: break;
  }
  return Image::max_levels;
}

bool has_sampler(ResourceKind kind) {
  return kind == ResourceKind::sampler || kind == ResourceKind::combined_image_sampler;
}

std::span<const Descriptor> descriptors_of(const spirv::Resource& resource, const Bindings& bindings) {
  const std::span<const Descriptor> bound = bindings.at(resource.set, resource.binding);
  return resource.count == 0 ? bound : bound.first(resource.count);
}

Format declared_format(const spirv::Module& module, const spirv::Resource& resource) {
  const spirv::Instruction* type = &module.at(resource.type);
  if (type->opcode() == spv::Op::OpTypeSampledImage) type = &module.at(type->id_operand(0));
  const std::optional<Format> format = format_of(spv::ImageFormat{type->operand(6)});
  return format ? *format : *format_of(spv::ImageFormat::Rgba8);
}

size_t push_constant_bytes(const spirv::Module& module, const spirv::EntryPoint& entry) {
  if (entry.push_constants == spirv::Id::none) return 0;
  const spirv::Id block = module.at(module.at(entry.push_constants).type()).id_operand(1);
  return std::min(spirv::Layout(module, block, spirv::Packing::decorated).size(), limits::push_constant_bytes);
}

// In rising order after an empty one. Buffers that overlap are joined. What is too long for a slot becomes several that
// overlap by half, so that an access lies whole in the last that starts before it.
std::vector<Buffer> address_ranges(std::vector<Buffer> buffers) {
  std::ranges::sort(buffers, {}, [](Buffer buffer) { return buffer.data(); });
  std::vector<Buffer> joined;
  for (const Buffer buffer : buffers) {
    if (buffer.empty()) continue;
    if (joined.empty() || !std::less()(buffer.data(), joined.back().data() + joined.back().size())) {
      joined.push_back(buffer);
    } else if (const size_t size = buffer.data() + buffer.size() - joined.back().data(); size > joined.back().size()) {
      joined.back() = {joined.back().data(), size};
    }
  }
  std::vector<Buffer> ranges(1);
  for (Buffer rest : joined) {
    for (; rest.size() > slot_maximum_bytes; rest = rest.subspan(slot_maximum_bytes / 2)) {
      ranges.push_back(rest.first(slot_maximum_bytes));
    }
    ranges.push_back(rest);
  }
  return ranges;
}

}  // namespace

Variant default_variant(const spirv::Module& module, const spirv::EntryPoint& entry) {
  Variant variant;
  for (const spirv::Resource& resource : entry.resources) {
    Variant::Element element;
    if (visible_levels(resource.kind) != 0) element.format = declared_format(module, resource);
    variant.resources.emplace_back(std::clamp(resource.count, 1U, limits::array_descriptors), element);
  }
  return variant;
}

Variant variant_for(const spirv::EntryPoint& entry, const Bindings& bindings) {
  Variant variant;
  variant.resources.reserve(entry.resources.size());
  for (const spirv::Resource& resource : entry.resources) {
    std::vector<Variant::Element>& elements = variant.resources.emplace_back();
    for (const Descriptor& descriptor : descriptors_of(resource, bindings)) {
      Variant::Element& element = elements.emplace_back();
      if (visible_levels(resource.kind) != 0) element.format = descriptor.image->format;
      if (visible_levels(resource.kind) > 1) {
        element.swizzles = descriptor.image->swizzles;
        element.has_mips = descriptor.image->level_count > 1;
      }
      if (has_sampler(resource.kind)) element.sampler = *descriptor.sampler;
    }
  }
  return variant;
}

SlotPlan::SlotPlan(const spirv::EntryPoint& entry, const Variant& variant) : resources(entry.resources.size()) {
  for (size_t index = 0; index < resources.size(); ++index) resources[index].count = variant.resources[index].size();
  lay_out(entry);
}

SlotPlan::SlotPlan(const spirv::EntryPoint& entry, const Bindings& bindings) : resources(entry.resources.size()) {
  for (size_t index = 0; index < resources.size(); ++index) {
    resources[index].count = descriptors_of(entry.resources[index], bindings).size();
  }
  lay_out(entry);
}

void SlotPlan::lay_out(const spirv::EntryPoint& entry) {
  const auto slots_of = [&](size_t index) {
    return resources[index].count + (entry.resources[index].is_array ? 1 : 0);
  };
  for (size_t index = 0; index < resources.size(); ++index) {
    resources[index].first = slot_count;
    slot_count += slots_of(index);
  }
  parameter_bytes = slot_sizes_offset + slot_count * sizeof(uint32_t);
  for (size_t index = 0; index < resources.size(); ++index) {
    const uint32_t levels = visible_levels(entry.resources[index].kind);
    if (levels == 0) continue;
    resources[index].first_record = parameter_bytes;
    resources[index].record_bytes = image_levels_offset + levels * sizeof(LevelRecord);
    parameter_bytes += slots_of(index) * resources[index].record_bytes;
  }
}

template <typename T>
void SlotTable::set_parameter(uint32_t offset, const T& value) {
  std::memcpy(owned_.data() + offset, &value, sizeof value);
}

ModuleNeeds::ModuleNeeds(const spirv::Module& module, const spirv::EntryPoint& entry)
    : has_addresses(module.has_capability(spv::Capability::PhysicalStorageBufferAddresses)),
      push_bytes(push_constant_bytes(module, entry)) {}

SlotTable::SlotTable(const ModuleNeeds& needs, const spirv::EntryPoint& entry, const Bindings& bindings,
                     const std::array<uint32_t, 3>& groups) {
  const SlotPlan plan(entry, bindings);
  const auto [has_addresses, push_bytes] = needs;
  const std::vector<Buffer> ranges = address_ranges(has_addresses ? bindings.addressable : std::vector<Buffer>());
  const size_t table_end = plan.address_table() + address_ranges_offset + ranges.size() * sizeof(AddressRange);
  const size_t push_start = (table_end + 15) / 16 * 16;
  owned_.resize(push_start + push_bytes + slot_minimum_bytes);
  slots_.assign(plan.slot_count, empty_slot.data());

  slots_[parameter_slot] = owned_.data();
  set_parameter(group_count_offset, groups);
  slots_[push_constant_slot] = owned_.data() + push_start;
  std::copy_n(bindings.push_constants.data(), std::min(push_bytes, bindings.push_constants.size()),
              slots_[push_constant_slot]);

  for (size_t index = 0; index < plan.resources.size(); ++index) {
    const spirv::Resource& resource = entry.resources[index];
    const ResourceSlots& place = plan.resources[index];
    if (resource.kind == ResourceKind::sampler) continue;
    const uint32_t levels = visible_levels(resource.kind);
    const std::span<const Descriptor> descriptors = descriptors_of(resource, bindings);
    for (uint32_t element = 0; element < place.count; ++element) {
      const Descriptor& descriptor = descriptors[element];
      const uint32_t record = place.first_record + element * place.record_bytes;
      const Buffer memory = levels == 0 ? descriptor.buffer : describe_image(*descriptor.image, levels, record);
      set_slot(place.first + element, memory, resource.writable);
    }
  }
  set_address_table(plan.address_table(), ranges);
}

SlotTable::~SlotTable() {
  for (const StandIn& stand_in : stand_ins_) {
    if (stand_in.writable) std::copy_n(stand_in.bytes.data(), stand_in.original.size(), stand_in.original.data());
  }
}

void SlotTable::set_slot(uint32_t slot, Buffer memory, bool writable) {
  if (memory.empty()) return;
  const uint32_t size = std::min<size_t>(memory.size(), slot_maximum_bytes);
  set_parameter(slot_sizes_offset + slot * sizeof(uint32_t), size);
  slots_[slot] = readable_start(memory, writable);
}

void SlotTable::set_address_table(uint32_t table, std::span<const Buffer> ranges) {
  set_parameter(table, uint64_t{ranges.size()});
  for (size_t index = 0; index < ranges.size(); ++index) {
    const Buffer range = ranges[index];
    set_parameter(table + address_ranges_offset + index * sizeof(AddressRange),
                  AddressRange{reinterpret_cast<uintptr_t>(range.data()), static_cast<uint32_t>(range.size())});
    slots_.push_back(range.empty() ? empty_slot.data() : readable_start(range, true));
  }
}

std::byte* SlotTable::readable_start(Buffer memory, bool writable) {
  const size_t size = memory.size();
  const size_t left_in_page = smallest_page - reinterpret_cast<uintptr_t>(memory.data()) % smallest_page;
  if (size > left_in_page || left_in_page >= slot_minimum_bytes) return memory.data();
  auto stand_in =
      std::ranges::find(stand_ins_, memory.data(), [](const StandIn& each) { return each.original.data(); });
  if (stand_in == stand_ins_.end()) stand_in = stand_ins_.emplace_after(stand_ins_.before_begin());
  if (size > stand_in->original.size()) stand_in->original = memory;
  stand_in->writable |= writable;
  std::ranges::copy(memory, stand_in->bytes.data());
  return stand_in->bytes.data();
}

// A level that 32-bit offsets cannot reach stays empty.
Buffer SlotTable::describe_image(const Image& image, uint32_t level_count, uint32_t record) {
  const std::span<const ImageLevel> levels(image.levels.data(), std::min(level_count, image.level_count));
  if (levels.empty()) return {};
  std::byte* start = std::ranges::min(levels, {}, &ImageLevel::data).data;
  set_parameter(record, static_cast<uint32_t>(levels.size()));

  uint64_t size = 0;
  for (size_t index = 0; index < levels.size(); ++index) {
    const ImageLevel& level = levels[index];
    const uint64_t offset = level.data - start;
    const uint64_t end = offset + bytes_spanned(level, image.format);
    if (end > limits::buffer_bytes) continue;
    size = std::max(size, end);
    set_parameter(record + image_levels_offset + index * sizeof(LevelRecord),
                  LevelRecord{static_cast<uint32_t>(offset),
                              {level.width, level.height, level.depth},
                              level.row_pitch,
                              level.slice_pitch});
  }
  return {start, size};
}

}  // namespace lanewise::cpu
