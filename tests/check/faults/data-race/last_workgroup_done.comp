// args: --out partial=-:4 --out finished=- --out y=-:4 --groups 4
// The workgroup that draws the last ticket gathers the others' results.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Partial { uint partial[]; };
layout(binding = 1) coherent buffer Tickets { uint finished; };
layout(binding = 2) buffer Y { uint y[]; };
shared bool is_last;
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i == 0) {
        partial[gl_WorkGroupID.x] = gl_WorkGroupID.x + 10;  // other
        memoryBarrierBuffer();  // fixed
        is_last = atomicAdd(finished, 1) == gl_NumWorkGroups.x - 1;
        memoryBarrierBuffer();
    }
    barrier();
    if (is_last) {
        memoryBarrierBuffer();
        y[i] = partial[i];  // finding: partial[
    }
}
