#include "driver/settings.h"

#include <bit>
#include <charconv>
#include <cstdlib>

#include "base/error.h"

namespace lanewise::driver {
namespace {

std::string_view variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

// 0 if it is not set.
Result<uint32_t> count_in(const char* name, uint32_t most) {
  const std::string_view text = variable(name);
  uint32_t count = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), count);
  if (text.empty() || (problem == std::errc() && end == text.end() && count >= 1 && count <= most)) return count;
  return error({}, "{} takes a number from 1 to {}, not '{}'", name, most, text);
}

}  // namespace

Result<Settings> Settings::from_environment() {
  const std::string_view device = variable("LANEWISE_DEVICE");
  if (!device.empty() && device != "cpu" && device != "reference")
    return error({}, "LANEWISE_DEVICE takes cpu or reference, not '{}'", device);
  const Settings settings = {.subgroup_size = LW_TRY(count_in("LANEWISE_SUBGROUP_SIZE", 64)),
                             .is_reference = device == "reference",
                             .threads = LW_TRY(count_in("LANEWISE_JOBS", 1024))};
  if (settings.subgroup_size != 0 && !std::has_single_bit(settings.subgroup_size)) {
    return error({}, "LANEWISE_SUBGROUP_SIZE takes a power of two, not {}", settings.subgroup_size);
  }
  return settings;
}

}  // namespace lanewise::driver
