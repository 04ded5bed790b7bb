// A 2D storage image from and to data files. Errors have no location.
#pragma once

#include <lanewise/spirv/module.h>

#include "job/shader/request.h"
#include "runtime/owned_image.h"

namespace lanewise::job {

// `type` is the shader's OpTypeImage. Where it names no format, the file decides: RGBA8 for a picture, and otherwise
// 32 bits a channel. `shape` is the height and the width, for a file that has none.
Result<OwnedImage> read_image(const spirv::Module& module, spirv::Id type, const Transfer& input, const Shape& shape);
Result<OwnedImage> blank_image(const spirv::Module& module, spirv::Id type, const Transfer& output, const Shape& shape);

// Its height and width.
Shape shape_of(const OwnedImage& image);

Result<std::string> encode_image(const OwnedImage& image, FileKind kind);

}  // namespace lanewise::job
