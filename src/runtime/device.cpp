#include "runtime/device.h"

#include "base/error.h"
#include "runtime/draw.h"

namespace lanewise {
namespace {

class OneRow : public RowRunner {
 public:
  OneRow(Kernel& kernel, const Bindings& bindings, Dispatch dispatch)
      : kernel_(kernel), bindings_(bindings), dispatch_(std::move(dispatch)) {}

  void run(uint32_t /*row*/, uint32_t groups) override {
    dispatch_.groups[0] = groups;
    if (outcome_) outcome_ = kernel_.dispatch(bindings_, dispatch_);
  }
  Result<> outcome() const override { return outcome_; }

 private:
  Kernel& kernel_;
  const Bindings& bindings_;
  Dispatch dispatch_;
  Result<> outcome_;
};

}  // namespace

Result<std::unique_ptr<RowRunner>> Kernel::open_rows(const Bindings& bindings, const Dispatch& dispatch) {
  LW_ASSERT(dispatch.groups[1] == 1);
  return std::make_unique<OneRow>(*this, bindings, dispatch);
}

Result<std::unique_ptr<Renderer>> Device::create_renderer(const StageCode& /*vertex*/, const StageCode& /*fragment*/) {
  return unsupported({}, "the {} device cannot draw", name());
}

}  // namespace lanewise
