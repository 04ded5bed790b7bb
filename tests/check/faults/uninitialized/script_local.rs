// args: --out total=-:8 --out return=-:8 --size 8
// Odd cells never set the weight.
#pragma version(1)
#pragma rs java_package_name(lanewise.faults)

rs_allocation total;

int RS_KERNEL weigh(uint32_t x) {
    int weight;
    if (x % 2 == 0) weight = 3;
    else weight = 1;  // fixed
    rsSetElementAt_int(total, weight * 10, x);  // finding
    return x;
}
