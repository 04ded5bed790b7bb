// args: --out layers[0]=-:4 --out layers[1]=-:4 --out y=-:12 --groups 3
// There are more workgroups than buffers.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Layer { uint values[]; } layers[2];
layout(binding = 1) buffer Y { uint y[]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    uint which = gl_WorkGroupID.x;  // faulty
    uint which = gl_WorkGroupID.x % 2;  // fixed
    y[gl_GlobalInvocationID.x] = layers[which].values[i];  // finding: layers
}
