// args: --out y=-:8 --size 8
// A negative float has no unsigned value, but has a signed one.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float position = float(i) * 1.5 - 4.0;
    uint cell = uint(floor(position));  // faulty, finding
    uint cell = uint(int(floor(position)));  // fixed
    y[i] = cell & 15u;
}
