// args: --out y=-:8 --size 8
// A rotation by zero shifts the other way by 32.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
uint rotate(uint value, uint by) {
    return (value << by) | (value >> (32 - by));  // faulty, finding
    return (value << by) | (value >> ((32 - by) & 31));  // fixed
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint turned = rotate(0x80000001u, i);
    y[i] = turned;
}
