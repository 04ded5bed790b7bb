// A shader that is ready to be compiled for any bindings: what the device, listings and object files start from.
#pragma once

#include "back/cpu/arguments.h"
#include "back/cpu/cpu_device.h"
#include "back/cpu/jit/target.h"
#include "back/cpu/lane/ir.h"
#include "runtime/fingerprint.h"

namespace lanewise::cpu {

// What CodeOptions ask for, once checked.
struct CodeChoice {
  Target target;
  uint32_t width = 0;

  static Result<CodeChoice> of(const CodeOptions& options);
};

struct Program {
  spirv::Module module;  // specialised
  spirv::EntryPoint entry;
  uint32_t subgroup_size = 0;
  CodeChoice code;

  // Where `options` leave the subgroup size open, it is `usual_subgroup_size`.
  static Result<Program> prepare(const spirv::Module& module, const KernelOptions& options, const CodeChoice& code,
                                 uint32_t usual_subgroup_size = DeviceOptions().subgroup_size);

  Result<lane::Kernel> lowered(const Variant& variant) const;
  Result<lane::Kernel> optimized(const Variant& variant) const;
  Result<std::string> listing(const Variant& variant, Listing listing) const;

  // Of everything here that affects the code.
  Fingerprint fingerprint(const Variant& variant) const;
};

}  // namespace lanewise::cpu
