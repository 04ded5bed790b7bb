#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    float weights[3] = float[](1.0, 2.0, 3.0);
    float root = sqrt(1.0 - float(id));
    data[id] = weights[id];
    data[id] += root;
}
