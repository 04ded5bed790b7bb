#include "job/shader/specialization.h"

#include <algorithm>

#include <lanewise/spirv/reflect.h>

#include "base/error.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {

Result<std::map<uint32_t, uint64_t>> take_specialization(const spirv::Module& module, std::vector<Setting>& settings) {
  const std::vector<spirv::SpecConstant> constants = spirv::spec_constants(module);
  std::map<uint32_t, uint64_t> values;
  std::vector<Setting> others;
  for (const Setting& setting : settings) {
    const auto constant = std::ranges::find_if(constants, [&](const spirv::SpecConstant& each) {
      return setting.name == each.name || setting.name == std::to_string(each.spec_id);
    });
    if (constant == constants.end()) {
      others.push_back(setting);
      continue;
    }
    const Location place = in_file("--set " + setting.name);
    if (setting.values.size() != 1) return error(place, "it takes 1 value, not {}", setting.values.size());
    const Result<uint64_t> bits = parse_scalar(constant->type, setting.values[0]);
    if (!bits) return located(bits.error(), place);
    if (!values.emplace(constant->spec_id, *bits).second) return error(place, "it is given twice");
  }
  settings = std::move(others);
  return values;
}

}  // namespace lanewise::job
