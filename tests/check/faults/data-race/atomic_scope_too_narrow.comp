// args: --out hits=-:3 --groups 2
// Atomics of workgroup scope serve a workgroup's own counter, but not the common one.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 8) in;
layout(binding = 0) buffer Hits { uint hits[]; };
void main() {
    atomicAdd(hits[1 + gl_WorkGroupID.x], 1, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
    atomicAdd(hits[0], 1, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);  // faulty, finding: hits[
    atomicAdd(hits[0], 1, gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed);  // fixed
}
