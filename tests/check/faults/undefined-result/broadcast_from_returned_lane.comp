// args: --out y=-:32 --size 32
// Lane 0 has left, so it is no longer the first.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i % 3 == 0) return;
    uint leader = subgroupBroadcast(i, 0);  // faulty, finding
    uint leader = subgroupBroadcastFirst(i);  // fixed
    y[i] = leader;
}
