// args: --out y=-:8 --size 8
// A half-filled struct may be returned and copied, as long as only the filled half is used.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { float y[]; };
struct Hit { float depth; vec3 normal; };
Hit trace(float height) {
    Hit hit;
    hit.depth = 8.0 - height;
    return hit;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    Hit hits[2];
    hits[0] = trace(float(i));
    hits[1] = hits[0];
    y[i] = hits[1].normal.y;  // faulty, finding
    y[i] = hits[1].depth;  // fixed
}
