#include "front/tgsi/action.h"

#include <algorithm>

namespace lanewise::tgsi {

std::optional<Scalar> scalar_of(char letter) {
  switch (letter) {
    case 'f': return Scalar::f32;
    case 'i':
    case 'e': return Scalar::i32;
    case 'u': return Scalar::u32;
    case 'F': return Scalar::f64;
    case 'I': return Scalar::i64;
    case 'U': return Scalar::u64;
    default: return std::nullopt;
  }
}

bool Action::is_of_values() const {
  const auto is_value = [](char letter) { return scalar_of(letter).has_value(); };
  return !destinations.empty() && std::ranges::all_of(destinations, is_value) && std::ranges::all_of(sources, is_value);
}

Actions::Actions(std::vector<Action> rows) {
  for (Action& row : rows) by_name_[row.name] = std::move(row);
}

const Action* Actions::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

}  // namespace lanewise::tgsi
