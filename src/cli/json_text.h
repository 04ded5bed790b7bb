// JSON as the commands print it. Bytes of a name that are not UTF-8 become U+FFFD.
#pragma once

#include <nlohmann/json.hpp>

namespace lanewise::cli {

using Json = nlohmann::ordered_json;

// Ends with a newline. With no indent it is one line.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

// JSON has no infinity and no NaN, so those stay text.
inline Json scalar_json(const std::string& text) { return Json::accept(text) ? Json::parse(text) : Json(text); }

inline std::string valid_utf8(const std::string& bytes) { return Json::parse(json_text(bytes)).get<std::string>(); }

}  // namespace lanewise::cli
