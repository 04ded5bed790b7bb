#include "job/shader/shader_data.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "base/error.h"
#include "job/data/picture.h"
#include "job/shader/image_data.h"
#include "job/shader/missing.h"
#include "spirv/bits.h"

namespace lanewise::job {
namespace {

Result<> at(const Location& place, Result<> result) { return located(std::move(result), place); }

// Pictures, images and --size give the width first, and arrays the outermost length.
template <typename Lengths>
Shape reversed(const Lengths& lengths) {
  return {lengths.rbegin(), lengths.rend()};
}

Location place_of(const Setting& setting) { return in_file("--set " + setting.name); }

bool is_null(const Setting& setting) { return setting.values.size() == 1 && setting.values[0] == "null"; }

Result<> check_is_flat(const Transfer& transfer) {
  if (!is_picture(transfer.kind) || transfer.shape.size() <= 2) return {};
  return error({}, "a picture's shape is WIDTHxHEIGHT");
}

template <typename Named>
Result<> find_all(const Interface& interface, const std::vector<Named>& items, std::vector<Field>& fields) {
  for (const Named& item : items) fields.push_back(LW_TRY(interface.find(item.name)));
  return {};
}

Result<> check_distinct(const Interface& interface, std::span<const Field> filled) {
  for (size_t later = 0; later < filled.size(); ++later) {
    for (const Field& earlier : filled.first(later)) {
      if (!earlier.holds(filled[later]) || !filled[later].holds(earlier)) continue;
      return error(interface.module().origin(), "'{}' is given twice", earlier.name);
    }
  }
  return {};
}

// Such a run would save zeros over the file that was meant as its input.
Result<> check_not_swapped(const Interface& interface, std::span<const Field> filled, std::span<const Field> outputs) {
  const auto is_only_written = [](const Field& field) {
    return field.slot->resource && !field.slot->resource->readable;
  };
  const auto misplaced = std::ranges::find_if(filled, is_only_written);
  for (const Field& output : misplaced != filled.end() ? outputs : std::span<const Field>()) {
    if (!output.slot->resource || output.slot->resource->writable) continue;
    if (std::ranges::count(filled, output.slot, &Field::slot) > 0) continue;
    return error(interface.module().origin(), "the shader only reads '{}' and only writes '{}'; swap --in and --out",
                 output.name, misplaced->name);
  }
  return {};
}

}  // namespace

ShaderData::ShaderData(const Interface& interface, const ShaderRequest& request)
    : interface_(&interface), request_(&request), storages_(interface.slots().size()) {
  for (const Slot& slot : interface.slots()) {
    if (slot.has_sampler()) storages_[slot.storage].sampling = default_sampling(interface, slot);
  }
}

Result<ShaderData> ShaderData::prepare(const Interface& interface, const ShaderRequest& request, Device& device) {
  ShaderData data(interface, request);
  LW_TRY(data.gather());
  LW_TRY(data.allocate_and_fill());
  LW_TRY(data.store_addresses(device));
  return data;
}

Result<> ShaderData::gather() {
  std::vector<Field> filled;
  std::vector<Field> outputs;
  LW_TRY(find_all(*interface_, request_->inputs, filled));
  const std::vector<FieldSetting> assignments = LW_TRY(take_settings());
  for (const FieldSetting& assignment : assignments) filled.push_back(assignment.field);
  LW_TRY(find_all(*interface_, request_->outputs, outputs));
  LW_TRY(check_distinct(*interface_, filled));
  LW_TRY(check_not_swapped(*interface_, filled, outputs));
  for (const Field& address : reach_through_addresses(filled)) filled.push_back(address);
  for (const Field& address : reach_through_addresses(outputs)) filled.push_back(address);
  LW_TRY(check_nothing_missing(*interface_, filled, outputs));

  auto field = filled.begin();
  for (const Transfer& input : request_->inputs) LW_TRY(at(input.place(), add_input(*field++, input)));
  for (const Storage& storage : storages_) {
    if (!storage.shape.empty()) input_shapes_.push_back(storage.shape);
  }
  for (const auto& [target, setting] : assignments) LW_TRY(at(place_of(*setting), add_setting(target, *setting)));
  field = outputs.begin();
  for (const Transfer& output : request_->outputs) {
    const Field& target = *field++;
    LW_TRY(at(output.place(),
              target.slot->is_buffer() ? add_buffer_output(target, output) : add_image_output(target, output)));
  }
  return {};
}

// Applies those that are about sampling, and gives the rest.
Result<std::vector<ShaderData::FieldSetting>> ShaderData::take_settings() {
  std::vector<FieldSetting> assignments;
  for (const Setting& setting : request_->settings) {
    const Field field = LW_TRY(interface_->find(setting.name));
    const Slot& slot = *field.slot;
    const bool is_whole = field.path.empty() || (field.path.size() == 1 && slot.layout.part_count() == 1);
    if (!slot.is_buffer()) {
      LW_TRY(at(place_of(setting), change_sampling(storage_of(field).sampling, slot, setting)));
    } else if (is_null(setting) && slot.referrer && is_whole) {
      assignments.push_back({interface_->address_of(slot), &setting});
    } else {
      assignments.push_back({field, &setting});
    }
  }
  return assignments;
}

// Notes the buffers behind device addresses that hold these fields, and gives the addresses on the way to them.
std::vector<Field> ShaderData::reach_through_addresses(std::span<const Field> fields) {
  std::vector<Field> addresses;
  for (const Field& field : fields) {
    for (const Slot* slot = field.slot; slot->referrer && std::ranges::count(addressed_, slot) == 0;) {
      addressed_.push_back(slot);
      slot = addresses.emplace_back(interface_->address_of(*slot)).slot;
    }
  }
  return addresses;
}

Result<> ShaderData::add_input(const Field& field, const Transfer& input) {
  if (!field.slot->is_buffer()) return add_image_input(field, input);
  LW_TRY(check_is_flat(input));
  const FieldForm form(*interface_, field);
  return add_filling(form, LW_TRY(read_field(form, input)), input.place());
}

Result<> ShaderData::add_image_input(const Field& field, const Transfer& input) {
  if (!field.slot->is_image()) return error({}, "'{}' is a sampler; change it with --set", field.name);
  Storage& storage = storage_of(field);
  if (storage.image) return error({}, "the image at the binding of '{}' is given twice", field.name);

  const ImageForm form(interface_->module(), field.layout.type());
  Shape grid;
  if (input.kind == FileKind::raw && !input.shape.empty()) grid = LW_TRY(form.grid_of_written(input.shape));
  if (input.kind == FileKind::raw && grid.empty() && form.rank() > 1) grid = LW_TRY(implied_shape(field, form.rank()));
  GridImage image = LW_TRY(read_image(form, input, grid));
  if (storage.sampling.wants_mipmaps) image.texels = LW_TRY(with_mipmaps(form, image.texels, image.grid));
  storage.image = std::move(image.texels);
  storage.shape = std::move(image.grid);
  return {};
}

Result<> ShaderData::add_setting(const Field& field, const Setting& setting) {
  const std::optional<spirv::ScalarType> scalar = field.layout.scalar();
  if (scalar && scalar->kind == spirv::ScalarKind::pointer && is_null(setting)) return {};
  const FieldForm form(*interface_, field);
  return add_filling(form, LW_TRY(set_field(form, setting)), place_of(setting));
}

Result<> ShaderData::add_filling(const FieldForm& form, Filling filling, const Location& place) {
  if (!form.fixed_length() && !storage_of(form.field()).shape.empty()) {
    return error({}, "the array at the binding of '{}' is given twice", form.field().name);
  }
  make_room(form, filling.extent);
  fills_.push_back({form.field(), std::move(filling), place});
  return {};
}

void ShaderData::make_room(const FieldForm& form, const Extent& extent) {
  Storage& storage = storage_of(form.field());
  storage.size = std::max(storage.size, spirv::saturating_add(form.field().offset, form.bytes(extent.length)));
  if (!form.fixed_length() && storage.shape.empty()) storage.shape = extent.shape;
}

// From --size, which an input with as many elements can arrange in rows, or else from inputs that agree.
// A rank of 1 takes any number of lengths.
Result<Shape> ShaderData::implied_shape(const Field& field, size_t rank) const {
  const bool is_free = rank == 1;
  Shape size = reversed(request_->size);
  if (rank == 2 && size.size() == 3 && size[0] == 1) size.erase(size.begin());
  if (is_free ? size.size() > 1 : size.size() == rank) return size;

  std::vector<Shape> shapes = input_shapes_;
  if (!is_free) std::erase_if(shapes, [&](const Shape& shape) { return shape.size() != rank; });
  if (!size.empty() && is_free) std::erase_if(shapes, [&](const Shape& shape) { return count_of(shape) != size[0]; });
  if (!shapes.empty() && std::ranges::count(shapes, shapes[0]) == std::ssize(shapes)) return shapes[0];
  if (!size.empty() && is_free) return size;

  std::vector<std::string_view> axes = {is_free ? "LENGTH" : "WIDTH", "HEIGHT", "DEPTH"};
  axes.resize(rank);
  return error({}, "the shape of '{}' is not known; give it as FILE:{}, or give --size {}", field.name,
               fmt::join(axes, "x"), fmt::join(axes, ","));
}

Result<> ShaderData::add_image_output(const Field& field, const Transfer& output) {
  if (!field.slot->is_image()) return error({}, "'{}' is a sampler, and holds no data", field.name);
  const ImageForm form(interface_->module(), field.layout.type());
  Storage& storage = storage_of(field);
  Shape shape = storage.shape;
  if (!output.shape.empty()) shape = LW_TRY(form.grid_of_written(output.shape));
  if (shape.empty()) shape = LW_TRY(implied_shape(field, form.rank()));
  if (is_picture(output.kind)) LW_TRY(check_picture_size(shape.back(), count_of(shape) / shape.back()));

  if (!storage.image) {
    storage.image = LW_TRY(blank_image(form, output, shape));
    storage.shape = shape;
  } else if (form.rank() == 1 ? count_of(shape) != count_of(storage.shape) : shape != storage.shape) {
    return error({}, "its shape is {}, but '{}' is already {}", fmt::join(reversed(shape), "x"), field.name,
                 fmt::join(reversed(storage.shape), "x"));
  }
  outputs_.push_back({field, {count_of(shape), shape}});
  return {};
}

Result<Extent> ShaderData::output_extent(const FieldForm& form, const Transfer& output) const {
  const Field& field = form.field();
  const Storage& storage = storage_of(field);
  const bool is_pixels = is_picture(output.kind);
  if (is_pixels) LW_TRY(form.pixels());

  std::optional<Extent> known;
  if (form.fixed_length()) {
    known = {*form.fixed_length(), {*form.fixed_length()}};
  } else if (!storage.shape.empty()) {
    known = {form.length_within(storage.size - std::min(storage.size, field.offset)), storage.shape};
  }
  if (known && output.shape.empty() && (!is_pixels || known->shape.size() > 1)) return *known;

  Extent extent = {.shape = is_pixels ? reversed(output.shape) : output.shape};
  if (extent.shape.empty()) extent.shape = LW_TRY(implied_shape(field, is_pixels ? 2 : 1));
  extent.length = count_of(extent.shape);
  if (is_pixels) extent.length = LW_TRY(form.length_of_pixels(extent.shape[1], extent.shape[0]));
  if (known && known->length != extent.length) {
    return error({}, "its shape needs {} elements, but {} has {}", extent.length, form.description(), known->length);
  }
  return extent;
}

Result<> ShaderData::add_buffer_output(const Field& field, const Transfer& output) {
  LW_TRY(check_is_flat(output));
  const FieldForm form(*interface_, field);
  const Extent extent = LW_TRY(output_extent(form, output));
  LW_TRY(check_encodable(form, extent, output.kind));
  make_room(form, extent);
  outputs_.push_back({field, extent});
  return {};
}

Result<> ShaderData::allocate_and_fill() {
  const auto hold_whole = [&](const Slot& slot) {
    Storage& storage = storages_[slot.storage];
    storage.size = std::max<uint64_t>({storage.size, slot.layout.size(), 1});
  };
  for (const Slot& slot : interface_->slots()) {
    if (slot.is_used && slot.is_buffer()) hold_whole(slot);
  }
  for (const Slot* slot : addressed_) {
    hold_whole(*slot);
    hold_whole(interface_->slots()[slot->referrer->slot]);
  }
  for (size_t index = 0; index < storages_.size(); ++index) {
    if (storages_[index].size == 0) continue;
    Result<Memory> memory = Memory::allocate(storages_[index].size);
    if (!memory) {
      const Field field = interface_->whole(interface_->slots()[index]);
      return error(interface_->module().origin(), "there is no room for {}: {}", interface_->describe_fully(field),
                   memory.error().diagnostics[0].message);
    }
    storages_[index].memory = std::move(memory).value();
  }
  for (const PendingFill& fill : std::exchange(fills_, {})) {
    LW_TRY(at(fill.place, fill.filling.write(storage_of(fill.field).memory.data() + fill.field.offset)));
  }
  return {};
}

Result<> ShaderData::store_addresses(Device& device) {
  for (const Slot* slot : addressed_) {
    const Field field = interface_->address_of(*slot);
    const uint64_t address = LW_TRY(device.address_of(storages_[slot->storage].memory.bytes()));
    std::memcpy(storage_of(field).memory.data() + field.offset, &address, sizeof address);
  }
  return {};
}

Bindings ShaderData::bindings() const {
  Bindings bindings;
  for (const Slot* slot : addressed_) bindings.addressable.push_back(storages_[slot->storage].memory.bytes());
  for (const Slot& slot : interface_->slots()) {
    if (!slot.is_used) continue;
    const Storage& storage = storages_[slot.storage];
    if (slot.resource) {
      const Descriptor descriptor = {storage.memory.bytes(), storage.image ? &storage.image->image() : nullptr,
                                     &storage.sampling.sampler};
      bindings.bind(slot.resource->set, slot.resource->binding, descriptor, slot.array_index);
    } else {
      bindings.push_constants = storage.memory.bytes();
    }
  }
  return bindings;
}

Shape ShaderData::largest_shape() const {
  Shape largest;
  for (const Storage& storage : storages_) {
    if (count_of(storage.shape) > count_of(largest)) largest = storage.shape;
  }
  return largest;
}

Result<std::vector<std::string>> ShaderData::encode_outputs() const {
  const bool prints_several = std::ranges::count_if(request_->outputs, &Transfer::is_printed) > 1;
  std::vector<std::string> encoded;
  for (const auto& [field, extent] : outputs_) {
    const Transfer& output = request_->outputs[encoded.size()];
    const Storage& storage = storage_of(field);
    Result<std::string> bytes = storage.image ? encode_image(*storage.image, extent.shape, output.kind)
                                              : encode_field(*interface_, FieldForm(*interface_, field), extent,
                                                             output.kind, storage.memory.data() + field.offset);
    if (!bytes) return located(bytes.error(), output.place());
    if (output.is_printed() && prints_several) bytes->insert(0, output.name + ":\n");
    encoded.push_back(std::move(bytes).value());
  }
  return encoded;
}

std::vector<Snapshot> ShaderData::snapshots() const {
  std::vector<Snapshot> all;
  for (const auto& [field, extent] : outputs_) {
    const Storage& storage = storage_of(field);
    all.push_back(storage.image
                      ? snapshot_of(stored_values(*storage.image, extent.shape))
                      : snapshot_of(FieldForm(*interface_, field), extent, storage.memory.data() + field.offset));
    all.back().name = request_->outputs[all.size() - 1].name;
  }
  return all;
}

}  // namespace lanewise::job
