// The messages of the Debug Adapter Protocol, on two file descriptors: each is a Content-Length header and JSON.
#pragma once

#include <nlohmann/json.hpp>

#include <lanewise/result.h>

namespace lanewise::debug {

using Json = nlohmann::json;

class Transport {
 public:
  Transport(int input, int output) : input_(input), output_(output) {}

  // Whether receive() has something to give, or to say.
  bool has_input() const;
  // It waits. Nothing at the end of the input; an error for what is no message, after which there is no going on.
  Result<std::optional<Json>> receive();

  void respond(const Json& request, Json body);
  void refuse(const Json& request, const std::string& reason, bool is_shown = false);
  void send_event(std::string_view name, Json body = Json::object());

 private:
  bool read_more();
  void send(Json message);

  int input_;
  int output_;
  std::string pending_;
  int64_t sequence_ = 0;
};

}  // namespace lanewise::debug
