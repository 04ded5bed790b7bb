// args: --out y=-:16 --groups 1
// One past the end of a row is still inside the tile.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) buffer Y { float y[]; };
shared float tile[5][4];
void main() {
    uvec2 at = gl_LocalInvocationID.xy;
    tile[at.y][at.x] = float(at.x * at.y);
    if (at.y == 0) tile[4][at.x] = 0.0;
    barrier();
    uint right = at.x + 1;  // faulty
    uint right = min(at.x + 1, 3u);  // fixed
    y[gl_LocalInvocationIndex] = tile[at.y][right] - tile[at.y + 1][at.x];  // finding: tile[
}
