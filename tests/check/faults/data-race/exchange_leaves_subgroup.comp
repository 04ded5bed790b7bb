// args: --out y=-:64 --size 64
// A subgroup's barrier serves only while the partner is in the same subgroup.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint keys[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    keys[i] = 0;
    barrier();
    keys[i] = i * 29 % 64;  // other
    subgroupBarrier();
    uint partner = i ^ 32;  // faulty
    uint partner = i ^ 16;  // fixed
    y[i] = min(keys[i], keys[partner]);  // finding: keys[
}
