// args: --out y=-:40 --size 40
// The second subgroup has only eight lanes.
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 40) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    uvec4 present = subgroupBallot(true);
    uint highest = i * 13 % 40;
    for (uint mask = 16; mask > 0; mask /= 2) {
        uint theirs = subgroupShuffleXor(highest, mask);  // finding
        if (!subgroupBallotBitExtract(present, gl_SubgroupInvocationID ^ mask)) theirs = 0;  // fixed
        highest = max(highest, theirs);
    }
    y[i] = highest;
}
