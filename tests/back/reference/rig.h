// A test's GLSL on the reference machine, with one buffer: `uint data[]`.
#pragma once

#include "back/reference/machine.h"
#include "back/reference/reference_device.h"
#include "support/modules.h"

namespace lanewise::test {

// The text's first line is line 1.
inline Result<reference::Program> prepare_glsl(const std::string& text, uint32_t subgroup_size = 4) {
  const std::string heading = R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(binding = 0) coherent buffer Data { uint data[]; };
    #define ACTIVE subgroupBallot(true).x
    #define T gl_LocalInvocationIndex
    #line 1
  )";
  return reference::prepare(compile_glsl(heading + text, {.env = {2, 5}}), {.subgroup_size = subgroup_size});
}

struct Rig {
  Rig(const std::string& text, size_t words, uint32_t groups = 1)
      : program(must(prepare_glsl(text))),
        data(words),
        machine(program, bindings_for(data), {.groups = {groups, 1, 1}, .control = &control}) {}

  static Bindings bindings_for(Words& words) {
    Bindings bindings;
    bindings.bind(0, 0, {.buffer = std::as_writable_bytes(std::span(words))});
    return bindings;
  }

  const Words& results() {
    must(machine.run_all());
    return data;
  }

  reference::Program program;
  Words data;
  DispatchControl control;
  reference::Machine machine;
};

}  // namespace lanewise::test
