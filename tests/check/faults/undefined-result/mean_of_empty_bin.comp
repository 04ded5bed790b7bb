// args: --out y=-:8 --size 8
// An empty bin has no mean. The twin divides all the same, and selects the quotient away.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint count = i % 4;
    uint mean = (i * 10) / count;  // finding
    y[i] = mean;  // faulty
    y[i] = count == 0 ? 0 : mean;  // fixed
}
