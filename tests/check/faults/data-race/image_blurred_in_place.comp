// args: --out picture=-:8x8x2 --size 8,8
// The blur writes to the layer that its neighbours read.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) uniform image2DArray picture;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = vec4(0.5);
    for (int dx = -1; dx <= 1; ++dx) {
        sum += imageLoad(picture, ivec3(clamp(at.x + dx, 0, 7), at.y, 0));  // other
    }
    imageStore(picture, ivec3(at, 0), sum / 3.0);  // faulty, finding: picture
    imageStore(picture, ivec3(at, 1), sum / 3.0);  // fixed
}
