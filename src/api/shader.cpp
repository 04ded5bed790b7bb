// The public Shader: a kernel with a device of its own.
#include <algorithm>

#include <lanewise/run.h>

#include "api/bound_kernel.h"
#include "api/devices.h"
#include "api/load.h"
#include "base/error.h"
#include "runtime/watchdog.h"

namespace lanewise {

struct Shader::State {
  // Errors are about this shader, unless they know better.
  template <typename T>
  Result<T> placed(Result<T> result) const {
    return located(std::move(result), origin);
  }

  Result<> prepare(const spirv::Module& module, const ShaderOptions& options) {
    const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(module, options.entry));
    const auto other = std::ranges::find_if_not(entry.resources, is_buffer);
    if (entry.stage == spv::ExecutionModel::GLCompute && other != entry.resources.end()) {
      return unsupported({}, "the shader uses {}, and the library binds only buffers", describe(*other));
    }
    const bool is_chosen = options.subgroup_size != ShaderOptions().subgroup_size;
    const KernelOptions kernel_options = {.entry = options.entry,
                                          .subgroup_size = is_chosen ? options.subgroup_size : 0};
    device = LW_TRY(open_device(options.device, {options.subgroup_size, options.threads}));
    bound = LW_TRY(BoundKernel::create(*device, module, kernel_options, options.constants));
    return {};
  }

  Location origin;
  std::unique_ptr<Device> device;
  std::optional<BoundKernel> bound;
};

Shader::Shader(std::unique_ptr<State> state) : state_(std::move(state)) {}
Shader::Shader(Shader&&) noexcept = default;
Shader& Shader::operator=(Shader&&) noexcept = default;
Shader::~Shader() = default;

Result<Shader> Shader::load(const std::filesystem::path& path, const ShaderOptions& options) {
  const LoadOptions load_options = {.defines = options.defines, .include_folders = options.include_folders};
  const spirv::Module loaded = LW_TRY(load_module(path, load_options));
  return create(loaded, options);
}

Result<Shader> Shader::create(const spirv::Module& module, const ShaderOptions& options) {
  LW_TRY(spirv::validate(module));
  auto state = std::make_unique<State>();
  state->origin = module.origin();
  LW_TRY(state->placed(state->prepare(module, options)));
  return Shader(std::move(state));
}

const spirv::Module& Shader::module() const { return state_->bound->kernel().module(); }
const spirv::EntryPoint& Shader::entry_point() const { return state_->bound->kernel().entry_point(); }

Result<> Shader::bind(std::string_view name, MemoryView memory, uint32_t index) {
  const auto [set, binding] = LW_TRY(state_->placed(state_->bound->find_buffer(name)));
  return bind(set, binding, memory, index);
}

Result<> Shader::bind(uint32_t set, uint32_t binding, MemoryView memory, uint32_t index) {
  return state_->placed(state_->bound->bind({set, binding}, index, memory));
}

Result<uint64_t> Shader::expose(MemoryView memory) { return state_->placed(state_->bound->expose(memory)); }

Result<> Shader::set(std::string_view name, AnyNumber value) {
  return set(name, std::initializer_list<AnyNumber>{value});
}

Result<> Shader::set(std::string_view name, std::initializer_list<AnyNumber> values) {
  return state_->placed(state_->bound->push_constants().set(name, {values.begin(), values.size()}));
}

Result<> Shader::set_push_constants(std::span<const std::byte> bytes) {
  return state_->placed(state_->bound->push_constants().set_all(bytes));
}

Result<> Shader::dispatch(uint32_t x, uint32_t y, uint32_t z, const DispatchOptions& options) {
  DispatchControl control;
  const Watchdog watchdog(control, options.timeout);
  const Result<> result = state_->bound->dispatch({{x, y, z}, &control, options.print});
  return state_->placed(result ? result : watchdog.explain(result.error()));
}

}  // namespace lanewise
