// args: --out picture=-:4x2 --size 4,2
// Fewer taps are filled than are summed.
#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, r32f) writeonly uniform image2D picture;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float taps[5];
    int count = at.x + 2;
    for (int k = 0; k < count; ++k) taps[k] = float(k + at.y);
    float sum = 0.0;
    for (int k = 0; k < 5; ++k) sum += taps[k];  // faulty
    for (int k = 0; k < count; ++k) sum += taps[k];  // fixed
    imageStore(picture, at, vec4(sum));  // finding
}
