// args: --out x=-:16 --out y=-:16 --size 16
// An unsigned index wraps before it is clamped.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint left = max(i - 1, 0u);  // faulty
    uint left = max(i, 1u) - 1;  // fixed
    y[i] = x[left];  // finding: x[
}
