// args: --out y=-:8 --size 8
// The flag is set only when the search succeeds.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    bool is_square;
    is_square = false;  // fixed
    for (uint root = 0; root < 3; ++root) {
        if (root * root == i) is_square = true;
    }
    if (is_square && i > 0) {  // finding: is_square
        y[i] = 1;
    }
}
