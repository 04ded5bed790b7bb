// Checking each kind of EXPECT.
//
// One that is missed fails with Failure::wrong_result, and one that makes no sense for its buffer with
// Failure::bad_input.
#pragma once

#include "job/amber/buffers.h"

namespace lanewise::job {

Result<> check(const amber::ExpectValues& expect, const JobBuffer& buffer, const Location& place);
Result<> check(const amber::ExpectColor& expect, const JobBuffer& buffer, const Location& place);
Result<> check(const amber::ExpectBuffer& expect, const JobBuffer& buffer, const JobBuffer& reference,
               const Location& place);

}  // namespace lanewise::job
