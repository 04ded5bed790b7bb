// args: --out staged=-:64 --out y=-:64 --size 64
// A fence covers only the stores before it.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Staged { uint staged[]; };
layout(binding = 1) buffer Y { uint y[]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    memoryBarrierBuffer();  // faulty
    staged[i] = i + 1;  // other
    memoryBarrierBuffer();  // fixed
    barrier();
    y[i] = staged[i ^ 32];  // finding: staged[
}
