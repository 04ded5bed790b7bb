// lanewise run saturate.rs --in in=photo.png --set amount=1.4 --out return=out.png
#pragma version(1)
#pragma rs java_package_name(lanewise.examples)
#pragma rs_fp_relaxed

float amount = 1.f;
static const float3 luma = {0.299f, 0.587f, 0.114f};

uchar4 RS_KERNEL saturate(uchar4 in) {
    float4 colour = rsUnpackColor8888(in);
    colour.rgb = mix((float3)dot(colour.rgb, luma), colour.rgb, amount);
    return rsPackColorTo8888(colour);
}
