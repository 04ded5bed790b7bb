// A word may be filled a field at a time, and a field that is filled may be used while the others are not.
#pragma once

#include "check/values/shadow_rows.h"

namespace lanewise::check {

// Once poison has passed to an operation's result by whole scalars, this works out which of its bits are good anyway.
void find_good_bits(const Event& event, ShadowRows& rows, Origins& origins);

}  // namespace lanewise::check
