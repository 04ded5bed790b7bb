// args: --out y=-:8 --size 8
// The last byte of a word is never filled.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint word;
    for (int k = 0; k < 2; ++k) word = bitfieldInsert(word, i + k, 8 * k, 8);
    word = (word & 0xFF00FFFFu) | i << 16;
    word = (word & 0x00FFFFFFu) | i << 24;  // fixed
    if ((word >> 8 & 0xFFu) != 0u) y[i] = 1u;
    y[i] = word;  // finding: word
}
