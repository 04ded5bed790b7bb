// What lanewise reflect says of a RenderScript.
#pragma once

#include "cli/json_text.h"
#include "spirv/script_abi.h"

namespace lanewise::cli {

Json script_json(const script::Description& script);
std::string script_text(const script::Description& script);

}  // namespace lanewise::cli
