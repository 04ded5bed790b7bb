// lanewise run normalize.rs --in from=x.npy --invoke 'normalise(from, to)' --out to=- --out peak=-
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

// The first kernel writes it, the invokable reads it, and the second kernel reads what the invokable made of it.
int peak;
static float scale;

void RS_KERNEL measure(float value) {
    rsAtomicMax(&peak, (int)ceil(fabs(value)));
}

float RS_KERNEL apply(float value) {
    return value * scale;
}

void normalise(rs_allocation from, rs_allocation to) {
    peak = 1;
    rsForEach(measure, from);
    scale = 1.f / peak;
    rsForEach(apply, from, to);
}
