// The one ledger of this process.
#pragma once

#include "exec/ledger.h"

namespace lanewise::driver {

// The first call opens it. What `lanewise exec` will not report is summed up when the process exits, and findings
// then turn a status of 0 into 1.
exec::Ledger& process_ledger(const exec::Settings& settings);

}  // namespace lanewise::driver
