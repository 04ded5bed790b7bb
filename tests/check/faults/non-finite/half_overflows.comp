// args: --nan --out y=-:8 --size 8
// The square is more than 16 bits hold.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float16_t speed = float16_t(i * 50);
    float energy = float(speed * speed);  // faulty, finding
    float energy = float(speed) * float(speed);  // fixed
    y[i] = 0.5 * energy;
}
