// args: --out y=-:8 --size 8
// Only the first of a pair is set.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 pair;
    pair.x = float(i);
    if (all(lessThan(pair, vec2(0.0)))) return;
    y[i] = packHalf2x16(pair) >> 16;  // faulty, finding: pair
    y[i] = packHalf2x16(pair) & 0xFFFFu;  // fixed
}
