// args: --nan --out y=-:8 --size 8
// One particle sits on the attractor.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { vec2 y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 towards = vec2(3, 0) - vec2(i, 0);
    vec2 pull = vec2(0);
    pull = normalize(towards);  // faulty, finding
    if (towards != vec2(0)) pull = normalize(towards);  // fixed
    y[i] = pull * 0.5;
}
