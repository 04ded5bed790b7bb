#include "job/shader/sampling.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "job/shader/image_form.h"
#include "runtime/sampler_words.h"

namespace lanewise::job {
namespace {

template <typename Enum>
std::optional<Enum> meaning_of(std::string_view word, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, word);
  return found != words.end() ? std::optional(static_cast<Enum>(found - words.begin())) : std::nullopt;
}

// An address mode holds for the axes from `next_axis` on.
Result<> apply_sampler_word(std::string_view word, Sampler& sampler, size_t& next_axis) {
  if (const auto filter = meaning_of<Filter>(word, filter_words)) {
    sampler.magnify = sampler.minify = sampler.mipmap = *filter;
  } else if (const auto mode = meaning_of<AddressMode>(word, address_words)) {
    if (next_axis == sampler.address.size()) return error({}, "a sampler takes at most three address modes");
    std::ranges::fill(std::span(sampler.address).subspan(next_axis++), *mode);
  } else if (const auto border = meaning_of<BorderColor>(word, border_words)) {
    sampler.border = *border;
  } else if (const auto compare = meaning_of<CompareOp>(word, compare_words)) {
    sampler.compare = *compare;
  } else if (word == "unnormalized") {
    sampler.normalized_coordinates = false;
    sampler.max_lod = 0;
  } else {
    return error({}, "'{}' is not something that a sampler can be", word)
        .note({}, "it takes a filter ({}), address modes ({}), a border ({}), a comparison ({}) and unnormalized",
              fmt::join(filter_words, ", "), fmt::join(address_words, ", "), fmt::join(border_words, ", "),
              fmt::join(compare_words, ", "));
  }
  return {};
}

}  // namespace

Sampling default_sampling(const Interface& interface, const Slot& slot) {
  const auto can_be_filtered = [&](const Slot& each) {
    return each.is_sampled_image() &&
           ImageForm(interface.module(), each.layout.type()).scalar().kind == spirv::ScalarKind::floating_point;
  };
  const bool is_linear =
      slot.is_image() ? can_be_filtered(slot) : std::ranges::any_of(interface.slots(), can_be_filtered);
  const Filter filter = is_linear ? Filter::linear : Filter::nearest;

  Sampling sampling = {.sampler = {.magnify = filter, .minify = filter, .mipmap = filter}};
  sampling.sampler.address.fill(AddressMode::clamp_to_edge);
  sampling.sampler.compare = CompareOp::less_or_equal;
  return sampling;
}

Result<> change_sampling(Sampling& sampling, const Slot& slot, const Setting& setting) {
  size_t next_axis = 0;
  for (const std::string& word : setting.values) {
    if (word == "mipmaps") {
      if (!slot.is_sampled_image()) return error({}, "'{}' is no sampled image, so it has no mipmaps", setting.name);
      sampling.wants_mipmaps = true;
    } else {
      if (!slot.has_sampler()) return error({}, "'{}' is an image; give it with --in", setting.name);
      LW_TRY(apply_sampler_word(word, sampling.sampler, next_axis));
    }
  }
  return {};
}

}  // namespace lanewise::job
