#include "back/cpu/cpu_device.h"

#include <algorithm>
#include <mutex>

#include <fmt/ranges.h>

#include "back/cpu/compiler.h"
#include "back/cpu/host.h"
#include "back/cpu/jit/loader.h"
#include "base/error.h"
#include "raster/renderer.h"
#include "runtime/memory.h"
#include "runtime/workers.h"

namespace lanewise::cpu {
namespace {

class CpuKernel : public Kernel {
 public:
  CpuKernel(Program program, Workers& workers, Compiler& compiler, std::shared_ptr<CodeStore> store)
      : program_(std::move(program)), workers_(workers), compiler_(compiler), store_(std::move(store)) {}

  const spirv::Module& module() const override { return program_.module; }
  const spirv::EntryPoint& entry_point() const override { return program_.entry; }

  // Finds what is not supported before any dispatch. Code for images has to wait until their formats are known.
  Result<> build(bool may_compile) {
    const Variant variant = default_variant(module(), entry_point());
    const bool is_settled = std::ranges::all_of(entry_point().resources, [](const spirv::Resource& resource) {
      return resource.count != 0 && is_buffer(resource);
    });
    if (is_settled) {
      started_.emplace(variant, LW_TRY(compiler_.start(program_, variant, store_.get(), may_compile)));
    } else {
      LW_TRY(program_.lowered(variant));
    }
    return {};
  }

  Result<> make_ready(const Bindings& bindings) override {
    const std::lock_guard lock(mutex_);
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    LW_TRY(code_for(variant_for(entry_point(), bindings)));
    return {};
  }

  Result<> dispatch(const Bindings& bindings, const Dispatch& dispatch) override {
    const std::lock_guard lock(mutex_);
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    Code& code = *LW_TRY(code_for(variant_for(entry_point(), bindings)));

    DispatchControl unwatched;
    DispatchControl& control = dispatch.control != nullptr ? *dispatch.control : unwatched;
    const SlotTable slots(needs_, entry_point(), bindings, dispatch.groups);
    HostServices services(module(), dispatch);
    Arguments arguments = {slots.slots(), &control.stop_requested, dispatch.groups, services.host()};
    arguments.tiles[0] = (uint64_t{dispatch.groups[0]} + code.joined_groups - 1) / code.joined_groups;
    uint64_t tiles = uint64_t{arguments.tiles[0]} * arguments.tiles[1];
    if (__builtin_mul_overflow(tiles, arguments.tiles[2], &tiles)) {
      return error(module().origin(), "the dispatch has 2^64 workgroups or more");
    }

    workers_.run(tiles, code.chunking, control, [&](uint32_t worker, uint64_t first, uint64_t end) {
      code.loaded.function()(&arguments, code.scratch[worker].data(), first, end);
      control.groups_done += (end - first) * (code.joined_groups - 1);
    });
    if (control.stop_requested != 0) return failure(Failure::cancelled, module().origin(), "the dispatch was stopped");
    return {};
  }

  Result<std::unique_ptr<RowRunner>> open_rows(const Bindings& bindings, const Dispatch& dispatch) override {
    const std::lock_guard lock(mutex_);
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    return std::make_unique<Rows>(*this, *LW_TRY(code_for(variant_for(entry_point(), bindings))), bindings, dispatch);
  }

 private:
  struct Code {
    LoadedCode loaded;
    uint64_t joined_groups = 1;
    Workers::Chunking chunking;
    std::vector<Memory> scratch;  // by worker
  };

  // A row for each worker.
  class Rows : public RowRunner {
   public:
    Rows(const CpuKernel& kernel, Code& code, const Bindings& bindings, Dispatch dispatch)
        : code_(code),
          dispatch_(std::move(dispatch)),
          slots_(kernel.needs_, kernel.entry_point(), bindings, dispatch_.groups),
          services_(kernel.module(), dispatch_),
          arguments_{slots_.slots(), &dispatch_.control->stop_requested, dispatch_.groups, services_.host()} {
      arguments_.tiles[0] = tiles_for(dispatch_.groups[0]);
    }

