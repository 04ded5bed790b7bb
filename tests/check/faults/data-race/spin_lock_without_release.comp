// args: --out lock=- --out balance=- --groups 4
// The lock excludes the others, but unlocking does not publish what it guarded.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Lock { uint lock; };
layout(binding = 1) coherent buffer Account { float balance; };
void main() {
    if (gl_LocalInvocationID.x != 0) return;
    while (atomicCompSwap(lock, 0, 1) != 0) {}
    memoryBarrierBuffer();
    balance = balance * 1.5 + 1.0;  // finding: balance
    memoryBarrierBuffer();  // fixed
    atomicExchange(lock, 0);
}
