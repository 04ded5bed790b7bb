// script-1.spvasm was compiled from this in format 1, and must never be compiled again.
#pragma rs reduce(total) accumulator(add)

static rs_allocation source;
int gain = 7;

static void add(int *sum, int value) { *sum += value; }
int RS_KERNEL scale(uint32_t x) { return rsGetElementAt_int(source, x) * gain; }

void go(rs_allocation a) {
    source = a;
    rsForEach(scale, a);
}
