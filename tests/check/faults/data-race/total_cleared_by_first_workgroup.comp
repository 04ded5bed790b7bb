// args: --out totals=-:2 --groups 3
// The counter that a dispatch adds to cannot be cleared in the same dispatch. The next frame's can.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) coherent buffer Totals { uint totals[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i == 0) totals[0] = 0;  // faulty, other
    if (i == 0) totals[1] = 0;  // fixed
    memoryBarrierBuffer();
    barrier();
    atomicAdd(totals[0], i);  // finding: totals[
}
