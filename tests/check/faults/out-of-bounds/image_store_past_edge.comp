// args: --out picture=-:6x5 --size 6,5
// The guard needs either coordinate to be outside, not both.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) writeonly uniform image2D picture;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(greaterThanEqual(at, imageSize(picture)))) return;  // faulty
    if (any(greaterThanEqual(at, imageSize(picture)))) return;  // fixed
    imageStore(picture, at, vec4(1));  // finding: picture
}
