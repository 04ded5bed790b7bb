// args: --out y=-:2 --set count=50 --groups 2
// The last workgroup fills only part of its tile. What the first one left there does not count.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(push_constant) uniform Arguments { uint count; };
shared uint partial[32];
void main() {
    uint i = gl_LocalInvocationID.x;
    if (gl_GlobalInvocationID.x < count) partial[i] = i;
    else partial[i] = 0;  // fixed
    barrier();
    for (uint stride = 16; stride > 0; stride /= 2) {
        if (i < stride) partial[i] += partial[i + stride];
        barrier();
    }
    if (i == 0) y[gl_WorkGroupID.x] = partial[0];  // finding
}
