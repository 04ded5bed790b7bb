// The public Shader: names and checks in front of a device's kernel.
#include <algorithm>

#include <lanewise/run.h>

#include "api/devices.h"
#include "api/load.h"
#include "api/numbers.h"
#include "api/push_constants.h"
#include "base/error.h"
#include "base/limits.h"
#include "runtime/watchdog.h"
#include "spirv/grammar.h"

namespace lanewise {
namespace {

bool is_bindable(const spirv::Resource& resource) {
  return resource.kind == spirv::ResourceKind::storage_buffer || resource.kind == spirv::ResourceKind::uniform_buffer;
}

Result<> check_can_run(const spirv::EntryPoint& entry) {
  if (entry.stage != spv::ExecutionModel::GLCompute) {
    return unsupported({}, "'{}' is a {} shader, and only compute shaders can run", entry.name,
                       spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(entry.stage)));
  }
  const auto other = std::ranges::find_if_not(entry.resources, is_bindable);
  if (other == entry.resources.end()) return {};
  return unsupported({}, "the shader uses {}, and the library binds only buffers", describe(*other));
}

Result<std::map<uint32_t, uint64_t>> bits_by_spec_id(const spirv::Module& module, const ShaderOptions& options) {
  const std::vector<spirv::SpecConstant> declared = spirv::spec_constants(module);
  std::map<uint32_t, uint64_t> values;
  for (const auto& given : options.constants) {
    const std::string& name = given.first;
    const auto constant = std::ranges::find_if(declared, [&](const spirv::SpecConstant& each) {
      return (!name.empty() && name == each.name) || name == std::to_string(each.spec_id);
    });
    if (constant == declared.end()) return error({}, "the shader has no specialisation constant '{}'", name);
    const uint64_t bits = LW_TRY(bits_of_number(given.second, constant->type, name));
    if (!values.emplace(constant->spec_id, bits).second) {
      return error({}, "the specialisation constant {} is given twice", constant->spec_id);
    }
  }
  return values;
}

bool goes_by(const spirv::Module& module, const spirv::Resource& resource, std::string_view name) {
  if (name.empty()) return false;
  if (name == resource.name || name == resource.block_name) return true;
  return module.at(resource.type).operand_count() == 1 && name == module.member_name(resource.type, 0);
}

Result<Buffer> as_buffer(MemoryView memory) {
  if (memory.bytes.size() > limits::buffer_bytes) {
    return unsupported({}, "the memory has {} bytes, and the limit is {}", memory.bytes.size(), limits::buffer_bytes);
  }
  // An empty vector has no address, and a buffer with none counts as unbound.
  alignas(uint64_t) static std::byte nowhere;
  if (memory.bytes.empty()) return Buffer(&nowhere, size_t{0});
  return Buffer(const_cast<std::byte*>(memory.bytes.data()), memory.bytes.size());
}

Result<> check_suits(const spirv::Resource& resource, uint32_t alignment, MemoryView memory, uint32_t index) {
  const uint32_t count = resource.count > 0 ? resource.count : limits::array_descriptors;
  if (index >= count) return error({}, "{} has no element {}", describe(resource), index);
  if (memory.is_const && resource.writable && resource.kind == spirv::ResourceKind::storage_buffer) {
    return error({}, "the shader may write to {}, but the memory is const", describe(resource));
  }
  if (!memory.bytes.empty() && reinterpret_cast<uintptr_t>(memory.bytes.data()) % alignment != 0) {
    return error({}, "the memory for {} must be aligned to {} bytes", describe(resource), alignment);
  }
  return {};
}

}  // namespace

struct Shader::State {
  // Errors are about this shader, unless they know better.
  template <typename T>
  Result<T> placed(Result<T> result) const {
    if (result) return result;
    Error problem = std::move(result).error();
    Location& place = problem.diagnostics.front().location;
    if (!place.source) place = origin;
    return problem;
  }

