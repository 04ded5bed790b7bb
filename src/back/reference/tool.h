// What takes the reference device's dispatches over, to check or debug them.
#pragma once

#include "back/reference/program.h"
#include "runtime/draw.h"

namespace lanewise::reference {

class Tool {
 public:
  // A compute dispatch, which is run once, or a stage of a draw, which is run for each batch of its lanes.
  class Launch {
   public:
    virtual ~Launch() = default;
    virtual Result<> run(const Dispatch& dispatch) = 0;
  };

  virtual ~Tool() = default;

  // The bindings have passed check_bindings, and outlive the result. So does `stage`, which is null outside a draw.
  virtual std::unique_ptr<Launch> open(const std::shared_ptr<const Program>& program, const Bindings& bindings,
                                       const StageLanes* stage) = 0;
  // Draws begin with its tile.
  virtual std::optional<Pixel> first_pixel() const { return std::nullopt; }
};

}  // namespace lanewise::reference
