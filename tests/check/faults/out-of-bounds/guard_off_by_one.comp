// args: --out x=-:20 --out y=-:32 --set count=20 --size 32
// The guard lets one invocation too many load.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform Arguments { uint count; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = i <= count ? x[i] : 0.0;  // faulty, finding: x[
    y[i] = i < count ? x[i] : 0.0;  // fixed
}
