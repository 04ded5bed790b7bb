// args: --out y=-:8 --size 8
// The function declares a local where it meant to set the global.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
uint seed;
void start(uint i) {
    uint seed = i * 747796405u;  // faulty
    seed = i * 747796405u;  // fixed
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    start(i);
    y[i] = seed ^ (seed >> 16);  // finding: seed
}
