// args: --out y=-:40 --set count=40 --groups 1
// Some invocations go round the strided loop once more than others.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(push_constant) uniform Arguments { uint count; };
shared uint tile[16];
void main() {
    uint i = gl_LocalInvocationID.x;
    for (uint at = i; at < count; at += 16) {  // faulty
    for (uint at = i; at - i < count; at += 16) {  // fixed
        tile[i] = at;
        barrier();  // finding
        if (at < count) y[at] = tile[i];
    }
}
