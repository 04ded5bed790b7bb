#include "back/cpu/program.h"

#include <bit>

#include <lanewise/passes.h>
#include <lanewise/spirv/io.h>

#include "back/cpu/jit/compile.h"
#include "back/cpu/lower/lower.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"
#include "runtime/features.h"

namespace lanewise::cpu {
namespace {

constexpr uint32_t widest_batch = 64;

// Structs are taken apart by position here, so that one with a new member does not compile until it is added.
void add_element(Fingerprint& print, const Variant::Element& element) {
  const auto& [format, swizzles, has_mips, sampler] = element;
  const auto& [magnify, minify, mipmap, address, border, compare, normalized, bias, min_lod, max_lod] = sampler;
  const auto& [bytes, channels, has_depth, has_stencil, shared_exponent] = format;
  const auto add = [&](auto... values) { (print.add(values), ...); };
  add(has_mips, magnify, minify, mipmap, border, compare, normalized, bias, min_lod, max_lod);
  add(bytes, has_depth, has_stencil, shared_exponent);
  for (const auto& [bits, offset, encoding] : channels) add(bits, offset, encoding);
  std::apply(add, swizzles);
  std::apply(add, address);
}

}  // namespace

Result<CodeChoice> CodeChoice::of(const CodeOptions& options) {
  if (options.width != 0 && (!std::has_single_bit(options.width) || options.width > widest_batch)) {
    return error({}, "the width is {}, but must be a power of two up to {}", options.width, widest_batch);
  }
  return CodeChoice{LW_TRY(find_target(options.target)), options.width};
}

Result<Program> Program::prepare(const spirv::Module& module, const KernelOptions& options, const CodeChoice& code,
                                 uint32_t usual_subgroup_size) {
  const uint32_t size = options.subgroup_size != 0 ? options.subgroup_size : usual_subgroup_size;
  LW_TRY(check_subgroup_size(size));
  Program program = {.module = module.clone(), .subgroup_size = size, .code = code};
  const spirv::Id function = LW_TRY(spirv::find_entry_point(module, options.entry)).function;
  LW_TRY(passes::specialize(program.module, options.specialization, function));
  program.entry = LW_TRY(spirv::find_entry_point(program.module, options.entry));
  return program;
}

Result<lane::Kernel> Program::lowered(const Variant& variant) const {
  return lower(module, entry, subgroup_size, variant, code.target.machine);
}

Result<lane::Kernel> Program::optimized(const Variant& variant) const {
  return optimize(LW_TRY(lowered(variant)), code.target.machine, code.width);
}

Result<std::string> Program::listing(const Variant& variant, Listing listing) const {
  const lane::Kernel kernel = LW_TRY(optimized(variant));
  if (listing == Listing::lane_ir) return to_string(kernel);
  const Output output = listing == Listing::llvm_ir ? Output::llvm_ir : Output::assembly;
  return compile({{&kernel, kernel_symbol}}, code.target, output).bytes;
}

Fingerprint Program::fingerprint(const Variant& variant) const {
  const auto& [target, width] = code;
  Fingerprint print = Fingerprint::of(spirv::write_binary(module), entry.name, entry.function, subgroup_size, width,
                                      target.architecture, target.cpu, target.features);
  const auto& [resources] = variant;
  for (const std::vector<Variant::Element>& elements : resources) {
    print.add(elements.size());
    for (const Variant::Element& element : elements) add_element(print, element);
  }
  return print;
}

}  // namespace lanewise::cpu
