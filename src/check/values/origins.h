// Why a value cannot be trusted, and the findings that its uses make.
#pragma once

#include "check/reporter.h"

namespace lanewise::check {

// An index into Origins. A variable that is not yet written holds `unwritten`, and a load from it makes a real one.
using OriginId = uint32_t;
constexpr OriginId unwritten = 0;

struct Origin {
  enum class Cause : uint8_t {
    uninitialized,
    division_by_zero,
    division_overflow,
    shift,
    bit_field,
    conversion,
    inactive_lane
  };
  static constexpr uint32_t nowhere = UINT32_MAX;

  bool operator==(const Origin&) const = default;

  Cause cause = Cause::uninitialized;
  uint32_t operation = 0;
  uint32_t region = 0;  // these three for what was read unwritten, in the region's units
  uint32_t offset = 0;
  uint32_t size = 0;
  std::optional<Cell> operand = {};  // the one that was at fault
  uint32_t stored_by = nowhere;      // in a stage, the last store of the author's that it went through
  Cell good_bits = 0;                // those that have been given a value since
};

// What an untrustworthy value is used for.
enum class Use : uint8_t { branch, address, store, output };

class Origins {
 public:
  explicit Origins(Reporter& reporter) : reporter_(reporter), all_(1) {}

  OriginId intern(Origin origin);
  OriginId with_good_bits(OriginId id, Cell bits);
  bool has_good_bits() const { return partly_good_ != 0; }
  const Origin& operator[](OriginId id) const { return all_[id]; }

  void report_use(const Event& event, uint32_t lane, OriginId id, Use use);

 private:
  struct Hash {
    size_t operator()(const Origin& origin) const;
  };

  Site site_of_use(const Event& event, uint32_t lane, const Origin& origin, Use use) const;
  Finding describe_unwritten(const Event& event, const Origin& origin, Site use) const;
  Finding describe_undefined(const Event& event, const Origin& origin, Site use) const;

  Reporter& reporter_;
  std::vector<Origin> all_;
  std::unordered_map<Origin, OriginId, Hash> ids_;
  std::unordered_map<uint32_t, uint32_t> operands_kept_;  // by operation
  OriginId last_ = unwritten;
  uint32_t partly_good_ = 0;
};

}  // namespace lanewise::check
