// What a user asks of one shader, and the text that the command line says it in.
#pragma once

#include <filesystem>

#include <lanewise/result.h>

#include "job/data/array.h"
#include "job/data/file_kind.h"

namespace lanewise::job {

// NAME=FILE[:SHAPE]
struct Transfer {
  std::string name;
  std::filesystem::path file;
  FileKind kind = FileKind::raw;
  Shape shape;  // in the order written; empty if it was left out

  bool is_printed() const { return kind == FileKind::printed; }
  Location place() const;
};

// NAME=VALUE,VALUE…
struct Setting {
  std::string name;
  std::vector<std::string> values;
};

struct ShaderRequest {
  std::string entry;
  std::vector<Transfer> inputs;
  std::vector<Transfer> outputs;
  std::vector<Setting> settings;
  // X first. At most one of the two has any.
  std::vector<uint32_t> size;
  std::vector<uint32_t> groups;
};

std::vector<std::string> names_in(const ShaderRequest& request);

Result<Transfer> parse_input(std::string_view text);
Result<Transfer> parse_output(std::string_view text);
Result<Setting> parse_setting(std::string_view text);
// "X", "X,Y" or "X,Y,Z". `flag` is for the error.
Result<std::vector<uint32_t>> parse_counts(std::string_view flag, std::string_view text);

}  // namespace lanewise::job
