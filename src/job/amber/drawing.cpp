#include "job/amber/drawing.h"

#include <algorithm>

#include "base/error.h"
#include "runtime/texel.h"

namespace lanewise::job {
namespace {

Result<Draw> with_targets(const amber::Graphics& graphics, std::span<const JobBuffer> buffers) {
  const auto image_of = [&](amber::Target target) -> Result<Image> {
    const JobBuffer& buffer = buffers[target.buffer.index];
    if (buffer.image() == nullptr)
      return error({}, "'{}' holds matrices or structs, which are not texels", buffer.name());
    Image image = levels_from(*buffer.image(), target.level);
    image.level_count = 1;
    return image;
  };
  Draw draw = {.state = graphics.state};
  for (const auto& [location, target] : graphics.colors) draw.colors[location] = LW_TRY(image_of(target));
  if (graphics.depth_stencil) draw.depth_stencil = LW_TRY(image_of({*graphics.depth_stencil}));
  return draw;
}

Result<VertexAttribute> attribute_of(const amber::VertexData& data, const JobBuffer& buffer) {
  const std::optional<Format> format = data.format ? format_named(data.format->name) : buffer.layout.format;
  if (!format && data.format) return error(data.format->location, "there is no format named '{}'", data.format->name);
  if (!format) return error(data.location, "'{}' holds matrices or structs, so this needs a FORMAT", buffer.name());
  const auto natural = static_cast<uint32_t>(data.format ? format->bytes : buffer.layout.stride);
  return VertexAttribute{buffer.bytes(), data.offset, data.stride.value_or(natural), *format, data.is_per_instance};
}

// The arithmetic and the order of the corners are Amber's, because published jobs depend on them.
Result<> add_grid(const amber::DrawGrid& grid, PreparedDraw& made) {
  using Corner = std::array<float, 2>;
  const std::array<uint32_t, 2> cells = grid.cells.value_or(std::array{1U, 1U});
  const auto line = [&](size_t axis, uint32_t index) {
    const auto side = static_cast<float>(made.draw.state.size[axis]);
    return grid.corner[axis] / side * 2 - 1 +
           grid.size[axis] / side * 2 / static_cast<float>(cells[axis]) * static_cast<float>(index);
  };
  std::vector<Corner> corners;
  for (uint32_t row = 0; row < cells[1]; ++row) {
    for (uint32_t column = 0; column < cells[0]; ++column) {
      const auto at = [&](uint32_t right, uint32_t down) {
        return Corner{line(0, column + right), line(1, row + down)};
      };
      if (!grid.cells) corners = {at(0, 1), at(0, 0), at(1, 1), at(1, 0)};
      if (grid.cells) corners.insert(corners.end(), {at(1, 1), at(0, 1), at(0, 0), at(1, 1), at(0, 0), at(1, 0)});
    }
  }
  made.corners = LW_TRY(Memory::copy_of(std::as_bytes(std::span(corners))));
  made.draw.attributes[0] = {made.corners.bytes(), 0, sizeof(Corner), *format_named("R32G32_SFLOAT")};
  made.draw.topology = grid.cells ? Topology::triangle_list : Topology::triangle_strip;
  made.draw.count = corners.size();
  return {};
}

Result<> add_array(const amber::Graphics& graphics, const amber::DrawArray& array, std::span<const JobBuffer> buffers,
                   Draw& draw) {
  std::optional<uint64_t> available;
  for (const auto& [location, attribute] : draw.attributes) {
    if (attribute.is_per_instance || attribute.stride == 0) continue;
    const uint64_t first_end = uint64_t{attribute.offset} + attribute.format.bytes;
    const uint64_t count =
        attribute.data.size() < first_end ? 0 : (attribute.data.size() - first_end) / attribute.stride + 1;
    available = std::min(count, available.value_or(count));
  }
  if (array.is_indexed) {
    const JobBuffer& indices = buffers[graphics.index_data->index];
    const spirv::ScalarType type = indices.layout.fields[0].type;
    if (type.kind == spirv::ScalarKind::floating_point || type.bits > 32)
      return error({}, "the indices in '{}' must be integers of at most 32 bits", indices.name());
    draw.indices = indices.bytes();
    draw.index_bytes = type.bits / 8;
    available = draw.indices.size() / draw.index_bytes;
  }
  if (!array.count && !available) return error({}, "a draw with no vertex data needs a COUNT");
  const uint64_t end = array.count ? uint64_t{array.first} + *array.count : std::max<uint64_t>(*available, array.first);
  if (end > available.value_or(UINT32_MAX))
    return error({}, "the draw reads {} {}, and there are {}", end, array.is_indexed ? "indices" : "vertices",
                 available.value_or(UINT32_MAX));
  draw.topology = array.topology;
  draw.first = array.first;
  draw.count = end - array.first;
  draw.first_instance = array.first_instance;
  draw.instances = array.instances;
  return {};
}

void fill_target(const Image& image, const DrawState& state, const Texel& value) {
  const ImageLevel& level = image.levels[0];
  std::vector<std::byte> row(size_t{image.format.bytes} * std::min(level.width, state.size[0]));
  encode_texel(image.format, value, row.data());
  for (size_t at = image.format.bytes; at < row.size(); ++at) row[at] = row[at - image.format.bytes];
  for (size_t y = 0; y < std::min(level.height, state.size[1]); ++y)
    std::ranges::copy(row, level.data + y * level.row_pitch);
}

}  // namespace

Result<PreparedDraw> prepare_draw(const amber::Graphics& graphics, const amber::Run& run,
                                  std::span<const JobBuffer> buffers) {
  PreparedDraw made = {LW_TRY(with_targets(graphics, buffers))};
  for (const auto& [location, data] : graphics.vertex_data)
    made.draw.attributes[location] = LW_TRY(attribute_of(data, buffers[data.buffer.index]));
  const auto* grid = std::get_if<amber::DrawGrid>(&run.draw);
  LW_TRY(grid != nullptr ? add_grid(*grid, made)
                         : add_array(graphics, std::get<amber::DrawArray>(run.draw), buffers, made.draw));
  return made;
}

// A target of integers takes the numbers as they are written.
Result<> clear_targets(const amber::Graphics& graphics, const ClearValues& values, std::span<const JobBuffer> buffers) {
  const Draw draw = LW_TRY(with_targets(graphics, buffers));
  for (const auto& [location, image] : draw.colors) {
    Texel color = values.color;
    for (double& channel : color) channel *= holds_integers(image.format) ? 255 : 1;
    fill_target(image, draw.state, color);
  }
  if (!draw.depth_stencil) return {};
  const double stencil = values.stencil;
  fill_target(*draw.depth_stencil, draw.state,
              draw.depth_stencil->format.has_depth ? Texel{values.depth, stencil} : Texel{stencil});
  return {};
}

}  // namespace lanewise::job
