// args: --out y=-:8 --size 8
// The sum never starts from zero.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float sum;  // faulty
    float sum = 0.0;  // fixed
    for (uint k = 0; k < 4; ++k) sum += float(i * k);
    y[i] = sum;  // finding: sum
}
