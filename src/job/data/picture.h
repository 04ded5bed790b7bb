// PNG and JPEG pictures, as arrays of rows, top first, of pixels of red, green, blue and alpha.
// Values are as the file stores them: no colour profile, gamma or rotation is applied. Errors have no location.
#pragma once

#include "job/data/array.h"

namespace lanewise::job {

// Either kind of file. It has 8-bit channels, or 16 where the file has them and `most_bits` allows.
Result<Array> decode_picture(std::span<const std::byte> file, uint32_t most_bits = 8);

bool is_grey(const Array& picture);

Result<> check_picture_size(uint64_t width, uint64_t height);

// The picture has 8-bit channels and a size that passed the check. A JPEG has no alpha.
Result<std::string> encode_png(const Array& picture);
Result<std::string> encode_jpeg(const Array& picture);

}  // namespace lanewise::job
