#include <llvm/IR/Verifier.h>

#include <lanewise/passes.h>
#include <lanewise/spirv/io.h>

#include "back/cpu/jit/compile.h"
#include "back/cpu/program.h"
#include "base/error.h"
#include "base/files.h"
#include "front/tgsi/compile.h"
#include "hooks/emitter.h"
#include "passes/one_entry.h"

namespace lanewise::codegen {
namespace {

Result<Names> replaced_by(const Hooks& hooks) {
  if (!hooks.load_input || !hooks.store_output) return error({}, "the hooks for inputs and outputs cannot be empty");
  Names names;
  for (const auto& [name, action] : hooks.actions) {
    const tgsi::Action* of_tgsi = tgsi::Actions::stock().find(name);
    const std::optional<SpirvOpcode> of_spirv = SpirvOpcode::named(name);
    if (of_tgsi == nullptr && !of_spirv) return error({}, "there is no opcode named '{}'", name);
    if (of_tgsi != nullptr ? is_control(*of_tgsi) : !of_spirv->is_operation())
      return unsupported(
          {}, "{} has no action to replace: control flow, declarations and addressing are the translator's", name);
    if (!action) return error({}, "the action of {} is empty", name);
    names.insert(name);
  }
  return names;
}

Result<cpu::Target> target_for(const Options& options) {
  if (options.width == 0) return error({}, "the width is 0, but must be a power of two up to 64");
  const bool is_generic = options.target == "generic";
  const cpu::CodeChoice choice =
      LW_TRY(cpu::CodeChoice::of({.target = is_generic ? "" : options.target, .width = options.width}));
  return is_generic ? cpu::Target() : choice.target;
}

llvm::Function* declare_function(llvm::Module& module, const std::string& name, const cpu::Target& target) {
  llvm::Function* function = cpu::codegen::declare(module, name, {llvm::PointerType::get(module.getContext(), 0)});
  if (target.cpu.empty()) {
    function->removeFnAttr("probe-stack");
  } else {
    function->addFnAttr("target-cpu", target.cpu);
    function->addFnAttr("target-features", target.features);
  }
  return function;
}

Result<Translation> translate_with(const spirv::Module& whole, Sites sites, Names replaced, llvm::LLVMContext& context,
                                   const Hooks& hooks, const Options& options) {
  const cpu::Target target = LW_TRY(target_for(options));
  const Settings settings = {options.width, target.machine, std::move(replaced), hooks.fetch_constant != nullptr};
  const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(whole, options.entry));
  using enum spv::ExecutionModel;
  if (entry.stage != GLCompute && entry.stage != Vertex && entry.stage != Fragment)
    return unsupported(whole.origin(), "only compute, vertex and fragment shaders are supported");
  spirv::Module module = LW_TRY(passes::one_stage(whole, entry.name, entry.stage));
  LW_TRY(passes::specialize(module, options.constants));
  Plan plan = LW_TRY(Plan::of(std::move(module), std::move(sites), settings));

  auto code = std::make_unique<llvm::Module>(options.function, context);
  llvm::Function& function = *declare_function(*code, options.function, target);
  plan.interface.scratch_bytes = LW_TRY(HookEmitter(hooks, settings, plan, function).define());
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(*code, &stream))
    return error(plan.interface.module.origin(), "the hooks made code that is not valid: {}",
                 llvm::StringRef(faults).rtrim().str());
  cpu::clean_up(*code);
  return Translation{std::move(code), plan.sites.ports(Site::Kind::input), plan.sites.ports(Site::Kind::output),
                     std::make_shared<Interface>(std::move(plan.interface))};
}

}  // namespace

Result<Translation> translate(const spirv::Module& module, llvm::LLVMContext& context, const Hooks& hooks,
                              const Options& options) {
  Names replaced = LW_TRY(replaced_by(hooks));
  LW_TRY(spirv::validate(module));
  return translate_with(module, {}, std::move(replaced), context, hooks, options);
}

Result<Translation> translate_tgsi(Source program, llvm::LLVMContext& context, const Hooks& hooks,
                                   const Options& options) {
  Names replaced = LW_TRY(replaced_by(hooks));
  Sites sites;
  const tgsi::Actions table = tgsi_table(replaced, sites);
  const spirv::Module module = LW_TRY(tgsi::compile(make_source(std::move(program.name), program.text),
                                                    {.actions = &table, .locates_by_register = true}));
  return translate_with(module, std::move(sites), std::move(replaced), context, hooks, options);
}

}  // namespace lanewise::codegen
