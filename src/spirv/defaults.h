// Sizes and lengths as they are before specialisation.
#pragma once

#include <lanewise/spirv/constants.h>

namespace lanewise::spirv {

// Evaluates the module's constants only once it is asked about one that is not plain.
class DefaultValues {
 public:
  explicit DefaultValues(const Module& module) : module_(module) {}

  // Both give 0 where the constants cannot be evaluated, which specialisation reports.
  uint64_t scalar(Id id) {
    if (const std::optional<uint64_t> bits = module_.scalar_constant_bits(id)) return *bits;
    const Constant* value = find(id);
    return value != nullptr ? value->bits : 0;
  }

  uint64_t component(Id vector, size_t index) {
    const Constant* value = find(vector);
    return value != nullptr && index < value->parts.size() ? value->parts[index]->bits : 0;
  }

 private:
  const Constant* find(Id id) {
    if (!constants_) constants_.emplace(Constants::evaluate(module_));
    return constants_->ok() ? constants_->value().find(id) : nullptr;
  }

  const Module& module_;
  std::optional<Result<Constants>> constants_;
};

}  // namespace lanewise::spirv
