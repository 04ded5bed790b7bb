// args: --out y=-:8 --size 8
// A carry out of the unset byte reaches the one that is set.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint word;
    word = bitfieldInsert(word, i, 8, 8);
    y[i] = (word + i) & 0xFF00u;  // faulty, finding: word
    y[i] = (word ^ i) & 0xFF00u;  // fixed
}
