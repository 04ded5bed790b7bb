// args: --out total=- --groups 1
// Each round of a tree reduction reads what the round before wrote.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Result { uint total; };
shared uint partial[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    partial[i] = i;
    barrier();
    for (uint stride = 32; stride > 0; stride /= 2) {
        if (i < stride) {
            partial[i] += partial[i + stride];  // finding: partial[
        }
        barrier();  // fixed
    }
    if (i == 0) total = partial[0];
}
