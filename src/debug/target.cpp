#include "debug/target.h"

#include "base/error.h"

namespace lanewise::debug {
namespace {

class StopAtOnce : public reference::Tool {
 public:
  std::unique_ptr<Launch> open(const std::shared_ptr<const reference::Program>&, const Bindings&,
                               const StageLanes*) override {
    return std::make_unique<Refusal>();
  }

 private:
  class Refusal : public Launch {
    Result<> run(const Dispatch& dispatch) override {
      if (dispatch.control != nullptr) dispatch.control->stop_requested = 1;
      return failure(Failure::cancelled, {}, "it was only tried");
    }
  };
};

}  // namespace

Result<> check_runnable(const Target& target) {
  StopAtOnce tool;
  Result<> ran = target.run(tool);
  return ran || ran.error().failure == Failure::cancelled || ran.error().failure == Failure::wrong_result ? Result<>()
                                                                                                          : ran;
}

}  // namespace lanewise::debug
