// An image from and to data files. Errors have no location.
#pragma once

#include "job/shader/image_form.h"
#include "job/shader/request.h"

namespace lanewise::job {

struct GridImage {
  OwnedImage texels;
  Shape grid;
};

// Where the shader names no format, the file decides: RGBA8 for a picture, and otherwise 32 bits a channel.
// `grid` is for a file that has none.
Result<GridImage> read_image(const ImageForm& form, const Transfer& input, const Shape& grid);
Result<OwnedImage> blank_image(const ImageForm& form, const Transfer& output, const Shape& grid);

// With every mip level, each texel the mean of those that it covers in the level above.
Result<OwnedImage> with_mipmaps(const ImageForm& form, const OwnedImage& image, const Shape& grid);

// As a .npy file holds them.
Array stored_values(const OwnedImage& image, const Shape& grid);
Result<std::string> encode_image(const OwnedImage& image, const Shape& grid, FileKind kind);

}  // namespace lanewise::job
