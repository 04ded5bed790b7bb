// Files, lines and columns as the client counts them.
#pragma once

#include "debug/breakpoints.h"
#include "debug/dap/transport.h"

namespace lanewise::debug {

class Sources {
 public:
  // The arguments of `initialize`.
  void adopt(const Json& conventions);

  // With `source`, `line` and `column`.
  Json place_json(const Location& location);
  int64_t client_line(uint32_t line) const { return int64_t{line} - 1 + first_line_; }
  uint32_t own_line(const Json& line) const;
  uint32_t own_column(const Json& column) const;

  // By its reference, or else its path. Empty if it has neither.
  std::string name_of(const Json& source) const;
  std::shared_ptr<const Source> by_reference(int64_t reference) const;

 private:
  Json source_json(const std::shared_ptr<const Source>& source);

  int first_line_ = 1;
  int first_column_ = 1;
  bool has_uris_ = false;
  std::vector<std::shared_ptr<const Source>> without_file_;
};

}  // namespace lanewise::debug
