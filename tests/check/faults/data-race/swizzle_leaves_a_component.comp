// args: --out p=-:64 --out y=-:64 --size 64
// Each invocation writes its own w, and reads its neighbour's position.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer P { vec4 p[]; };
layout(binding = 1) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    p[i].w = 1.0;  // other
    y[i] = length(p[(i + 1) % 64].xyw);  // faulty, finding
    y[i] = length(p[(i + 1) % 64].xyz);  // fixed
}
