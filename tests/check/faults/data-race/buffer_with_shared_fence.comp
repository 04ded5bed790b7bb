// args: --out staged=-:64 --out y=-:64 --size 64
// The fence is for another kind of memory.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Staged { uint staged[]; };
layout(binding = 1) buffer Y { uint y[]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    staged[i] = i + 1;  // other
    memoryBarrierShared();  // faulty
    groupMemoryBarrier();  // fixed
    barrier();
    y[i] = staged[(i + 1) % 64];  // finding: staged[
}
