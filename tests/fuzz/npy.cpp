// Fuzzes the reader of .npy files. What it accepts must survive being written and read again.
#include "job/data/npy.h"

#include "fuzz/text_changes.h"

namespace {

using namespace lanewise;

Result<job::Array> decoded(std::string_view file) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(file));
  return job::decode_npy({bytes.begin(), bytes.end()});
}

}  // namespace

// A header that grows or shrinks is read only if its length, in bytes 8 and 9, follows.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  size = test::change_text(data, size, most, seed);
  const size_t start = size > 6 && data[6] == 1 ? 10 : 12;
  if (const size_t end = test::text_of(data, size).find('\n', start); end < size && seed % 8 != 0) {
    data[8] = end + 1 - start;
    data[9] = (end + 1 - start) >> 8;
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Result<job::Array> array = decoded(test::text_of(data, size));
  if (!test::succeeds(array)) return 0;
  LW_ASSERT(array->count() == job::count_of(array->shape));
  const Result<job::Array> again = decoded(job::encode_npy(*array));
  LW_ASSERT(again.ok() && again->type == array->type && again->shape == array->shape && again->bytes == array->bytes);

  using enum spirv::ScalarKind;
  for (const spirv::ScalarType type : {spirv::ScalarType{boolean, 32},
                                       {signed_integer, 8},
                                       {signed_integer, 64},
                                       {unsigned_integer, 64},
                                       {floating_point, 16},
                                       {floating_point, 32}}) {
    if (array->count() > 0) test::succeeds(job::value_as(type, *array, array->count() - 1));
  }
  return 0;
}
