// args: --out y=-:32 --size 32
// Only the first lane has the value, and a shuffle carries just the chosen lane's.
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint base;
    if (gl_SubgroupInvocationID == 0) base = 100;
    uint common_base = subgroupShuffle(base, gl_SubgroupSize - 1);  // faulty
    uint common_base = subgroupShuffle(base, 0);  // fixed
    y[i] = common_base + i;  // finding
}
