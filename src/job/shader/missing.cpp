#include "job/shader/missing.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise::job {
namespace {

constexpr size_t most_listed = 40;

void gather_missing(const Interface& interface, const Field& field, std::span<const Field> given,
                    std::vector<Field>& missing) {
  if (std::ranges::any_of(given, [&](const Field& each) { return each.holds(field); })) return;
  const bool is_block = field.path.empty() && interface.is_struct(field);
  if (!is_block && std::ranges::none_of(given, [&](const Field& each) { return field.holds(each); })) {
    missing.push_back(field);
    return;
  }
  for (uint32_t index = 0; index < field.layout.part_count() && missing.size() < most_listed; ++index) {
    gather_missing(interface, interface.part(field, index), given, missing);
  }
}

std::string flag_for(const Interface& interface, const Field& field) {
  if (interface.target_of(field) != nullptr)
    return fmt::format("--in or --out {0}=FILE, or --set {0}=null", field.name);
  const std::optional<spirv::Resource>& resource = field.slot->resource;
  const bool is_small = field.layout.element_count() <= 16 && !field.layout.is_runtime_array();
  if (resource && !resource->readable) return fmt::format("--out {}=FILE", field.name);
  if (is_small && !field.slot->is_image()) return fmt::format("--set {}=VALUE", field.name);
  const bool is_either = resource ? resource->writable : field.slot->referrer.has_value();
  return fmt::format("--in {}{}=FILE", is_either ? "or --out " : "", field.name);
}

}  // namespace

Result<> check_nothing_missing(const Interface& interface, std::span<const Field> filled,
                               std::span<const Field> outputs) {
  std::vector<Field> given(filled.begin(), filled.end());
  given.insert(given.end(), outputs.begin(), outputs.end());

  std::vector<Field> missing;
  for (const Slot& slot : interface.slots()) {
    const auto is_of_slot = [&](const Field& field) { return field.slot == &slot; };
    const auto is_of_alias = [&](const Field& field) { return field.slot->storage == slot.storage; };
    const bool is_given_as_alias = std::ranges::none_of(given, is_of_slot) && std::ranges::any_of(given, is_of_alias);
    const bool is_needed = slot.referrer ? std::ranges::any_of(given, is_of_slot) : slot.is_used;
    if (!is_needed || is_given_as_alias || slot.is(spirv::ResourceKind::sampler)) continue;

    gather_missing(interface, interface.whole(slot), given, missing);
    if (std::ranges::none_of(outputs, is_of_slot)) continue;
    std::erase_if(missing, [&](const Field& field) { return is_of_slot(field) && !field.layout.is_runtime_array(); });
  }
  if (missing.empty()) return {};

  const bool is_one = missing.size() == 1;
  NewError wanted = error(interface.module().origin(), "nothing is given for '{}'{}", missing[0].name,
                          is_one ? "" : fmt::format(" and {} more", missing.size() - 1));
  for (const Field& field : missing) {
    wanted.diagnostics.push_back(
        {Severity::note,
         {},
         fmt::format("the shader wants {}: {}", interface.describe_fully(field), flag_for(interface, field))});
  }
  return wanted;
}

}  // namespace lanewise::job
