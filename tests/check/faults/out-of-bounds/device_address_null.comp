// args: --set bias=null --set has_bias=0 --out y=-:4 --size 4
// An optional buffer is read though it was not given.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 4) in;
layout(buffer_reference, std430) buffer Floats { float at[]; };
layout(push_constant) uniform Arguments { Floats bias; uint has_bias; };
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    Floats source = bias;
    float sum = float(i);
    sum += float(has_bias) * source.at[i];  // faulty, finding
    if (has_bias != 0) sum += source.at[i];  // fixed
    y[i] = sum;
}
