// args: --out y=-:8 --set period=0 --size 8
// A period of zero is meant to switch the marks off.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(push_constant) uniform Arguments { uint period; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint phase = i % period;  // finding
    if (phase == 0) {  // faulty
    if (period != 0 && phase == 0) {  // fixed
        y[i] = 1;
    }
}
