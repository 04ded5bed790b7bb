// args: --out words=-:4 --out bytes=-:16 --size 16
// Four invocations rewrite one word to set a byte each. Stores of single bytes do not meet.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    bytes[i] = uint8_t(i + 1);
    words[i / 4] |= (i + 1) << (i % 4 * 8);  // faulty, finding: words[
    atomicOr(words[i / 4], (i + 1) << (i % 4 * 8));  // fixed
}
