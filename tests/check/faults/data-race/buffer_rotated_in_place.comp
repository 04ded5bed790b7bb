// args: --out ring=-:64 --size 64
// A load and then a store need a barrier between them, but no fence.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Ring { uint ring[]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    uint next = ring[(i + 1) % 64];  // other
    barrier();  // fixed
    ring[i] = next + i;  // finding: ring[
}
