// args: --out y=-:64 --size 64
// A plain load races with the atomics of the others.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint highest;
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i == 0) highest = 0;
    barrier();
    uint mine = i * 37 % 101;
    atomicMax(highest, mine);  // other
    barrier();  // fixed
    y[i] = highest - mine;  // finding: highest
}
