// args: --out counts=-:16 --groups 1
// Several invocations count into the same bin.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counts { uint counts[]; };
shared uint bins[16];
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i < 16) bins[i] = 0;
    barrier();
    bins[i * 7 % 16] += 1;  // faulty, finding: bins[
    atomicAdd(bins[i * 7 % 16], 1);  // fixed
    barrier();
    if (i < 16) counts[i] = bins[i];
}
