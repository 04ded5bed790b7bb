// args: --out return=-:8 --size 8
// Undoing premultiplied alpha divides by an alpha of zero.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

int RS_KERNEL restore(uint32_t x) {
    int alpha = x * 32;
    int red = x * 16;
    if (alpha == 0) return 0;  // fixed
    int straight = red * 255 / alpha;  // finding
    return straight;
}
