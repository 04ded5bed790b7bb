// args: --out count=- --out items=-:4 --groups 4
// One invocation of each workgroup takes a place in a list.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) coherent buffer Count { uint count; };
layout(binding = 1) buffer Items { uint items[]; };
void main() {
    if (gl_LocalInvocationID.x != 0) return;
    uint place = count++;  // faulty, finding: count
    uint place = atomicAdd(count, 1);  // fixed
    items[gl_WorkGroupID.x] = place;
}
