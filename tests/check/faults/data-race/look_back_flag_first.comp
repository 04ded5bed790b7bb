// args: --out prefix=-:4 --out status=-:4 --groups 4
// A chained scan announces its prefix before storing it.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 1) in;
layout(binding = 0) devicecoherent buffer Prefix { uint prefix[]; };
layout(binding = 1) buffer Status { uint status[]; };
void main() {
    uint part = gl_WorkGroupID.x;
    uint sum = part + 1;
    if (part > 0) {
        while (atomicLoad(status[part - 1], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 0) {}
        sum += prefix[part - 1];  // other
    }
    atomicStore(status[part], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);  // faulty
    prefix[part] = sum;  // finding: prefix[
    atomicStore(status[part], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);  // fixed
}
