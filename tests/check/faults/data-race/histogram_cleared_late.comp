// args: --out counts=-:16 --groups 2
// The plain stores that clear the bins race with the atomics that fill them.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counts { uint counts[]; };
shared uint bins[16];
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i < 16) bins[i] = 0;  // other
    barrier();  // fixed
    atomicAdd(bins[i * 7 % 16], 1);  // finding: bins[
    barrier();
    if (i < 16) atomicAdd(counts[i], bins[i]);
}
