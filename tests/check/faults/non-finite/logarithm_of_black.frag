// args: --nan --out color=- --size 4,4
// The first column is black, and has no logarithm.
#version 450
layout(location = 0) out vec4 color;
void main() {
    float luminance = floor(gl_FragCoord.x) / 4.0;
    float stops = log2(luminance);  // faulty, finding
    float stops = log2(luminance + 1e-4);  // fixed
    color = vec4(stops * 0.1 + 1.0);
}
