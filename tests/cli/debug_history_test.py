"""Going backwards sees exactly what going forwards saw, and changes no result."""

import random
import re

from debugging import DebuggerTest

# The loop is long enough for dozens of checkpoints, so that the earlier ones are thinned.
SHADER = """layout(binding = 0) buffer B { uint v[]; };
shared uint tile[4];
uint stir(uint x) {
    if (x % 3u == 0u)
        return x * 747796405u + SEED;
    return x ^ (x >> 7);
}
void main() {
    uint id = gl_LocalInvocationID.x;
    uint h = id + SEED;
    for (uint k = 0u; k < 300u; ++k) {
        h = stir(h + k);
        tile[id] = h;
        barrier();
        v[gl_WorkGroupID.x * 16u + (h & 3u) * 4u + id] += tile[(id + 1u) % 4u];
        barrier();
    }
}"""
STATE = "display uvec4(gl_GlobalInvocationID.x, tile[0] ^ tile[3], v[1] + v[6] + v[11] + v[12], v[17] + v[22])"


class HistoryTest(DebuggerTest):
    def arguments(self, seed: int) -> str:
        self.shader(SHADER)
        return f"s.comp --groups 2 --out v=-:32 -D SEED={seed}u --subgroup-size {1 << seed % 3}"

    def assert_retraces(self, arguments: str, setup: list[str], forwards: str, backwards: str, count: int) -> None:
        commands = [STATE, "display h", "display x", "next", "display h", *setup]
        replies = self.replies(arguments, [*commands, *[forwards] * (count + 1), *[backwards] * count])
        # Whether a step names its function depends on where it came from.
        replies = [re.sub(r"(?m)^\w+ \(.*\) at .*\n", "", reply) for reply in replies]
        there, back = replies[-2 * count - 1:-count - 1], replies[-count:]
        self.assertGreater(len(set(there)), count // 10)
        for index, (first, second) in enumerate(zip(there, reversed(back))):
            self.assertEqual(first, second, f"at stop {index}")

    def test_steps_back_through_the_same_stops(self) -> None:
        for seed, motion, count in ((0, "step", 2000), (1, "next", 1500), (2, "stepi", 3000)):
            with self.subTest(motion):
                invocation = random.Random(seed).randrange(8)
                arguments = f"{self.arguments(seed)} --invocation {invocation} --dispatch-order"
                self.assert_retraces(arguments, [], motion, f"reverse-{motion}", count)

    def test_continues_back_through_the_same_breakpoints(self) -> None:
        for seed in range(3):
            with self.subTest(seed):
                setup = [f"break 7 if x % 5u == {seed}u && gl_LocalInvocationIndex == 1u",
                         "break 17 if k % 16u == 0u && id == 3u"]
                self.assert_retraces(self.arguments(seed), setup, "continue", "reverse-continue", 50)

    def test_wandering_changes_no_output(self) -> None:
        for seed in range(6):
            chance = random.Random(seed)
            commands = ["break 17 if k == 299u", "break 14 if k % 70u == 0u", f"watch v[{chance.randrange(32)}]"]
            for _ in range(60):
                motion = chance.choice(["step", "next", "stepi"])
                commands.append(chance.choice([
                    f"{motion} {chance.randrange(300)}", f"reverse-{motion} {chance.randrange(100)}", "continue",
                    "reverse-continue", "finish", "reverse-finish", f"invocation {chance.randrange(8)}",
                    f"thread {chance.randrange(4) + 1}", "catch finding", "print stir(v[0])",
                ]))
            with self.subTest(seed):
                arguments = self.arguments(seed)
                last = self.replies(arguments, [*commands, "delete", "continue"])[-1]
                self.assertEqual(last, self.output_of(f"run --device reference {arguments}") + "The program has ended.")
