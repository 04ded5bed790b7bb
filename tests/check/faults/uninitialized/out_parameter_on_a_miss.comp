// args: --out y=-:8 --size 8
// A miss leaves the out parameter unset. Passing it back is no fault, but using it is.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
bool intersect(float height, out float depth) {
    if (height > 4.0) return false;
    depth = 4.0 - height;
    return true;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    float depth;
    bool is_hit = intersect(float(i), depth);
    y[i] = depth;  // faulty, finding
    y[i] = is_hit ? depth : -1.0;  // fixed
}
