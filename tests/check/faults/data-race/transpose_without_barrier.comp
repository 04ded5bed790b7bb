// args: --out y=-:64 --groups 1
// The tile is read by columns while it is being filled by rows. Every cell is written, so none is uninitialized.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Y { float y[]; };
shared float tile[8][9];
void main() {
    uvec2 at = gl_LocalInvocationID.xy;
    tile[at.y][at.x] = float(gl_LocalInvocationIndex);  // other
    barrier();  // fixed
    y[gl_LocalInvocationIndex] = tile[at.x][at.y];  // finding: tile[
}
