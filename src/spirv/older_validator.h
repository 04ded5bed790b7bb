// Lets a SPIRV-Tools that predates the extensions of newer.h judge a module that uses them.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

struct ValidatorInput {
  std::vector<uint32_t> words;
  std::vector<const Instruction*> instructions;  // the module's own, for each one in `words`
};

// The module's words, in which what is newer gives way to older instructions with the same rules of form, and is
// checked here if there are none. Every validator gets them, so that all agree. They are not fit to run.
Result<ValidatorInput> input_for_validator(const Module& module);

// Refuses, as unsupported, the first capability that the validator has never heard of.
Result<> check_validator_knows_capabilities(const Module& module);

}  // namespace lanewise::spirv
