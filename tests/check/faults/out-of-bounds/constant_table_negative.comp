// args: --out y=-:8 --size 8
// The weights are indexed by an offset that may be negative.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
const float weights[3] = float[](0.5, 0.2, 0.05);
void main() {
    uint i = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (int offset = -2; offset <= 2; ++offset) {
        sum += weights[offset] * float(i);  // faulty, finding
        sum += weights[abs(offset)] * float(i);  // fixed
    }
    y[i] = sum;
}
