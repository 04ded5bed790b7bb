#include "raster/renderer.h"

#include <algorithm>

#include "base/error.h"
#include "raster/fragments.h"

namespace lanewise::raster {
namespace {

constexpr int32_t tile_side = 64;
// A draw goes in runs of primitives that stay in the cache, and each run is set up in slices on all cores.
constexpr uint32_t slice_primitives = 1024;
constexpr uint32_t most_slices = 16;
// A shader that cannot tell gets subgroups that suit the hardware.
constexpr uint32_t unseen_subgroup_size = 16;
constexpr uint32_t quad_lanes = 4;

struct Slice {
  std::vector<Triangle> triangles;
  std::vector<std::vector<uint32_t>> bins;  // by tile
  std::vector<uint32_t> tiles;              // whose bins have any
};

struct CompiledStage {
  Stage stage;
  std::unique_ptr<Kernel> kernel;
};

class Rasterizer : public Renderer {
 public:
  Rasterizer(Workers& workers, std::vector<CompiledStage> stages, std::optional<Watch> watch)
      : workers_(workers), stages_(std::move(stages)), watch_(watch) {}

  std::vector<StageView> stages() const override {
    std::vector<StageView> views;
    for (const CompiledStage& each : stages_) views.push_back({each.stage.written, each.stage.entry});
    return views;
  }

  Result<> draw(const Bindings& bindings, const Draw& draw, const Dispatch& given) override {
    LW_TRY(check_draw(*this, bindings, draw));
    DispatchControl unwatched;
    Dispatch how = given;
    if (how.control == nullptr) how.control = &unwatched;
    std::array<std::unique_ptr<Planes>, 2> planes;
    for (size_t index = 0; index < stages_.size(); ++index) {
      planes[index] = LW_TRY(Planes::open(stages_[index].stage, *stages_[index].kernel, bindings, how, workers_.count(),
                                          watch_.has_value()));
    }
    Vertices vertices(draw, *planes[0]);
    const Setup setup(draw, stages_[0].stage, vertices);
    std::vector<Fragments> fragments;
    fragments.reserve(workers_.count());
    while (fragments.size() < workers_.count())
      fragments.emplace_back(draw, stages_[0].stage, setup, planes[1].get(), fragments.size());

    columns_ = (draw.state.size[0] - 1) / tile_side + 1;
    for (Slice& slice : slices_) slice.bins.resize(size_t{columns_} * ((draw.state.size[1] - 1) / tile_side + 1));
    const uint32_t primitives = primitive_count(draw.topology, draw.count);
    DispatchControl& control = *how.control;
    for (uint32_t instance = 0; instance < draw.instances && primitives > 0 && control.stop_requested == 0;
         ++instance) {
      for (uint32_t first = 0, count = 0; first < primitives && control.stop_requested == 0; first += count) {
        count = std::min(primitives - first, slice_primitives * most_slices);
        const auto [position, span] = positions_of(draw.topology, first, count);
        vertices.shade(position, span, draw.first_instance + instance, workers_, control);
        workers_.run(count, {slice_primitives, slice_primitives}, control, [&](uint32_t, uint64_t start, uint64_t end) {
          set_up(setup, first + start, first + end, slices_[start / slice_primitives]);
        });
        fill_tiles(fragments, control);
      }
    }
    if (control.stop_requested != 0) return failure(Failure::cancelled, {}, "the draw was stopped");
    for (size_t index = 0; index < stages_.size(); ++index) LW_TRY(planes[index]->outcome());
    return {};
  }

 private:
  void set_up(const Setup& setup, uint32_t first, uint32_t end, Slice& slice) const {
    for (uint32_t primitive = first; primitive < end; ++primitive) setup.add(primitive, slice.triangles);
    for (uint32_t index = 0; index < slice.triangles.size(); ++index) {
      const Bounds& box = slice.triangles[index].bounds;
      for (int32_t row = box.top / tile_side; row * tile_side < box.bottom; ++row) {
        for (int32_t column = box.left / tile_side; column * tile_side < box.right; ++column) {
          const uint32_t tile = row * columns_ + column;
          if (slice.bins[tile].empty()) slice.tiles.push_back(tile);
          slice.bins[tile].push_back(index);
        }
      }
    }
  }

  // One worker has all of a tile, so its primitives stay in order.
  void fill_tiles(std::vector<Fragments>& fragments, DispatchControl& control) {
    std::vector<uint32_t> tiles;
    for (const Slice& slice : slices_) tiles.insert(tiles.end(), slice.tiles.begin(), slice.tiles.end());
    std::ranges::sort(tiles);
    tiles.erase(std::ranges::unique(tiles).begin(), tiles.end());
    if (watch_ && watch_->first_pixel) {
      const auto [x, y] = *watch_->first_pixel;
      std::ranges::rotate(tiles, std::ranges::find(tiles, y / tile_side * columns_ + x / tile_side));
    }
    workers_.run(tiles.size(), {.largest = 4}, control, [&](uint32_t worker, uint64_t first, uint64_t end) {
      for (const uint32_t tile : std::span(tiles).subspan(first, end - first)) {
        const int32_t left = static_cast<int32_t>(tile % columns_) * tile_side;
        const int32_t top = static_cast<int32_t>(tile / columns_) * tile_side;
        for (const Slice& slice : slices_) {
          for (const uint32_t index : slice.bins[tile])
            fragments[worker].add(slice.triangles[index], {left, top, left + tile_side, top + tile_side});
        }
      }
      fragments[worker].flush();
    });
    for (Slice& slice : slices_) {
      for (const uint32_t tile : slice.tiles) slice.bins[tile].clear();
      slice.tiles.clear();
      slice.triangles.clear();
    }
  }

  Workers& workers_;
  std::vector<CompiledStage> stages_;
  std::optional<Watch> watch_;
  std::array<Slice, most_slices> slices_;
  uint32_t columns_ = 0;
};

Result<CompiledStage> compile(Device& device, const StageCode& code, spv::ExecutionModel model) {
  CompiledStage made = {LW_TRY(Stage::of(code, model))};
  const uint32_t asked = code.options.subgroup_size != 0 ? code.options.subgroup_size : device.subgroup_sizes().usual;
  const uint32_t size = made.stage.sees_subgroups ? asked : unseen_subgroup_size;
  if (size < quad_lanes && model == spv::ExecutionModel::Fragment)
    return unsupported({}, "a fragment shader needs subgroups of at least 4");
  made.kernel = LW_TRY(device.create_kernel(made.stage.kernel, {.subgroup_size = size}));
  return made;
}

}  // namespace

Result<std::unique_ptr<Renderer>> create_renderer(Device& device, Workers& workers, const StageCode& vertex,
                                                  const StageCode& fragment, std::optional<Watch> watch) {
  std::vector<CompiledStage> stages;
  stages.push_back(LW_TRY(compile(device, vertex, spv::ExecutionModel::Vertex)));
  if (fragment.module != nullptr) stages.push_back(LW_TRY(compile(device, fragment, spv::ExecutionModel::Fragment)));
  return std::make_unique<Rasterizer>(workers, std::move(stages), watch);
}

}  // namespace lanewise::raster
