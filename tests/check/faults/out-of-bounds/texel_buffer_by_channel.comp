// args: --out colours=-:8 --size 8
// A texel buffer is indexed by texels, not by channels.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0, rgba32f) uniform imageBuffer colours;
void main() {
    uint i = gl_GlobalInvocationID.x;
    imageStore(colours, int(4 * i), vec4(i));  // faulty, finding: colours
    imageStore(colours, int(i), vec4(i));  // fixed
}
