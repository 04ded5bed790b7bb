// args: --out y=-:64 --size 64
// A tiled loop needs a second barrier, before the next tile replaces this one.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { float y[]; };
shared float tile[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    float sum = 0.0;
    for (uint pass = 0; pass < 3; ++pass) {
        tile[i] = float(pass * 64 + i);  // other
        barrier();
        for (uint k = 0; k < 64; k += 8) {
            sum += tile[k];  // finding: tile[
        }
        barrier();  // fixed
    }
    y[i] = sum;
}
