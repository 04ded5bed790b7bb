#include "raster/planes.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise::raster {

Result<std::unique_ptr<Planes>> Planes::open(const Stage& stage, Kernel& kernel, const Bindings& bindings,
                                             const Dispatch& how, uint32_t workers, bool is_watched) {
  if (workers > Stage::most_workers) return unsupported({}, "a draw can use at most {} threads", Stage::most_workers);
  std::unique_ptr<Planes> planes(new Planes(stage));
  const uint64_t words = uint64_t{workers} * (stage.inputs.size() + stage.outputs.size()) * Stage::plane_words;
  planes->words_ = LW_TRY(Memory::allocate(std::max<uint64_t>(words, 1) * sizeof(uint32_t)));
  planes->counts_.resize(workers);
  planes->bindings_ = bindings;
  planes->bindings_.bind(stage.set, Stage::planes, {planes->words_.bytes()});
  planes->bindings_.bind(stage.set, Stage::counts, {std::as_writable_bytes(std::span(planes->counts_))});
  Dispatch rows = {
      .groups = {Stage::lanes / Stage::group_width, workers, 1}, .control = how.control, .print = how.print};
  if (is_watched)
    rows.stage = &planes->watched_.emplace(StageLanes{{stage.written, stage.entry}, stage.set, stage.is_discarded});
  planes->runner_ = LW_TRY(kernel.open_rows(planes->bindings_, rows));
  return planes;
}

void Planes::run(uint32_t worker, uint32_t lanes) {
  counts_[worker][0] = lanes;
  runner_->run(worker, (lanes + Stage::group_width - 1) / Stage::group_width);
}

std::optional<size_t> find_port(std::span<const Port> ports, spv::BuiltIn built_in, uint32_t word, uint32_t location,
                                uint32_t source) {
  const auto found = std::ranges::find_if(ports, [&](const Port& port) {
    return port.is(built_in) && port.word == word && port.location == location && port.source == source;
  });
  return found != ports.end() ? std::optional<size_t>(found - ports.begin()) : std::nullopt;
}

}  // namespace lanewise::raster
