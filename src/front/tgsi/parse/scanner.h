// TGSI text as words and signs. Case does not matter, and a newline is only white space.
#pragma once

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "front/tgsi/program.h"

namespace lanewise::tgsi {

class Scanner {
 public:
  Scanner(std::shared_ptr<const Source> source, spirv::LineRange lines);

  // In capitals: a run of letters, digits and underscores, or else one character. Empty at the end.
  const std::string& peek() const { return token_; }
  Place place() const { return place_; }
  bool is_at_number() const;

  std::string take();
  bool accept(std::string_view token);
  Result<> require(std::string_view token);
  Result<uint32_t> take_number(std::string_view what, uint32_t most);
  // The bits of one value of an immediate.
  Result<uint64_t> take_literal(Scalar scalar);

  NewError expected(std::string_view what) const;
  Location locate(Place place) const { return {source_, place.line, place.column}; }

 private:
  void scan();

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  size_t start_ = 0;  // of the token
  size_t position_ = 0;
  size_t line_start_ = 0;
  uint32_t line_ = 1;
  std::string token_;
  Place place_;
};

// For a message: in quotes, cut short, and with nothing that a terminal would act on.
std::string quoted_token(std::string_view token);

}  // namespace lanewise::tgsi
