// AmberScript text to a Script.
#pragma once

#include "amber/script.h"

namespace lanewise::amber {

// The text's lines must end in '\n' alone, as read_source() leaves them. What is valid AmberScript but not
// supported, such as ray tracing, fails with Failure::unsupported.
Result<Script> parse(std::shared_ptr<const Source> source);

// The numbers of a FILE TEXT, which are written as between DATA and END.
Result<std::vector<Number>> parse_numbers(const std::shared_ptr<const Source>& source);

// The bytes of a SPIRV-HEX shader: hexadecimal numbers up to ff, with or without 0x.
Result<std::vector<std::byte>> parse_hex_bytes(std::shared_ptr<const Source> source, const TextBlock& block);

}  // namespace lanewise::amber
