#include "runtime/device.h"

#include "base/error.h"
#include "runtime/draw.h"

namespace lanewise {

Result<std::unique_ptr<RowRunner>> Kernel::open_rows(const Bindings& /*bindings*/, const Dispatch& /*dispatch*/) {
  return unsupported({}, "this device does not draw by rows");
}

Result<std::unique_ptr<Renderer>> Device::create_renderer(const StageCode& /*vertex*/, const StageCode& /*fragment*/) {
  return unsupported({}, "the {} device cannot draw", name());
}

}  // namespace lanewise
