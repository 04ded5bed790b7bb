// Between pictures and texels of any format. A channel that a format holds as an integer takes the picture's own
// number, and any other takes it as a fraction of 1. Errors have no location.
#pragma once

#include "job/data/array.h"
#include "job/data/file_kind.h"
#include "runtime/format.h"

namespace lanewise::job {

uint32_t channel_count(const Format& format);

// Of floats or integers, with no gaps.
Format plain_format(spirv::ScalarType type, uint32_t channels);

// Writes a texel every `stride` bytes. A format of one channel takes only a grey picture.
Result<> picture_to_texels(const Array& picture, const Format& format, uint64_t stride, std::byte* texels);

// The bytes of a PNG or JPEG file. A format of one channel gives grey.
Result<std::string> encode_picture(FileKind kind, const std::byte* texels, const Format& format, uint64_t stride,
                                   uint64_t width, uint64_t height);

}  // namespace lanewise::job
