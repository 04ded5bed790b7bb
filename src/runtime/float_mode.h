// A program that calls us may have told its threads to flush denormals or to round another way, and threads inherit
// that.
#pragma once

#include <cfenv>

namespace lanewise {

class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&clients_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&clients_); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  std::fenv_t clients_;
};

}  // namespace lanewise
