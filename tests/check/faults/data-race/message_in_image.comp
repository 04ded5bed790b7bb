// args: --out picture=-:2x2 --out ready=- --out received=- --groups 2
// The release names buffers, and the data is in an image.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 1) in;
layout(binding = 0, r32ui) devicecoherent uniform uimage2D picture;
layout(binding = 1) buffer Flag { uint ready; };
layout(binding = 2) buffer Result { uint received; };
const int both = gl_StorageSemanticsBuffer | gl_StorageSemanticsImage;
void main() {
    if (gl_WorkGroupID.x == 0) {
        imageStore(picture, ivec2(1, 1), uvec4(42));  // other
        atomicStore(ready, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);  // faulty
        atomicStore(ready, 1u, gl_ScopeDevice, both, gl_SemanticsRelease);  // fixed
    } else {
        while (atomicLoad(ready, gl_ScopeDevice, both, gl_SemanticsAcquire) == 0) {}
        received = imageLoad(picture, ivec2(1, 1)).x;  // finding: picture
    }
}
