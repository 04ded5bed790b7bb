// args: --out x=-:16 --out y=-:16 --set tagged=1073741827 --size 16
// An index with a tag in its top bits is far outside, though four times it wraps to an offset inside.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform Arguments { uint tagged; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[tagged];  // faulty, finding: x[
    y[i] = x[tagged & 0x3FFFFFFFu];  // fixed
}
