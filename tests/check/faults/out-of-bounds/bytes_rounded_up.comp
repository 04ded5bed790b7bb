// args: --out text=-:10 --size 3
// Each invocation fills four bytes, and the buffer ends within the last four.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 3) in;
layout(binding = 0) buffer Text { uint8_t text[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    for (uint at = 4 * i; at < 4 * i + 4; ++at) {
        if (at >= 10) break;  // fixed
        text[at] = uint8_t(65 + at);  // finding: text[
    }
}
