// args: --out staged=-:64 --out y=-:64 --size 64
// barrier() alone orders only shared memory.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Staged { uint staged[]; };
layout(binding = 1) buffer Y { uint y[]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    staged[i] = i * i;  // other
    memoryBarrierBuffer();  // fixed
    barrier();
    y[i] = staged[63 - i];  // finding: staged[
}
