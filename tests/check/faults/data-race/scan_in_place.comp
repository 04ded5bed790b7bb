// args: --out y=-:64 --size 64
// A step of the scan overwrites what a neighbour has yet to read.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint sums[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    sums[i] = i % 5;
    barrier();
    for (uint reach = 1; reach < 64; reach *= 2) {
        uint left = 0;
        if (i >= reach) left = sums[i - reach];  // other
        barrier();  // fixed
        sums[i] += left;  // finding: sums[
        barrier();
    }
    y[i] = sums[i];
}
