// args: --out picture=-:8x8 --out y=-:64 --groups 1
// An image needs a fence of its own kind.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32f) coherent uniform image2D picture;
layout(binding = 1) buffer Y { float y[]; };
void main() {
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    imageStore(picture, at, vec4(at.x));  // other
    memoryBarrierBuffer();  // faulty
    memoryBarrierImage();  // fixed
    barrier();
    y[gl_LocalInvocationIndex] = imageLoad(picture, at.yx).x;  // finding: picture
}
