// args: --out density=-:4 --size 16
// Particles that fall into the same cell add to the same texel.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0, r32ui) uniform uimageBuffer density;
void main() {
    int cell = int(gl_GlobalInvocationID.x % 4);
    imageStore(density, cell, imageLoad(density, cell) + 1);  // faulty, finding: density
    imageAtomicAdd(density, cell, 1);  // fixed
}
