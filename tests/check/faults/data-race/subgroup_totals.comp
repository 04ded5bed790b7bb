// args: --out y=-:128 --size 128
// A scan in two levels passes totals between subgroups, which a subgroup's barrier does not order.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint totals[4];
void main() {
    uint i = gl_LocalInvocationID.x;
    uint sum = subgroupInclusiveAdd(i % 3);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) totals[gl_SubgroupID] = sum;  // other
    subgroupBarrier();  // faulty
    barrier();  // fixed
    for (uint earlier = 0; earlier < gl_SubgroupID; ++earlier) {
        sum += totals[earlier];  // finding: totals[
    }
    y[i] = sum;
}
