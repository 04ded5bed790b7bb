// args: --out changed=- --groups 1
// Plain stores race even when all store the same value.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Status { uint changed; };
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i % 4 == 1) {
        changed = 1;  // faulty, finding: changed
        atomicOr(changed, 1);  // fixed
    }
}