    void run(uint32_t row, uint32_t groups) override {
      const uint64_t first = uint64_t{row} * arguments_.tiles[0];
      code_.loaded.function()(&arguments_, code_.scratch[row].data(), first, first + tiles_for(groups));
    }
    Result<> outcome() const override { return {}; }

   private:
    uint64_t tiles_for(uint32_t groups) const { return (groups + code_.joined_groups - 1) / code_.joined_groups; }

    Code& code_;
    Dispatch dispatch_;
    SlotTable slots_;
    HostServices services_;
    Arguments arguments_;
  };

  Result<Code*> code_for(const Variant& variant) {
    if (const auto found = variants_.find(variant); found != variants_.end()) return &found->second;

    auto early = started_.extract(variant);
    const FutureCode future = early ? early.mapped() : LW_TRY(compiler_.start(program_, variant, store_.get()));
    const auto [facts, objects] = MachineCode::from_entry(future.get());
    Code code = {LW_TRY(LoadedCode::load(objects)), facts.joined_groups, {.largest = facts.most_tiles_at_once}};
    while (code.scratch.size() < workers_.count()) {
      code.scratch.push_back(LW_TRY(Memory::allocate(facts.scratch_bytes)));
    }
    return &variants_.emplace(variant, std::move(code)).first->second;
  }

  Program program_;
  ModuleNeeds needs_ = {program_.module, program_.entry};
  Workers& workers_;
  Compiler& compiler_;
  std::shared_ptr<CodeStore> store_;
  std::mutex mutex_;
  std::map<Variant, FutureCode> started_;
  std::map<Variant, Code> variants_;
};

class CpuDevice : public Device {
 public:
  CpuDevice(const DeviceOptions& options, CodeChoice code, std::optional<DiskCache> cache)
      : subgroup_size_(options.subgroup_size),
        code_(std::move(code)),
        workers_(options.threads),
        compiler_(workers_.count(), std::move(cache)) {}

  std::string name() const override { return "cpu"; }

  std::string description() const override {
    return fmt::format("vector code for {}, {} bits wide, on {} thread{}", code_.target.cpu,
                       code_.target.machine.vector_bits, workers_.count(), workers_.count() == 1 ? "" : "s");
  }

  SubgroupSizes subgroup_sizes() const override { return {.usual = subgroup_size_}; }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override {
    auto kernel = std::make_unique<CpuKernel>(LW_TRY(Program::prepare(module, options, code_, subgroup_size_)),
                                              workers_, compiler_, options.store);
    LW_TRY(kernel->build(options.may_compile));
    return kernel;
  }

  Result<std::unique_ptr<Renderer>> create_renderer(const StageCode& vertex, const StageCode& fragment) override {
    return raster::create_renderer(*this, workers_, vertex, fragment);
  }

 private:
  uint32_t subgroup_size_;
  CodeChoice code_;
  Workers workers_;
  Compiler compiler_;
};

}  // namespace

Result<std::unique_ptr<Device>> create_device(const DeviceOptions& options, const CodeOptions& code) {
  CodeChoice choice = LW_TRY(CodeChoice::of(code));
  const std::vector<std::string>& lacking = choice.target.lacking;
  if (!lacking.empty()) {
    return unsupported({}, "this CPU cannot run code for {}: it lacks {}", code.target, fmt::join(lacking, ", "))
        .note({}, "'lanewise compile' makes code for any target");
  }
  return std::make_unique<CpuDevice>(options, std::move(choice), code.uses_cache ? DiskCache::of_user() : std::nullopt);
}

Result<std::string> list_code(const spirv::Module& module, const KernelOptions& options, const CodeOptions& code,
                              Listing listing) {
  const Program program = LW_TRY(Program::prepare(module, options, LW_TRY(CodeChoice::of(code))));
  return program.listing(default_variant(program.module, program.entry), listing);
}

}  // namespace lanewise::cpu
