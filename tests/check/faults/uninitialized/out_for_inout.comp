// args: --out y=-:8 --size 8
// An out parameter does not bring the caller's value in.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void advance(out uint state) {  // faulty
void advance(inout uint state) {  // fixed
    state = state * 1664525u + 1013904223u;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint seed = i;
    advance(seed);
    y[i] = seed;  // finding
}
