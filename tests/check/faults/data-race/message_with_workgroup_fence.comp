// args: --out payload=- --out ready=- --out received=- --groups 2
// The writer's fence reaches only its own workgroup.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) coherent buffer Payload { uint payload; };
layout(binding = 1) coherent buffer Flag { uint ready; };
layout(binding = 2) buffer Result { uint received; };
void main() {
    if (gl_WorkGroupID.x == 0) {
        payload = 42;  // other
        groupMemoryBarrier();  // faulty
        memoryBarrier();  // fixed
        atomicExchange(ready, 1);
    } else {
        while (atomicOr(ready, 0) == 0) {}
        memoryBarrier();
        received = payload;  // finding: payload
    }
}
