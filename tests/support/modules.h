// Modules from the text of a test, and back.
#pragma once

#include "front/glsl/compile.h"
#include "support/results.h"

namespace lanewise::test {

using Words = std::vector<uint32_t>;

Result<spirv::Module> read_words(const Words& words);
// As the file "a.spvasm".
Result<spirv::Module> read_assembly(std::string_view text);

// A valid compute shader around some declarations, and a body that ends before OpReturn. It brings %void, %bool,
// %int, %uint, %float and the capabilities for every width of number.
spirv::Module compute_module(std::string_view declarations, std::string_view body = "");

// As the file "a.comp". The shader must compile and be valid.
spirv::Module compile_glsl(std::string_view text, const glsl::Options& options = {});

// The module's assembly with no heading or indentation.
std::string listing(const spirv::Module& module, spirv::IdStyle style = spirv::IdStyle::friendly);
// The same form, of lines written in a test.
std::string unindented(std::string_view text);

// The id that an OpName gives this name.
spirv::Id id_named(const spirv::Module& module, std::string_view name);

}  // namespace lanewise::test
