// Each pixel becomes the mean of the square around it. Past an edge, the edge repeats.
//
//   lanewise run blur.comp --in src=photo.png --out dst=blurred.png:1024x768 --set radius=3 --size 1024,768
#version 450
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0, rgba8) uniform readonly image2D src;
layout(binding = 1, rgba8) uniform writeonly image2D dst;
layout(push_constant) uniform Settings { int radius; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(dst)))) return;

    vec4 sum = vec4(0);
    for (int y = -radius; y <= radius; ++y) {
        for (int x = -radius; x <= radius; ++x) {
            sum += imageLoad(src, clamp(pixel + ivec2(x, y), ivec2(0), imageSize(src) - 1));
        }
    }
    int side = 2 * radius + 1;
    imageStore(dst, pixel, sum / float(side * side));
}
