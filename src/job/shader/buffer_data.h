// A field of a buffer from and to data files and text. Errors have no location.
#pragma once

#include "job/data/compare.h"
#include "job/shader/field_form.h"
#include "job/shader/request.h"

namespace lanewise::job {

// How many elements a field has, and the grid that they or their pixels form.
struct Extent {
  uint64_t length = 0;
  Shape shape;
};

// What is to go into a field, once its buffer's size is known.
struct Filling {
  Extent extent;
  std::function<Result<>(std::byte* field)> write;
};

Result<Filling> read_field(const FieldForm& form, const Transfer& input);
Result<Filling> set_field(const FieldForm& form, const Setting& setting);

Snapshot snapshot_of(const FieldForm& form, const Extent& extent, const std::byte* field);

// Whether encode_field() can make such a file.
Result<> check_encodable(const FieldForm& form, const Extent& extent, FileKind kind);
Result<std::string> encode_field(const Interface& interface, const FieldForm& form, const Extent& extent, FileKind kind,
                                 const std::byte* field);

}  // namespace lanewise::job
