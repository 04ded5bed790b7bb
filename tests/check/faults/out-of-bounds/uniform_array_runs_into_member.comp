// args: --set gains=1,2,3 --set count=4 --out y=-:4 --size 4
// The count is more than the block's array holds.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform Lights { float gains[3]; uint count; };
layout(binding = 1) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint n = 0; n < count; ++n) {  // faulty
    for (uint n = 0; n < min(count, 3u); ++n) {  // fixed
        sum += gains[n];  // finding: gains[
    }
    y[i] = sum;
}
