// args: --out offsets=-:8 --out y=-:8 --size 8
// A table of eight offsets bounds only seven rows.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference, std430) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments { Words offsets; };
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint end = 100;
    end = offsets.at[i + 1];  // faulty, finding
    if (i < 7) end = offsets.at[i + 1];  // fixed
    y[i] = end - offsets.at[i];
}
