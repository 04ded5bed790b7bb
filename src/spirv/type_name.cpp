#include "spirv/type_name.h"

#include <fmt/core.h>

#include "spirv/scalar_text.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

// What comes before "vec", "mat" or "image".
std::string prefix_of(std::optional<ScalarType> type) {
  if (!type) return "";
  if (type->kind == ScalarKind::boolean) return "b";
  if (type->kind == ScalarKind::floating_point) {
    return type->bits == 32 ? "" : type->bits == 64 ? "d" : fmt::format("f{}", type->bits);
  }
  const std::string sign = type->kind == ScalarKind::signed_integer ? "i" : "u";
  return type->bits == 32 ? sign : sign + std::to_string(type->bits);
}

std::string_view dimension_name(spv::Dim dimension) {
  switch (dimension) {
    case spv::Dim::Dim1D: return "1D";
    case spv::Dim::Dim2D: return "2D";
    case spv::Dim::Dim3D: return "3D";
    case spv::Dim::Cube: return "Cube";
    case spv::Dim::Rect: return "2DRect";
    case spv::Dim::Buffer: return "Buffer";
    default: return "";
  }
}

std::string image_name(const Module& module, const Instruction& image, std::string_view noun) {
  return fmt::format("{}{}{}{}{}", prefix_of(scalar_type(module, image.id_operand(0))), noun,
                     dimension_name(spv::Dim{image.operand(1)}), image.operand(4) != 0 ? "MS" : "",
                     image.operand(3) != 0 ? "Array" : "");
}

std::string element_name(const Module& module, const Layout& layout) {
  const Instruction& type = module.at(layout.type());
  if (type.opcode() == Op::OpTypePointer) {
    const std::string name = module.name(type.id_operand(1));
    if (!name.empty()) return name + "*";
  }
  if (const auto scalar = layout.scalar()) return scalar_type_name(*scalar);
  switch (type.opcode()) {
    case Op::OpTypeVector: return vector_type_name(*layout.part(0).scalar(), layout.part_count());
    case Op::OpTypeMatrix: {
      const Layout column = layout.part(0);
      const std::string rows =
          column.part_count() == layout.part_count() ? "" : fmt::format("x{}", column.part_count());
      return fmt::format("{}mat{}{}", prefix_of(column.part(0).scalar()), layout.part_count(), rows);
    }
    case Op::OpTypeImage: return image_name(module, type, type.operand(5) == 1 ? "texture" : "image");
    case Op::OpTypeSampledImage: return image_name(module, module.at(type.id_operand(0)), "sampler");
    case Op::OpTypeSampler: return "sampler";
    default: {
      const std::string name = module.name(layout.type());
      return name.empty() ? "struct" : name;
    }
  }
}

}  // namespace

std::string vector_type_name(ScalarType component, uint32_t count) {
  return fmt::format("{}vec{}", prefix_of(component), count);
}

std::string type_name(const Module& module, const Layout& layout) {
  std::string lengths;
  Layout element = layout;
  while (element.is_runtime_array() || module.at(element.type()).opcode() == Op::OpTypeArray) {
    lengths += element.is_runtime_array() ? "[]" : fmt::format("[{}]", element.part_count());
    element = element.part(0);
  }
  return element_name(module, element) + lengths;
}

}  // namespace lanewise::spirv
