#include "job/script/invocation.h"

#include <algorithm>

#include "base/error.h"
#include "job/shader/request.h"

namespace lanewise::job {

Result<Invocation> parse_invocation(std::string_view text) {
  std::string bare(text);
  std::erase_if(bare, [](char letter) { return letter == '{' || letter == '}'; });
  bare.erase(bare.find_last_not_of(" \t\r\n;") + 1);
  if (bare.find('(') == std::string::npos) bare += "()";
  const bool is_closed = bare.ends_with(')') && std::ranges::count(text, '{') == std::ranges::count(text, '}');
  bare[bare.find('(')] = '=';
  bare.back() = ' ';
  Result<Setting> parts = parse_setting(bare + "," + "end");
  if (!is_closed || !parts) return error({}, "--invoke takes a call such as 'f(3, 0.5)', not '{}'", text);
  Invocation call = {parts->name, {parts->values.begin(), parts->values.end() - 1}};
  if (call.values.size() == 1 && call.values[0].empty()) call.values.clear();
  return call;
}

}  // namespace lanewise::job
