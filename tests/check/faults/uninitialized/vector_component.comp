// args: --out y=-:8 --size 8
// Alpha is never set. Arithmetic and swizzles keep the components apart.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { vec3 y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 colour;
    colour.rgb = vec3(i, 1, 2);
    vec4 turned = (colour * 0.5 + 0.25).abgr;
    y[i] = turned.xyz;  // faulty, finding
    y[i] = turned.yzw;  // fixed
}
