// args: --out y=-:16 --size 16
// Each invocation leaves the loop when its own value is small. The twin goes by a shared one.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint largest;
void main() {
    uint i = gl_LocalInvocationID.x;
    uint rest = 1u << (i % 4);
    if (i == 3) largest = rest;
    barrier();
    for (uint pass = 0; pass < 8; ++pass) {
        if (rest == 0) break;  // faulty
        if (largest >> pass == 0) break;  // fixed
        rest /= 2;
        barrier();  // finding
    }
    y[i] = rest;
}
