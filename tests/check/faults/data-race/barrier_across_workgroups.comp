// args: --out staged=-:64 --out y=-:64 --size 64
// No barrier reaches another workgroup.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) coherent buffer Staged { uint staged[]; };
layout(binding = 1) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    staged[i] = i * 3;  // other
    memoryBarrier();
    barrier();
    uint next = (i + 1) % 64;  // faulty
    uint next = gl_WorkGroupID.x * 32 + (i + 1) % 32;  // fixed
    y[i] = staged[next];  // finding: staged[
}
