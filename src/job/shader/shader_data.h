// The buffers and images of one run: sized, filled and bound before it, and encoded after it.
#pragma once

#include "job/data/compare.h"
#include "job/shader/buffer_data.h"
#include "job/shader/image_form.h"
#include "job/shader/sampling.h"
#include "runtime/device.h"

namespace lanewise::job {

class ShaderData {
 public:
  // The request has no specialisation constants left among its settings. Both must outlive the result.
  static Result<ShaderData> prepare(const Interface& interface, const ShaderRequest& request, Device& device);

  Bindings bindings() const;

  // The shape of the image or runtime array that has the most elements; empty if there is none.
  Shape largest_shape() const;

  // One for each of the request's outputs.
  Result<std::vector<std::string>> encode_outputs() const;
  std::vector<Snapshot> snapshots() const;

 private:
  // What lies behind one binding.
  struct Storage {
    uint64_t size = 0;
    Shape shape;  // of its image or runtime array, once that is known
    Memory memory;
    std::optional<OwnedImage> image;
    Sampling sampling;
  };

  struct PendingFill {
    Field field;
    Filling filling;
    Location place;
  };

  struct Output {
    Field field;
    Extent extent;
  };

  struct FieldSetting {
    Field field;
    const Setting* setting = nullptr;
  };

  ShaderData(const Interface& interface, const ShaderRequest& request);

  Result<> gather();
  Result<std::vector<FieldSetting>> take_settings();
  std::vector<Field> reach_through_addresses(std::span<const Field> fields);
  Result<> add_image_input(const Field& field, const Transfer& input);
  Result<> add_input(const Field& field, const Transfer& input);
  Result<> add_setting(const Field& field, const Setting& setting);
  Result<> add_filling(const FieldForm& form, Filling filling, const Location& place);
  Result<> add_image_output(const Field& field, const Transfer& output);
  Result<> add_buffer_output(const Field& field, const Transfer& output);
  Result<Extent> output_extent(const FieldForm& form, const Transfer& output) const;
  Result<Shape> implied_shape(const Field& field, size_t rank) const;
  void make_room(const FieldForm& form, const Extent& extent);
  Result<> allocate_and_fill();
  Result<> store_addresses(Device& device);

  Storage& storage_of(const Field& field) { return storages_[field.slot->storage]; }
  const Storage& storage_of(const Field& field) const { return storages_[field.slot->storage]; }

  const Interface* interface_;
  const ShaderRequest* request_;
  std::vector<Storage> storages_;  // by slot
  std::vector<PendingFill> fills_;
  std::vector<Shape> input_shapes_;  // of the images and runtime arrays that files fill
  std::vector<Output> outputs_;
  std::vector<const Slot*> addressed_;  // those behind a device address that are given
};

}  // namespace lanewise::job
