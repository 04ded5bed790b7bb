// args: --out y=-:16 --size 16
// The right side of && is not evaluated by all.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Y { uint y[]; };
shared uint votes[16];
bool vote(uint i) {
    votes[i] = i % 3;
    barrier();  // finding
    return votes[i] != 0;
}
void main() {
    uint i = gl_LocalInvocationID.x;
    bool passes = i % 2 == 0 && vote(i);  // faulty
    bool passes = vote(i) && i % 2 == 0;  // fixed
    y[i] = uint(passes);
}
