// lanewise run yuv.rs --in frame=frame.npy --size 64,48 --out return=out.png
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

// As from a camera, in NV21's order. It is half as high again as the picture.
rs_allocation frame;

uchar4 RS_KERNEL to_rgb(uint32_t x, uint32_t y) {
    return rsYuvToRGBA_uchar4(rsGetElementAtYuv_uchar_Y(frame, x, y), rsGetElementAtYuv_uchar_U(frame, x, y),
                              rsGetElementAtYuv_uchar_V(frame, x, y));
}
