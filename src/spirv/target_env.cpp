// The names of target environments.
#include <lanewise/spirv/io.h>

namespace lanewise::spirv {
namespace {

struct NamedEnv {
  std::string_view name;
  TargetEnv env;
};

constexpr NamedEnv named_envs[] = {
    {"vulkan1.0", {0, 0}}, {"vulkan1.1", {1, 3}}, {"vulkan1.1spv1.4", {1, 4}}, {"vulkan1.2", {2, 5}},
    {"vulkan1.3", {3, 6}}, {"vulkan1.4", {3, 6}}, {"spv1.0", {0, 0}},          {"spv1.1", {1, 1}},
    {"spv1.2", {1, 2}},    {"spv1.3", {1, 3}},    {"spv1.4", {2, 4}},          {"spv1.5", {2, 5}},
    {"spv1.6", {3, 6}},
};

}  // namespace

std::optional<TargetEnv> parse_target_env(std::string_view name) {
  for (const NamedEnv& named : named_envs) {
    if (named.name == name) return named.env;
  }
  return std::nullopt;
}

}  // namespace lanewise::spirv
