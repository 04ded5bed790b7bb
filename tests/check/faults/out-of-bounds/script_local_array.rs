// args: --out return=-:8 --size 8
// The loop runs once too often.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

int RS_KERNEL powers(uint32_t x) {
    int table[4];
    int power = 1;
    for (int n = 0; n <= 4; n++) {  // faulty
    for (int n = 0; n < 4; n++) {  // fixed
        table[n] = power;  // finding
        power *= 3;
    }
    return table[x % 4];
}
