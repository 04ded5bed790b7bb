// args: --out y=-:32 --size 32
// The tile has no room for its halo.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { float y[]; };
shared float tile[33];  // faulty
shared float tile[34];  // fixed
void main() {
    uint i = gl_LocalInvocationID.x;
    tile[i + 1] = float(i);
    if (i == 0) tile[0] = 0.0;
    if (i == 31) tile[i + 2] = 0.0;  // finding: tile[
    barrier();
    y[i] = tile[i] + tile[i + 1];
}
