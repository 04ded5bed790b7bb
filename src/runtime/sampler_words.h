// What jobs and the command line call a sampler's settings, each list in the order of its enumeration.
#pragma once

#include <string_view>

namespace lanewise {

inline constexpr std::string_view filter_words[] = {"nearest", "linear"};
inline constexpr std::string_view address_words[] = {"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border",
                                                     "mirror_clamp_to_edge"};
inline constexpr std::string_view border_words[] = {"transparent_black", "opaque_black", "opaque_white"};
inline constexpr std::string_view compare_words[] = {
    "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"};

}  // namespace lanewise
