// args: --out samples=-:48 --size 16
// Each invocation writes three 16-bit samples, so neighbours share a word but must not share a sample.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Samples { uint16_t samples[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint first = 2 * i;  // faulty
    uint first = 3 * i;  // fixed
    for (uint k = 0; k < 3; ++k) {
        samples[first + k] = uint16_t(i);  // finding: samples[
    }
}
