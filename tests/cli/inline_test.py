"""Shaders give the same results once their calls are inlined and their variables promoted."""

from modelled import DEVICES
from program import ProgramTest

# Invocations 0 to 5 each return alone, 6 and 7 together, and all eight meet again after the call.
RETURNS = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint v[]; };
uint next(uint i) { if (i == 0) return 1; else return i + 1; }
uint find(uint x) {
  uvec2 at = uvec2(0);
  for (; at.x < 2; at.x = next(at.x)) {
    for (at.y = 0; at.y < 3; ++at.y) {
      switch (x - 3 * at.x - at.y) { case 0: return 10 * at.x + at.y + subgroupAdd(1u); }
    }
  }
  return subgroupAdd(100u) + at.x;
}
void main() { v[gl_LocalInvocationIndex] = find(gl_LocalInvocationIndex) + subgroupAdd(1000u); }
"""


class InlineTest(ProgramTest):
    def test_returns_from_nested_loops_keep_their_values_and_their_subgroups(self) -> None:
        self.write("s.comp", RETURNS)
        for passes in ("inline", "inline,promote-variables,compact-ids", "promote-variables,inline"):
            self.output_of(f"opt s.comp --pass {passes} -o a.spv")
            for device in DEVICES:
                printed = self.output_of(f"run a.spv --out v=-:8 --groups 1 --device {device}")
                self.assertEqual(printed.split(), "8001 8002 8003 8011 8012 8013 8202 8202".split())
