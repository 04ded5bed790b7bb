// What a shader's type says about an image, and how a grid of texels becomes one. Errors have no location.
#pragma once

#include "job/data/array.h"
#include "runtime/owned_image.h"

namespace lanewise::job {

// A grid has the outermost length first: layers, faces or slices, then rows, then columns.
class ImageForm {
 public:
  // `type` is an OpTypeImage or an OpTypeSampledImage.
  ImageForm(const spirv::Module& module, spirv::Id type);

  spirv::ScalarType scalar() const { return scalar_; }
  const std::optional<Format>& declared_format() const { return format_; }
  bool is_multisampled() const { return is_multisampled_; }
  bool is_volume() const { return dimension_ == spv::Dim::Dim3D; }

  // The lengths in its grid. One of rank 1 takes any grid, and holds its texels in order.
  size_t rank() const;
  // "height, width", and "WIDTHxHEIGHT".
  std::string_view axes() const;
  std::string_view written_axes() const;

  // Of a shape as the command line has it, with the width first.
  Result<Shape> grid_of_written(const Shape& written) const;
  // Layers, faces and slices lie one below another. Unless `written` says how many, they are a cube's squares, or one.
  Result<Shape> grid_of_picture(uint64_t width, uint64_t height, const Shape& written) const;

  Result<OwnedImage> allocate(const Format& format, const Shape& grid, bool has_mipmaps = false) const;

 private:
  spirv::ScalarType scalar_;
  std::optional<Format> format_;
  spv::Dim dimension_ = spv::Dim::Dim2D;
  bool is_arrayed_ = false;
  bool is_multisampled_ = false;
};

}  // namespace lanewise::job
