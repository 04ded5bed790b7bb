#include "cli/comparison.h"

#include "api/devices.h"
#include "base/error.h"

namespace lanewise::cli {

Result<std::string> compare_devices(const RunArguments& arguments, const RunOnDevice& run_on) {
  std::optional<job::Allowance> tolerance;
  if (!arguments.tolerance.empty()) tolerance = LW_TRY(job::Allowance::parse(arguments.tolerance));
  std::array<DeviceFlags, 2> devices = {arguments.device, arguments.device};
  devices[1].name = arguments.compare;
  devices[1].tool = nullptr;

  // A CPU takes a GPU's subgroup size, or else many a right result would differ.
  std::array<job::DeviceResults, 2> results;
  for (size_t side = 0; side < 2; ++side) {
    const std::unique_ptr<Device> device = LW_TRY(open_device(devices[side]));
    results[side].device = device->name();
    DeviceFlags& other = devices[1 - side];
    if (is_vulkan_device(device->name()) && !is_vulkan_device(other.name) && other.code.subgroup_size == 0) {
      other.code.subgroup_size = device->subgroup_sizes().usual;
    }
  }

  const Location file = in_file(arguments.shader.file);
  Error faults = {Failure::wrong_result};
  const auto add = [&](const Error& fault) {
    faults.diagnostics.insert(faults.diagnostics.end(), fault.diagnostics.begin(), fault.diagnostics.end());
  };
  for (size_t side = 0; side < 2; ++side) {
    Result<> ran = run_on(devices[side], results[side].snapshots);
    if (ran) continue;
    if (ran.error().failure != Failure::wrong_result) return std::move(ran).error();
    add(ran.error());
    faults.diagnostics.push_back({Severity::note, file, "that was on " + results[side].device});
  }
  if (results[0].snapshots.empty()) return error(file, "there is nothing to compare; name an output with --out");

  const Result<uint64_t> count = job::compare(results[0], results[1], tolerance);
  if (!count) add(located(count.error(), file));
  const std::string verdict =
      fmt::format("{} and {} agree on all {} values", results[0].device, results[1].device, count ? *count : 0);
  if (faults.diagnostics.empty()) return fmt::format("{}: {}\n", arguments.shader.file, verdict);
  if (count) faults.diagnostics.push_back({Severity::note, file, verdict});
  return faults;
}

}  // namespace lanewise::cli
