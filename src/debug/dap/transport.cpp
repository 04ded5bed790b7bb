#include "debug/dap/transport.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include <poll.h>
#include <unistd.h>

#include "base/error.h"

namespace lanewise::debug {
namespace {

constexpr size_t longest_header = 4096;
constexpr size_t longest_message = size_t{64} << 20;
constexpr int deepest_message = 64;
constexpr int64_t largest_number = int64_t{1} << 53;  // the protocol's

// Drops what is nested too deep. Any number that is left can be taken as an int64_t.
bool keep_in_bounds(int depth, Json::parse_event_t, Json& value) {
  if (value.is_number() && std::abs(value.get<double>()) > largest_number)
    value = value.get<double>() < 0 ? -largest_number : largest_number;
  return depth < deepest_message;
}

Result<size_t> content_length(std::string header) {
  constexpr std::string_view name = "content-length:";
  std::ranges::transform(header, header.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const size_t at = header.find(name);
  const size_t digits = at != std::string::npos
                            ? std::min(header.find_first_not_of(' ', at + name.size()), header.size())
                            : header.size();
  size_t length = 0;
  if (std::from_chars(header.data() + digits, header.data() + header.size(), length).ec != std::errc())
    return error({}, "a message's header has no Content-Length");
  if (length > longest_message)
    return error({}, "a message has {} bytes, and the limit is {}", length, longest_message);
  return length;
}

Json response_to(const Json& request, bool is_success) {
  const auto field = [&](const char* name, Json otherwise) {
    return request.is_object() && request.contains(name) &&
                   (otherwise.is_string() ? request[name].is_string() : request[name].is_number_integer())
               ? request[name]
               : otherwise;
  };
  return {{"type", "response"},
          {"request_seq", field("seq", 0)},
          {"success", is_success},
          {"command", field("command", "")}};
}

}  // namespace

bool Transport::has_input() const {
  pollfd watched = {input_, POLLIN, 0};
  return pending_.find_first_not_of(" \r\n") != std::string::npos || poll(&watched, 1, 0) > 0;
}

bool Transport::read_more() {
  std::array<char, 1 << 16> bytes;
  ssize_t count = 0;
  while ((count = read(input_, bytes.data(), bytes.size())) < 0 && errno == EINTR) {
  }
  pending_.append(bytes.data(), std::max<ssize_t>(count, 0));
  return count > 0;
}

Result<std::optional<Json>> Transport::receive() {
  constexpr std::string_view blank_line = "\r\n\r\n";
  size_t end = 0;
  while ((end = pending_.find(blank_line)) == std::string::npos) {
    if (pending_.size() > longest_header) return error({}, "a message's header does not end");
    if (read_more()) continue;
    if (pending_.find_first_not_of(" \r\n") != std::string::npos)
      return error({}, "the input ends inside a message's header");
    return std::nullopt;
  }
  const size_t length = LW_TRY(content_length(pending_.substr(0, end)));
  end += blank_line.size();
  while (pending_.size() < end + length) {
    if (!read_more()) return error({}, "the input ends inside a message");
  }
  Json message =
      Json::parse(std::string_view(pending_).substr(end, length), keep_in_bounds, /*allow_exceptions=*/false);
  pending_.erase(0, end + length);
  return std::optional(std::move(message));
}

void Transport::send(Json message) {
  message["seq"] = ++sequence_;
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string all = fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  for (std::string_view rest = all; !rest.empty();) {
    const ssize_t count = write(output_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void Transport::respond(const Json& request, Json body) {
  Json response = response_to(request, true);
  if (!body.is_null()) response["body"] = std::move(body);
  send(std::move(response));
}

void Transport::refuse(const Json& request, const std::string& reason, bool is_shown) {
  Json response = response_to(request, false);
  response["message"] = reason;
  // Braces in the format itself would be taken for a variable.
  response["body"] = {
      {"error", {{"id", 1}, {"format", "{_reason}"}, {"variables", {{"_reason", reason}}}, {"showUser", is_shown}}}};
  send(std::move(response));
}

void Transport::send_event(std::string_view name, Json body) {
  send({{"type", "event"}, {"event", name}, {"body", std::move(body)}});
}

}  // namespace lanewise::debug
