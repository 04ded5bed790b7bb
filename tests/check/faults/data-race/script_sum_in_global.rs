// args: --out return=-:16 --size 16
// Every cell adds to one global.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

int total;

int RS_KERNEL accumulate(uint32_t x) {
    total += x;  // faulty, finding
    rsAtomicAdd(&total, x);  // fixed
    return x;
}
