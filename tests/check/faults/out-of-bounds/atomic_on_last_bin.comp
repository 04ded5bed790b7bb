// args: --out bins=-:8 --size 17
// A brightness of exactly 1 falls one past the last bin.
#version 450
layout(local_size_x = 17) in;
layout(binding = 0) buffer Bins { uint bins[]; };
void main() {
    float brightness = float(gl_GlobalInvocationID.x) / 16.0;
    uint bin = uint(brightness * 8.0);
    bin = min(bin, 7u);  // fixed
    atomicAdd(bins[bin], 1);  // finding: bins[
}
