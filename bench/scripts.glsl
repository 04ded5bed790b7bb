// The kernels of the example scripts, as they would be written in GLSL. A macro chooses one.
#version 450
#extension GL_EXT_shader_8bit_storage : require
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 64) in;
layout(push_constant) uniform Size { int width, height; };

layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 0) readonly buffer Colours { vec4 colours[]; };
layout(binding = 0) readonly buffer Bytes { uint8_t bytes[]; };
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) buffer Words { uint words[]; };
layout(binding = 1) writeonly buffer Sums { vec4 sums[]; };
layout(binding = 1) writeonly buffer Ranges { vec2 ranges[]; };
layout(binding = 1) writeonly buffer Results { float results[]; };
layout(binding = 2) readonly buffer Settings { float settings[]; };

uvec4 channels(uint pixel) { return uvec4(pixel, pixel >> 8, pixel >> 16, pixel >> 24) & 255u; }
uint pixel_of(uvec4 channels) { return channels.r | channels.g << 8 | channels.b << 16 | channels.a << 24; }
vec4 clamped(int x, int y) { return vec4(channels(pixels[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)])); }

void main() {
    const int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y), cell = y * width + x;
#ifndef RANGE
    if (x >= width) return;
#endif

#if defined(SATURATE)
    vec4 colour = unpackUnorm4x8(pixels[cell]);
    colour.rgb = mix(vec3(dot(colour.rgb, vec3(0.299, 0.587, 0.114))), colour.rgb, settings[0]);
    words[cell] = packUnorm4x8(colour);
#elif defined(ACROSS)
    const int radius = int(settings[0]);
    vec4 sum = vec4(0);
    for (int i = -radius; i <= radius; ++i) {
        sum += vec4(channels(pixels[y * width + clamp(x + i, 0, width - 1)])) * settings[1 + i + radius];
    }
    sums[cell] = sum;
#elif defined(DOWN)
    const int radius = int(settings[0]);
    vec4 sum = vec4(0.5);
    for (int i = -radius; i <= radius; ++i) sum += colours[clamp(y + i, 0, height - 1) * width + x] * settings[1 + i + radius];
    words[cell] = pixel_of(uvec4(ivec4(sum)));
#elif defined(CONVOLVE)
    vec4 sum = vec4(0.5);
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) sum += clamped(x + column - 1, y + row - 1) * settings[3 * row + column];
    }
    words[cell] = pixel_of(uvec4(ivec4(clamp(sum, 0, 255))));
#elif defined(HISTOGRAM)
    const uvec4 pixel = channels(pixels[cell]);
    atomicAdd(words[(77 * pixel.r + 150 * pixel.g + 29 * pixel.b) >> 8], 1);
#elif defined(YUV)
    const int pair = (height + y / 2) * width + (x & ~1);
    const int luma = int(bytes[cell]) - 16, v = int(bytes[pair]) - 128, u = int(bytes[pair + 1]) - 128;
    const ivec3 scaled = 298 * luma + u * ivec3(0, -100, 516) + v * ivec3(409, -208, 0);
    words[cell] = pixel_of(uvec4(clamp((scaled + 128) >> 8, 0, 255), 255));
#elif defined(RANGE)
    const uint run = uint(width * height) / gl_NumWorkGroups.x, first = run * gl_WorkGroupID.x;
    vec2 range = vec2(3.4e38, -3.4e38);
    for (uint i = first + gl_LocalInvocationID.x; i < first + run; i += 64) {
        range = vec2(min(range.x, values[i]), max(range.y, values[i]));
    }
    range = vec2(subgroupMin(range.x), subgroupMax(range.y));
    if (subgroupElect()) ranges[gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID] = range;
#elif defined(MEASURE)
    atomicMax(words[0], uint(int(ceil(abs(values[cell])))));
#elif defined(APPLY)
    results[cell] = values[cell] * settings[0];
#endif
}
