// args: --out y=-:2 --groups 2
// Atomics add to a counter that nobody cleared.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint survivors;
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i == 0) survivors = 0;  // fixed
    barrier();
    if (i % 3 == 0) atomicAdd(survivors, 1);
    barrier();
    if (i == 0) y[gl_WorkGroupID.x] = survivors;  // finding: survivors
}