  Result<> prepare(const spirv::Module& module, const ShaderOptions& options) {
    const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(module, options.entry));
    LW_TRY(check_can_run(entry));
    const bool is_chosen = options.subgroup_size != ShaderOptions().subgroup_size;
    const KernelOptions kernel_options = {options.entry, LW_TRY(bits_by_spec_id(module, options)),
                                          is_chosen ? options.subgroup_size : 0};
    device = LW_TRY(open_device(options.device, {options.subgroup_size, options.threads}));
    kernel = LW_TRY(device->create_kernel(module, kernel_options));
    push_constants = LW_TRY(PushConstants::of(kernel->module(), kernel->entry_point()));
    buffers = spirv::declared_resources(kernel->module());
    std::erase_if(buffers, [](const spirv::Resource& resource) { return !is_bindable(resource); });
    return {};
  }

  Error with_buffers_listed(Error problem) const {
    for (const spirv::Resource& each : buffers)
      problem.diagnostics.push_back({Severity::note, {}, "it has " + describe(each)});
    return problem;
  }

  Result<> bind(std::string_view name, MemoryView memory, uint32_t index) {
    const spirv::Resource* found = nullptr;
    for (const spirv::Resource& each : buffers) {
      if (!goes_by(kernel->module(), each, name)) continue;
      if (found != nullptr && (found->set != each.set || found->binding != each.binding)) {
        return error({}, "'{}' could be {} or {}", name, describe(*found), describe(each));
      }
      found = &each;
    }
    if (found == nullptr) return with_buffers_listed(error({}, "the shader has no buffer named '{}'", name));
    return bind(found->set, found->binding, memory, index);
  }

  Result<> bind(uint32_t set, uint32_t binding, MemoryView memory, uint32_t index) {
    const auto is_there = [&](const spirv::Resource& each) { return each.set == set && each.binding == binding; };
    if (std::ranges::none_of(buffers, is_there)) {
      return with_buffers_listed(error({}, "the shader has no buffer at set {}, binding {}", set, binding));
    }
    // Several variables may share a binding, and the memory must suit each one that is used.
    bool is_used = false;
    for (const spirv::Resource& each : kernel->entry_point().resources) {
      if (!is_there(each)) continue;
      const spirv::Layout block(kernel->module(), each.type, spirv::Packing::decorated);
      LW_TRY(check_suits(each, std::max(block.alignment(), 1U), memory, index));
      is_used = true;
    }
    const Buffer buffer = LW_TRY(as_buffer(memory));
    if (is_used) bindings.bind(set, binding, {.buffer = buffer}, index);
    return {};
  }

  Result<uint64_t> expose(MemoryView memory) {
    if (memory.is_const) return error({}, "a shader may write through a device address, but the memory is const");
    const Buffer buffer = LW_TRY(as_buffer(memory));
    const uint64_t address = LW_TRY(device->address_of(buffer));
    bindings.addressable.push_back(buffer);
    return address;
  }

  Result<> dispatch(const std::array<uint32_t, 3>& groups, const DispatchOptions& options) {
    bindings.push_constants = LW_TRY(push_constants.bytes());
    LW_TRY(check_bindings(kernel->module(), kernel->entry_point(), bindings));
    DispatchControl control;
    const Watchdog watchdog(control, options.timeout);
    const Result<> result = kernel->dispatch(bindings, {groups, &control, options.print});
    return result ? result : watchdog.explain(result.error());
  }

  Location origin;
  std::unique_ptr<Device> device;
  std::unique_ptr<Kernel> kernel;
  std::vector<spirv::Resource> buffers;  // used or not
  Bindings bindings;
  PushConstants push_constants;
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

const spirv::Module& Shader::module() const { return state_->kernel->module(); }
const spirv::EntryPoint& Shader::entry_point() const { return state_->kernel->entry_point(); }

Result<> Shader::bind(std::string_view name, MemoryView memory, uint32_t index) {
  return state_->placed(state_->bind(name, memory, index));
}

Result<> Shader::bind(uint32_t set, uint32_t binding, MemoryView memory, uint32_t index) {
  return state_->placed(state_->bind(set, binding, memory, index));
}

Result<uint64_t> Shader::expose(MemoryView memory) { return state_->placed(state_->expose(memory)); }

Result<> Shader::set(std::string_view name, AnyNumber value) {
  return state_->placed(state_->push_constants.set(name, {&value, 1}));
}

Result<> Shader::set(std::string_view name, std::initializer_list<AnyNumber> values) {
  return state_->placed(state_->push_constants.set(name, {values.begin(), values.size()}));
}

Result<> Shader::set_push_constants(std::span<const std::byte> bytes) {
  return state_->placed(state_->push_constants.set_all(bytes));
}

Result<> Shader::dispatch(uint32_t x, uint32_t y, uint32_t z, const DispatchOptions& options) {
  return state_->placed(state_->dispatch({x, y, z}, options));
}

}  // namespace lanewise
