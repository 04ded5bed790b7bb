// args: --out total=- --groups 1
// The last rounds stay within one subgroup, and count on its lanes moving together.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Result { uint total; };
shared uint partial[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    partial[i] = i;
    barrier();
    if (gl_SubgroupID == 0) {
        for (uint stride = 32; stride > 0; stride /= 2) {
            if (i < stride) {
                partial[i] += partial[i + stride];  // finding: partial[
            }
            subgroupBarrier();  // fixed
        }
    }
    if (i == 0) total = partial[0];
}
