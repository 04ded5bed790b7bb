// args: --out y=-:64 --size 64
// A function that is right when called once overwrites its scratch space when called again.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint scratch;
uint broadcast(uint value, uint from) {
    if (gl_LocalInvocationID.x == from) scratch = value;  // other
    barrier();
    uint result = scratch;  // finding: scratch
    barrier();  // fixed
    return result;
}
void main() {
    uint i = gl_LocalInvocationID.x;
    uint first = broadcast(i * i, 3);
    uint second = broadcast(i + 7, 3);
    y[i] = first + second;
}
