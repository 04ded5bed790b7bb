// args: --out y=-:32 --size 32
// The first lanes have nothing to their left. The twin shuffles all the same, and selects the result away.
#version 450
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint sum = i;
    for (uint reach = 1; reach < gl_SubgroupSize; reach *= 2) {
        uint left = subgroupShuffleUp(sum, reach);  // finding
        sum += left;  // faulty
        sum += mix(0u, left, gl_SubgroupInvocationID >= reach);  // fixed
    }
    y[i] = sum;
}
