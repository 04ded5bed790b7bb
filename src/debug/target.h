// What is debugged.
#pragma once

#include "back/reference/tool.h"
#include "check/suppressions.h"
#include "debug/values/calculator.h"

namespace lanewise::debug {

// The invocation that a user wants to follow.
struct Choice {
  bool operator==(const Choice&) const = default;

  symbols::Coordinates id = {};
  // Without one, it is an invocation of a compute dispatch and a pixel of a draw.
  std::optional<spv::ExecutionModel> stage = {};
};

struct Target {
  struct Shader {
    spirv::Module module;
    std::optional<glsl::Options> glsl = {};  // that the module's origin was compiled with
    bool has_made_up_origin = false;         // so only what that includes is the user's
  };

  std::vector<Shader> shaders;
  // Runs all of it on the reference device under the tool, and the same way each time.
  std::function<Result<>(reference::Tool&)> run;
  // Hands over what the last run made, such as its output files.
  std::function<Result<>()> finish;

  std::optional<Choice> choice = {};
  bool keeps_dispatch_order = false;
  bool stops_at_findings = false;
  bool stops_at_non_finite = false;
  check::Suppressions suppressions = {};
};

// Runs it up to its first dispatch, to find what is wrong with its arguments.
Result<> check_runnable(const Target& target);

}  // namespace lanewise::debug
