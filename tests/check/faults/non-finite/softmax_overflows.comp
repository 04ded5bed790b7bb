// args: --nan --out y=-:4 --size 4
// The exponential overflows. The sum and the quotient only pass that on.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 logits = vec4(10, 40, 70, 100) + float(i);
    logits -= logits.w;  // fixed
    vec4 weights = exp(logits);  // finding
    y[i] = weights.w / (weights.x + weights.y + weights.z + weights.w);
}
