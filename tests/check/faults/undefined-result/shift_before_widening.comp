// args: --out y=-:8 --size 8
// The one is shifted as 32 bits, and only then widened.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint64_t y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint64_t bit = uint64_t(1u << (9 * i));  // faulty, finding
    uint64_t bit = uint64_t(1u) << (9 * i);  // fixed
    y[i] = bit;
}
