// args: --out y=-:32 --size 32
// A mask of 32 bits cannot be made by shifting a one.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint bits = i + 1;
    uint mask = (1u << bits) - 1u;  // faulty, finding
    uint mask = 0xFFFFFFFFu >> (32 - bits);  // fixed
    y[i] = 0xDEADBEEFu & mask;
}
