// args: --nan --out y=-:8 --set far=inf --size 8
// Rays that miss the sphere take the root of a negative number. An infinity that was given is no fault.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
layout(push_constant) uniform Arguments { float far; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float discriminant = 9.0 - float(i * i);
    float depth = far * 2.0;
    depth = min(depth, 5.0 - sqrt(discriminant));  // faulty, finding
    if (discriminant >= 0.0) depth = min(depth, 5.0 - sqrt(discriminant));  // fixed
    y[i] = depth;
}
