// args: --out y=-:50 --size 50
// The dispatch is rounded up to whole workgroups.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= y.length()) return;  // fixed
    y[i] = float(i);  // finding: y[
}
