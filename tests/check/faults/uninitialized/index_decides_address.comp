// args: --out palette=-:4 --out y=-:8 --size 8
// No candidate is near enough for some, so the best one is never chosen.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Palette { uint palette[]; };
layout(binding = 1) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint best;
    float least = 2.0;  // faulty
    float least = 100.0;  // fixed
    for (uint k = 0; k < 4; ++k) {
        float gap = abs(float(i) - float(k));
        if (gap < least) {
            least = gap;
            best = k;
        }
    }
    y[i] = palette[best % 4];  // finding
}
