// args: --out y=-:2 --groups 1
// Two invocations own a member each, but one stores the whole struct.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { float y[]; };
struct Range { float low, high; };
shared Range range;
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i == 0) range = Range(0.0, 0.0);
    barrier();
    if (i == 1) range.high = 9.0;  // other
    if (i == 40) range = Range(-3.0, 9.0);  // faulty, finding: range
    if (i == 40) range.low = -3.0;  // fixed
    barrier();
    if (i < 2) y[i] = i == 0 ? range.low : range.high;
}
