// args: --out lists[0]=-:8 --out lists[1]=-:8 --groups 2
// The same offset in two buffers of an array is two places.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer List { uint items[]; } lists[2];
void main() {
    uint i = gl_LocalInvocationID.x;
    uint which = gl_WorkGroupID.y;  // faulty
    uint which = gl_WorkGroupID.x;  // fixed
    lists[which].items[i] = gl_WorkGroupID.x;  // finding
}
