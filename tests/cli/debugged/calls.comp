#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Settings { bool doubles; uint bias; };
struct Pair { vec2 at; int count; };
shared uint tile[4];
uint calls = 0u;

uint unused(uint x) {
    return x + 1u;
}

uint square(uint x) {
    uint product = x * x;
    calls += 1u;
    return product;
}

uint bump(inout uint x) {
    x += 10u;
    return square(x);
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    Pair pair = Pair(vec2(id, 0.5), -1);
    uint total = bias;
    for (uint k = 0u; k < 3u; ++k) {
        total += square(id + k);
    }
    if (id % 2u == 1u) {
        total = bump(total);
    } else {
        total += doubles ? total : 1u;
    }
    tile[id % 4u] = total;
    barrier();
    data[id] = tile[3u - id % 4u];
}
