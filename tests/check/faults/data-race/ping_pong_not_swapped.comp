// args: --out y=-:64 --size 64
// One barrier a step is enough only if the two halves take turns.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { float y[]; };
shared float heat[2][64];
void main() {
    uint i = gl_LocalInvocationID.x;
    heat[0][i] = float(i);
    barrier();
    uint from = 0;
    for (uint n = 0; n < 4; ++n) {
        uint to = from;  // faulty
        uint to = 1 - from;  // fixed
        float mean = 0.5 * (heat[from][(i + 63) % 64] + heat[from][(i + 1) % 64]);  // other
        heat[to][i] = mean;  // finding: heat[
        barrier();
        from = to;
    }
    y[i] = heat[from][i];
}
