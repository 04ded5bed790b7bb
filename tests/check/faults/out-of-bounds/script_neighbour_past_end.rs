// args: --out signal=-:16 --out return=-:16 --size 16
// The last cell has no next one.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

rs_allocation signal;

float RS_KERNEL difference(uint32_t x) {
    uint32_t next = x + 1;  // faulty
    uint32_t next = min(x + 1, rsAllocationGetDimX(signal) - 1);  // fixed
    float ahead = rsGetElementAt_float(signal, next);  // finding
    return ahead - rsGetElementAt_float(signal, x);
}
