// args: --out y=-:4 --size 4
// The translation is left out of a transform.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Y { vec2 y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    mat3x2 transform;
    transform[0] = vec2(0, 1);
    transform[1] = vec2(-1, 0);
    y[i] = transform * vec3(i, 2, 1);  // faulty, finding
    y[i] = mat2(transform) * vec2(i, 2);  // fixed
}
