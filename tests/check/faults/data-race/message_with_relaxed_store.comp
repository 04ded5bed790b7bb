// args: --out payload=- --out ready=- --out received=- --groups 2
// An acquiring load needs a releasing store.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 1) in;
layout(binding = 0) devicecoherent buffer Payload { uint payload; };
layout(binding = 1) buffer Flag { uint ready; };
layout(binding = 2) buffer Result { uint received; };
void main() {
    if (gl_WorkGroupID.x == 0) {
        payload = 42;  // other
        atomicStore(ready, 1u, gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed);  // faulty
        atomicStore(ready, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);  // fixed
    } else {
        while (atomicLoad(ready, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 0) {}
        received = payload;  // finding: payload
    }
}
