// args: --out target=-:32 --size 32
// The scatter through a device address is no permutation, since 6 and 32 have a common factor.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 16) in;
layout(buffer_reference, std430) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments { Words target; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint place = i * 6 % 32;  // faulty
    uint place = i * 7 % 32;  // fixed
    target.at[place] = i;  // finding
}
