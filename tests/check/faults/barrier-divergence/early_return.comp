// args: --out y=-:50 --set count=50 --size 50
// The invocations past the end leave before the barrier. Leaving after it is fine.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(push_constant) uniform Arguments { uint count; };
shared uint tile[32];
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;  // faulty
    tile[i % 32] = i;
    barrier();  // finding
    if (i >= count) return;  // fixed
    y[i] = tile[i % 32];
}
