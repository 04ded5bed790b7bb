// Runs a pass on the text of a test, and validates both sides.
#pragma once

#include <gtest/gtest.h>

#include <lanewise/passes.h>

#include "support/modules.h"

namespace lanewise::test {

// Also checks that the pass reports a change exactly when it makes one.
inline spirv::Module after_pass(const spirv::Pass& pass, spirv::Module module) {
  must(spirv::validate(module));
  const Words before = spirv::write_binary(module);
  const spirv::Changed changed = must(pass(module));
  must(spirv::validate(module));
  EXPECT_EQ(changed == spirv::Changed::yes, spirv::write_binary(module) != before);
  return module;
}

inline bool unchanged_by(const spirv::Pass& pass, const spirv::Module& module) {
  return spirv::write_binary(after_pass(pass, module.clone())) == spirv::write_binary(module);
}

}  // namespace lanewise::test
