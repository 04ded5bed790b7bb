// args: --out y=-:64 --size 64
// The barrier is inside the test for who has work.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint partial[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    partial[i] = i;
    barrier();
    if (i < 16) {
        partial[i] += partial[i + 16];
        barrier();  // faulty, finding
    }
    barrier();  // fixed
    y[i] = partial[i];
}
