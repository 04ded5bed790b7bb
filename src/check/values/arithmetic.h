// How poison passes through an operation that computes, and where one makes it.
#pragma once

#include "check/values/shadow_rows.h"

namespace lanewise::check {

// What an instruction needs beyond its role.
enum class Rule : uint8_t {
  plain,
  selects,
  absorbs_zero,  // x & 0 is known, whatever x is
  absorbs_ones,
  divides,
  divides_signed,
  shifts,
  extracts_bits,
  inserts_bits,
  converts,
  extracts_component,
  inserts_component,
};

Rule rule_of(const reference::Operation& operation);

// For the roles from `computes` to `combines_lanes`, but for `moves`.
void compute_poison(const Event& event, Rule rule, ShadowRows& rows, Origins& origins);

}  // namespace lanewise::check
