// args: --out y=-:8 --size 8
// The fifth digit has no place in the array.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
struct Digits { uint values[4]; uint count; };
void append(inout Digits digits, uint value) {
    if (digits.count > 4) return;  // faulty
    if (digits.count >= 4) return;  // fixed
    digits.values[digits.count] = value;  // finding: values[
    digits.count += 1;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    Digits digits;
    digits.count = 0;
    for (uint rest = 1 + i * 2000; rest > 0; rest /= 10) append(digits, rest % 10);
    y[i] = digits.values[0];
}
