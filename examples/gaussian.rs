// lanewise run gaussian.rs --in from=photo.png --invoke 'blur(from, to, 6)' --out to=out.png
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

#define MOST_RADIUS 25

static rs_allocation source, scratch;
static int radius;
static float weights[2 * MOST_RADIUS + 1];

float4 RS_KERNEL across(int x, int y) {
    const int last = rsAllocationGetDimX(source) - 1;
    float4 sum = 0;
    for (int i = -radius; i <= radius; ++i) {
        sum += convert_float4(rsGetElementAt_uchar4(source, clamp(x + i, 0, last), y)) * weights[i + radius];
    }
    return sum;
}

uchar4 RS_KERNEL down(int x, int y) {
    const int last = rsAllocationGetDimY(scratch) - 1;
    float4 sum = 0.5f;
    for (int i = -radius; i <= radius; ++i) {
        sum += rsGetElementAt_float4(scratch, x, clamp(y + i, 0, last)) * weights[i + radius];
    }
    return convert_uchar4(sum);
}

static void weigh(int wanted) {
    radius = clamp(wanted, 1, MOST_RADIUS);
    const float sigma = 0.5f * radius;
    float total = 0;
    for (int i = -radius; i <= radius; ++i) total += weights[i + radius] = exp(-i * i / (2 * sigma * sigma));
    for (int i = 0; i <= 2 * radius; ++i) weights[i] /= total;
}

void blur(rs_allocation from, rs_allocation to, int wanted_radius) {
    weigh(wanted_radius);
    source = from;
    const uint width = rsAllocationGetDimX(from), height = rsAllocationGetDimY(from);
    if (!rsIsObject(scratch) || rsAllocationGetDimX(scratch) != width || rsAllocationGetDimY(scratch) != height) {
        scratch = rsCreateAllocation_float4(width, height);
    }
    rsForEach(across, scratch);
    rsForEach(down, to);
}
