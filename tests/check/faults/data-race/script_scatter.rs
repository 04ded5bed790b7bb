// args: --out bytes=-:16 --out return=-:16 --size 16
// Two cells set each byte. In the twin, four cells set neighbouring bytes of each word.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

rs_allocation bytes;

int RS_KERNEL scatter(uint32_t x) {
    rsSetElementAt_uchar(bytes, (uchar)x, x / 2);  // faulty, finding
    rsSetElementAt_uchar(bytes, (uchar)x, 15 - x);  // fixed
    return x;
}
