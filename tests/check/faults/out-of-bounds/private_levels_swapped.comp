// args: --out y=-:4 --size 4
// Rows and columns are swapped, and every address is still inside the whole array.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float block[4][2];
    for (int row = 0; row < 4; ++row) block[row] = float[](float(row), float(i));
    float sum = 0.0;
    for (int row = 0; row < 4; ++row) {
        sum += block[i % 2][row];  // faulty, finding: block[
        sum += block[row][i % 2];  // fixed
    }
    y[i] = sum;
}
