// lanewise run histogram.rs --in in=photo.png --out counts=-:256
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

uint32_t *counts;

void RS_KERNEL count(uchar4 in) {
    rsAtomicInc(&counts[(77 * in.r + 150 * in.g + 29 * in.b) >> 8]);
}
