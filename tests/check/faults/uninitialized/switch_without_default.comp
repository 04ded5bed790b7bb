// args: --out y=-:8 --size 8
// One mode has no case.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float gain;
    switch (i % 4) {
        case 0: gain = 1.0; break;
        case 1: gain = 0.5; break;
        case 2: gain = 0.25; break;
        default: gain = 0.0; break;  // fixed
    }
    y[i] = gain * float(i);  // finding
}
