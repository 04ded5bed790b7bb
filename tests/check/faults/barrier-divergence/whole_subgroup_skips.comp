// args: --out y=-:128 --groups 2
// The condition is the same in each subgroup, but not in the workgroup. Workgroups may differ.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (gl_SubgroupID == 0) {  // faulty
    if (gl_WorkGroupID.x == 0) {  // fixed
        barrier();  // finding
    }
    y[i] = i;
}
