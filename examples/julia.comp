// Draws a Julia set. Neighbouring pixels leave the loop at different times, so the lanes diverge.
//
//   lanewise run julia.comp --out picture=julia.png --size 1280,480
//   lanewise run julia.comp --out picture=rabbit.png --size 1280,960 --set real=-0.123 --set imaginary=0.745
#version 450
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0, rgba8) uniform writeonly image2D picture;

layout(constant_id = 0) const float real = -0.8;
layout(constant_id = 1) const float imaginary = 0.156;
layout(constant_id = 2) const int samples = 4;  // along each side of a pixel

const int most_steps = 600;
const vec3 night = vec3(0.02, 0.03, 0.09);

vec3 colour_at(vec2 z) {
    for (int steps = 0; steps < most_steps; ++steps) {
        z = vec2(z.x * z.x - z.y * z.y + real, 2.0 * z.x * z.y + imaginary);
        if (dot(z, z) > 256.0) {
            float time = max(float(steps) + 4.0 - log2(log2(dot(z, z))), 0.0);
            vec3 hue = 0.5 + 0.5 * cos(3.0 + 0.36 * sqrt(time) + vec3(-1.2, -0.6, 0.0));
            return mix(night, hue, smoothstep(2.0, 40.0, time));
        }
    }
    return night;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = vec2(imageSize(picture));

    vec3 sum = vec3(0);
    for (int y = 0; y < samples; ++y) {
        for (int x = 0; x < samples; ++x) {
            vec2 point = vec2(pixel) + (vec2(x, y) + 0.5) / float(samples);
            sum += colour_at((point - 0.5 * size) * 3.1 / size.x);
        }
    }
    imageStore(picture, pixel, vec4(sum / float(samples * samples), 1));
}
