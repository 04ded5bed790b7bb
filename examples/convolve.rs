// lanewise run convolve.rs --in source=photo.png --set weights=0,-1,0,-1,5,-1,0,-1,0 --out return=out.png
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

rs_allocation source;
float weights[9];

// A kernel in the old style, which takes its cells by pointer.
void root(uchar4 *out, int x, int y) {
    const int right = rsAllocationGetDimX(source) - 1, bottom = rsAllocationGetDimY(source) - 1;
    float4 sum = 0.5f;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            const uchar4 pixel = rsGetElementAt_uchar4(source, clamp(x + column - 1, 0, right), clamp(y + row - 1, 0, bottom));
            sum += convert_float4(pixel) * weights[3 * row + column];
        }
    }
    *out = convert_uchar4(clamp(sum, 0.f, 255.f));
}
