// args: --out y=-:64 --size 64
// Every workgroup writes the first workgroup's elements.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_LocalInvocationID.x;  // faulty
    uint i = gl_GlobalInvocationID.x;  // fixed
    y[i] = gl_WorkGroupID.x;  // finding: y[
}
