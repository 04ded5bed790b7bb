// args: --nan --set low=3 --set high=3 --out return=-:8 --size 8
// A flat picture has no range to stretch.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

float low, high;

float RS_KERNEL stretch(uint32_t x) {
    float range = high - low;
    if (range == 0.0f) return 0.5f;  // fixed
    float level = ((float)x - low) / range;  // finding
    return level;
}
