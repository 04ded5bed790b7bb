// A stage that is bound for one draw, and the planes that each worker runs it on.
#pragma once

#include "raster/stage/stage.h"
#include "runtime/memory.h"

namespace lanewise::raster {

class Planes {
 public:
  // The stage, the kernel and what is bound must outlive it.
  static Result<std::unique_ptr<Planes>> open(const Stage& stage, Kernel& kernel, const Bindings& bindings,
                                              const Dispatch& how, uint32_t workers, bool is_watched);

  uint32_t* input(uint32_t worker, size_t port) const {
    return reinterpret_cast<uint32_t*>(words_.data()) +
           (worker * (stage.inputs.size() + stage.outputs.size()) + port) * Stage::plane_words;
  }
  const uint32_t* output(uint32_t worker, size_t port) const { return input(worker, stage.inputs.size() + port); }

  // Null unless a tool watches. Fill it before each run.
  std::vector<StageLanes::Lane>* watched_lanes() { return watched_ ? &watched_->lanes : nullptr; }

  // On the calling thread. After a failure it runs nothing more, and outcome() gives that failure.
  void run(uint32_t worker, uint32_t lanes);
  Result<> outcome() const { return runner_->outcome(); }

  const Stage& stage;

 private:
  explicit Planes(const Stage& of) : stage(of) {}

  Memory words_;
  std::vector<std::array<uint32_t, 4>> counts_;
  Bindings bindings_;
  std::optional<StageLanes> watched_;
  std::unique_ptr<RowRunner> runner_;
};

// The index of the port, if there is one.
std::optional<size_t> find_port(std::span<const Port> ports, spv::BuiltIn built_in, uint32_t word = 0,
                                uint32_t location = 0, uint32_t source = 0);

}  // namespace lanewise::raster
