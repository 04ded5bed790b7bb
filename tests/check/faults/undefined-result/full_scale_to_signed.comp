// args: --out y=-:5 --size 5
// 2147483647 rounds up as a float, to one more than an int holds. The least int is in range.
#version 450
layout(local_size_x = 5) in;
layout(binding = 0) buffer Y { int y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float scaled = (float(i) * 0.5 - 1.0) * 2147483648.0;
    int quantised = int(min(scaled, 2147483647.0));  // faulty, finding
    int quantised = int(min(scaled, 2147483520.0));  // fixed
    y[i] = quantised;
}
