// args: --out payload=-:64 --out ready=- --out received=- --groups 2
// One invocation raises the flag for all, so it must wait for them first.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Payload { uint payload[]; };
layout(binding = 1) coherent buffer Flag { uint ready; };
layout(binding = 2) buffer Result { uint received; };
void main() {
    uint i = gl_LocalInvocationID.x;
    if (gl_WorkGroupID.x == 0) {
        payload[i] = i;  // other
        memoryBarrierBuffer();
        barrier();  // fixed
        if (i == 0) {
            memoryBarrierBuffer();
            atomicExchange(ready, 1);
        }
    } else if (i == 0) {
        while (atomicOr(ready, 0) == 0) {}
        memoryBarrierBuffer();
        received = payload[0] + payload[63];  // finding: payload[
    }
}
