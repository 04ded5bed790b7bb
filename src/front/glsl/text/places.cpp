#include "front/glsl/text/places.h"

#include <algorithm>

#include "spirv/lines.h"

namespace lanewise::glsl {
namespace {

// Past it, a line that #line has renumbered is not quoted.
constexpr uint32_t last_quoted_line = 1 << 20;

}  // namespace

Places::Places() : files_(1), expansions_(1) {}

uint32_t Places::open(const std::shared_ptr<const Source>& source, Place included_at, spirv::LineRange lines) {
  const auto [entry, is_new] = texts_.try_emplace(source.get(), Text{source, lines.first});
  Text& text = entry->second;
  files_.push_back({&text, included_at});
  if (!is_new) return files_.size() - 1;

  const std::string_view whole = spirv::lines_of(source->text, lines.first, lines.count);
  text.line_starts = {0};
  size_t copied = 0;
  for (size_t end = whole.find('\n'); end != std::string_view::npos; end = whole.find('\n', end + 1)) {
    if (end > 0 && whole[end - 1] == '\\') {
      text.copy += whole.substr(copied, end - 1 - copied);
      copied = end + 1;
    }
    text.line_starts.push_back(text.copy.size() + end + 1 - copied);
  }
  text.spliced = copied == 0 ? whole : std::string_view(text.copy += whole.substr(copied));
  return files_.size() - 1;
}

uint32_t Places::add_expansion(std::string_view macro, Place use) {
  expansions_.push_back({macro, use});
  return expansions_.size() - 1;
}

Place Places::outside_macros(Place place) const {
  while (place.expansion != 0) place = expansions_[place.expansion].use;
  return place;
}

uint32_t Places::line_index(Place place) const {
  const std::vector<uint32_t>& starts = files_[place.file].text->line_starts;
  return std::ranges::upper_bound(starts, place.offset) - starts.begin() - 1;
}

void Places::renumber(Place place, uint32_t number, std::string name) {
  if (name.empty()) name = line_of(place).file;
  files_[place.file].renumberings.push_back({line_index(place) + 1, number, std::move(name)});
}

const Places::Renumbering* Places::renumbering_at(Place place) const {
  const std::deque<Renumbering>& all = files_[place.file].renumberings;
  const auto next = std::ranges::upper_bound(all, line_index(place), {}, &Renumbering::line_index);
  return next == all.begin() ? nullptr : &*std::prev(next);
}

Places::Line Places::line_of(Place place) const {
  const Text& text = *files_[place.file].text;
  const uint32_t index = line_index(place);
  const uint32_t column = place.offset - text.line_starts[index] + 1;
  const Renumbering* from = renumbering_at(place);
  if (from == nullptr) return {text.source->name, text.first_line + index, column};
  return {from->name, from->number + index - from->line_index, column};
}

uint32_t Places::line_in_shader(Place place) const {
  return renumbering_at(place) != nullptr ? line_of(place).number : line_index(place) + 1;
}

Location Places::location_of(Place place) const {
  if (place.file == 0) return {files_.size() > 1 ? source(1) : nullptr};
  const Line line = line_of(place);
  if (renumbering_at(place) == nullptr) return {source(place.file), line.number, line.column};

  // A stand-in for the file that #line names, with the real line at the stated number.
  Source stated = {std::string(line.file)};
  if (line.number > 0 && line.number <= last_quoted_line) {
    const Text& text = *files_[place.file].text;
    stated.text.assign(line.number - 1, '\n');
    stated.text += spirv::lines_of(text.source->text, text.first_line + line_index(place), 1);
  }
  return {std::make_shared<const Source>(std::move(stated)), line.number, line.column};
}

}  // namespace lanewise::glsl
