#include "job/shader/image_form.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/error.h"

namespace lanewise::job {

ImageForm::ImageForm(const spirv::Module& module, spirv::Id type) {
  const bool is_combined = module.at(type).opcode() == spv::Op::OpTypeSampledImage;
  const spirv::Instruction& image = module.at(is_combined ? module.at(type).id_operand(0) : type);
  scalar_ =
      spirv::scalar_type(module, image.id_operand(0)).value_or(spirv::ScalarType{spirv::ScalarKind::floating_point});
  dimension_ = spv::Dim{image.operand(1)};
  is_arrayed_ = image.operand(3) != 0;
  is_multisampled_ = image.operand(4) != 0;
  format_ = format_of(spv::ImageFormat{image.operand(6)});
}

size_t ImageForm::rank() const {
  if (dimension_ == spv::Dim::Dim3D || dimension_ == spv::Dim::Cube) return 3;
  return (dimension_ == spv::Dim::Dim1D || dimension_ == spv::Dim::Buffer ? 1 : 2) + (is_arrayed_ ? 1 : 0);
}

std::string_view ImageForm::axes() const {
  if (rank() == 1) return "width";
  if (rank() == 2) return is_arrayed_ ? "layers, width" : "height, width";
  if (dimension_ == spv::Dim::Cube) return "faces, height, width";
  return is_arrayed_ ? "layers, height, width" : "depth, height, width";
}

std::string_view ImageForm::written_axes() const {
  return rank() == 1 ? "WIDTH" : rank() == 2 ? "WIDTHxHEIGHT" : "WIDTHxHEIGHTxDEPTH";
}

Result<Shape> ImageForm::grid_of_written(const Shape& written) const {
  if (rank() == 1 || written.size() == rank()) return Shape(written.rbegin(), written.rend());
  return error({}, "an image's shape is {}", written_axes());
}

Result<Shape> ImageForm::grid_of_picture(uint64_t width, uint64_t height, const Shape& written) const {
  if (!written.empty()) {
    const Shape grid = LW_TRY(grid_of_written(written));
    if (grid.back() == width && count_of(grid) == width * height) return grid;
    return error({}, "the picture is {}x{}, which is not {} with each slice below the last", width, height,
                 fmt::join(written, "x"));
  }
  if (rank() < 3) return Shape{height, width};
  if (dimension_ == spv::Dim::Cube && height % width == 0) return Shape{height / width, width, width};
  return Shape{1, height, width};
}

Result<OwnedImage> ImageForm::allocate(const Format& format, const Shape& grid, bool has_mipmaps) const {
  const auto side = [](uint64_t length) { return static_cast<uint32_t>(std::min<uint64_t>(length, UINT32_MAX)); };
  ImageShape shape = {.width = side(rank() == 1 ? count_of(grid) : grid.back())};
  if (rank() > 1 && dimension_ != spv::Dim::Dim1D) shape.height = side(grid[grid.size() - 2]);
  if (is_volume()) shape.depth = side(grid[0]);
  if (!is_volume() && (is_arrayed_ || dimension_ == spv::Dim::Cube)) shape.layers = side(grid[0]);

  const bool has_whole_cubes = is_arrayed_ ? shape.layers % 6 == 0 : shape.layers == 6;
  if (dimension_ == spv::Dim::Cube && (shape.width != shape.height || !has_whole_cubes)) {
    return error({}, "a cube has 6 square faces, not {} of {}x{}", shape.layers, shape.width, shape.height);
  }
  if (has_mipmaps) {
    const uint32_t halvings = std::bit_width(std::max({shape.width, shape.height, shape.depth}));
    shape.levels = std::min(halvings, Image::max_levels);
  }
  return OwnedImage::allocate(format, shape);
}

}  // namespace lanewise::job
