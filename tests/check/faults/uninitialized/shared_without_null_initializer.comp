// args: --out y=-:16 --size 16
// Only the marked cells are ever written.
#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint marks[16];  // faulty
shared uint marks[16] = {};  // fixed
void main() {
    uint i = gl_LocalInvocationID.x;
    if (i < 8) marks[2 * i] = 1;
    barrier();
    y[i] = marks[i];  // finding: marks
}
