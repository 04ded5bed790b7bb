// args: --out heights=-:4x4 --out slopes=-:4x4 --size 4,4
// The first column has no left neighbour.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, r32f) uniform image2D heights;
layout(binding = 1, r32f) uniform image2D slopes;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    ivec2 left = at - ivec2(1, 0);
    left = max(left, 0);  // fixed
    float before = imageLoad(heights, left).x;  // finding: heights
    imageStore(slopes, at, imageLoad(heights, at) - before);
}
