// lanewise run range.rs --in value=x.npy --out return=-
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

#pragma rs reduce(range) initializer(start) accumulator(take) combiner(join) outconverter(finish)

typedef struct {
    float least, most;
} Range;

static void start(Range *range) {
    range->least = 3.4e38f;
    range->most = -3.4e38f;
}

static void take(Range *range, float value) {
    range->least = min(range->least, value);
    range->most = max(range->most, value);
}

static void join(Range *range, const Range *other) {
    range->least = min(range->least, other->least);
    range->most = max(range->most, other->most);
}

static void finish(float2 *result, const Range *range) {
    *result = (float2){range->least, range->most};
}
