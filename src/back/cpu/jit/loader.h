// Makes object code callable.
#pragma once

#include <span>

#include <lanewise/result.h>

#include "back/cpu/abi.h"

namespace lanewise::cpu {

// The code stays in memory for as long as this does.
class LoadedCode {
 public:
  static Result<LoadedCode> load(std::span<const std::string> objects);

  KernelFunction function() const { return function_; }

 private:
  std::shared_ptr<void> memory_;
  KernelFunction function_ = nullptr;
};

}  // namespace lanewise::cpu
