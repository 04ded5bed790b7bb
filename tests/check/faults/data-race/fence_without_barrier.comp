// args: --out y=-:64 --size 64
// A memory barrier makes nobody wait.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint base;
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i == 0) base = 100;  // other
    memoryBarrierShared();
    barrier();  // fixed
    y[i] = base + i;  // finding: base
}
