// Findings for other programs: as our own JSON, and as SARIF 2.1.0.
#pragma once

#include "check/finding.h"
#include "cli/json_text.h"

namespace lanewise::cli {

Json finding_json(const check::Finding& finding);

Json sarif_result(const check::Finding& finding);
// A whole log of those.
Json sarif_log(Json results, bool ran_to_end);

}  // namespace lanewise::cli
