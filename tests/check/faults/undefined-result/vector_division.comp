// args: --out y=-:4 --set cell=4,2,0 --size 4
// A flat grid has no depth, so one component of the quotient is undefined.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Y { int y[]; };
layout(push_constant) uniform Arguments { ivec3 cell; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    ivec3 place = ivec3(i * 5, i * 3, 0) / cell;  // finding
    y[i] = place.x + 8 * place.y + 64 * place.z;  // faulty
    y[i] = place.x + 8 * place.y;  // fixed
}
