// args: --out y=-:8 --groups 1
// Components are separate locations, but a store of the vector covers them all.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Y { vec4 y[]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i < 8) {
        y[i].w = 1.0;  // other
    } else {
        y[i - 8] = vec4(0.25, 0.5, 0.75, 1.0);  // faulty, finding
        y[i - 8].z = 0.75;  // fixed
    }
}
