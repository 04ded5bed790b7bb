#include "back/cpu/cpu_device.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include <fmt/ranges.h>

#include <lanewise/passes.h>

#include "back/cpu/host.h"
#include "back/cpu/jit/compile.h"
#include "back/cpu/jit/loader.h"
#include "back/cpu/lower/lower.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"
#include "runtime/memory.h"
#include "runtime/workers.h"

namespace lanewise::cpu {
namespace {

constexpr uint32_t widest_batch = 64;
// Between two looks at the request to stop, for a kernel with no loop that looks itself.
constexpr uint64_t invocations_per_chunk = uint64_t{1} << 22;

// A module that is ready to be compiled for any bindings.
struct Program {
  spirv::Module module;
  spirv::EntryPoint entry;
  uint32_t subgroup_size = 0;
  Target target;
  uint32_t width = 0;

  Result<lane::Kernel> lane_kernel(const Variant& variant) const {
    return optimize(LW_TRY(lower(module, entry, subgroup_size, variant, target.machine)), target.machine, width);
  }
};

Result<Target> target_for(const CodeOptions& code) {
  if (code.width != 0 && (!std::has_single_bit(code.width) || code.width > widest_batch)) {
    return error({}, "the width is {}, but must be a power of two up to {}", code.width, widest_batch);
  }
  return find_target(code.target);
}

Result<Program> prepare(const spirv::Module& module, const KernelOptions& options, uint32_t default_subgroup_size,
                        const Target& target, uint32_t width) {
  const uint32_t subgroup_size = options.subgroup_size != 0 ? options.subgroup_size : default_subgroup_size;
  if (!std::has_single_bit(subgroup_size) || subgroup_size > widest_batch) {
    return unsupported({}, "the subgroup size is {}, but must be a power of two up to {}", subgroup_size, widest_batch);
  }
  Program program = {.module = module.clone(), .subgroup_size = subgroup_size, .target = target, .width = width};
  const spirv::Id entry = LW_TRY(spirv::find_entry_point(module, options.entry)).function;
  LW_TRY(passes::specialize(program.module, options.specialization, entry));
  program.entry = LW_TRY(spirv::find_entry_point(program.module, options.entry));
  return program;
}

class CpuKernel : public Kernel {
 public:
  CpuKernel(Program program, Workers& workers) : program_(std::move(program)), workers_(workers) {}

  const spirv::Module& module() const override { return program_.module; }
  const spirv::EntryPoint& entry_point() const override { return program_.entry; }

  // Finds what is not supported before any dispatch. Code for images has to wait until their formats are known.
  Result<> build() {
    const Variant variant = default_variant(module(), entry_point());
    const bool is_settled = std::ranges::all_of(entry_point().resources, [](const spirv::Resource& resource) {
      return resource.count != 0 && resource.kind <= spirv::ResourceKind::uniform_buffer;
    });
    if (is_settled) {
      LW_TRY(code_for(variant));
    } else {
      LW_TRY(lower(module(), entry_point(), program_.subgroup_size, variant, program_.target.machine));
    }
    return {};
  }

  Result<> dispatch(const Bindings& bindings, const Dispatch& dispatch) override {
    const std::lock_guard lock(mutex_);
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    Code& code = *LW_TRY(code_for(variant_for(module(), entry_point(), bindings)));

    DispatchControl unwatched;
    DispatchControl& control = dispatch.control != nullptr ? *dispatch.control : unwatched;
    const SlotTable slots(module(), entry_point(), bindings, dispatch.groups);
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

 private:
  struct Code {
    LoadedCode loaded;
    uint32_t joined_groups = 1;
    Workers::Chunking chunking;
    std::vector<Memory> scratch;  // by worker
  };

  Result<Code*> code_for(const Variant& variant) {
    if (const auto found = variants_.find(variant); found != variants_.end()) return &found->second;

    const lane::Kernel kernel = LW_TRY(program_.lane_kernel(variant));
    const Compiled compiled = compile(kernel, program_.target, Output::object);
    Code code = {LW_TRY(LoadedCode::load(compiled.bytes)), kernel.placement.joined_groups};
    // A workgroup that waits for the one before it would hold up the whole of a long chunk.
    code.chunking.largest = may_wait_for_others(kernel) ? 1 : invocations_per_chunk / kernel.tile_invocations();
    while (code.scratch.size() < workers_.count())
      code.scratch.push_back(LW_TRY(Memory::allocate(compiled.scratch_bytes)));
    return &variants_.emplace(variant, std::move(code)).first->second;
  }

  Program program_;
  Workers& workers_;
  std::mutex mutex_;
  std::map<Variant, Code> variants_;
};

class CpuDevice : public Device {
 public:
  CpuDevice(const DeviceOptions& options, Target target, uint32_t width)
      : subgroup_size_(options.subgroup_size), target_(std::move(target)), width_(width), workers_(options.threads) {}

  std::string name() const override { return "cpu"; }

  std::string description() const override {
    return fmt::format("vector code for {}, {} bits wide, on {} thread{}", target_.cpu, target_.machine.vector_bits,
                       workers_.count(), workers_.count() == 1 ? "" : "s");
  }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override {
    auto kernel =
        std::make_unique<CpuKernel>(LW_TRY(prepare(module, options, subgroup_size_, target_, width_)), workers_);
    LW_TRY(kernel->build());
    return kernel;
  }

 private:
  uint32_t subgroup_size_;
  Target target_;
  uint32_t width_;
  Workers workers_;
};

}  // namespace

Result<std::unique_ptr<Device>> create_device(const DeviceOptions& options, const CodeOptions& code) {
  Target target = LW_TRY(target_for(code));
  if (!target.lacking.empty()) {
    return unsupported({}, "this CPU cannot run code for {}: it lacks {}", code.target, fmt::join(target.lacking, ", "))
        .note({}, "'lanewise compile' makes code for any target");
  }
  return std::make_unique<CpuDevice>(options, std::move(target), code.width);
}

Result<std::string> list_code(const spirv::Module& module, const KernelOptions& options, const CodeOptions& code,
                              Listing listing) {
  const Program program =
      LW_TRY(prepare(module, options, DeviceOptions().subgroup_size, LW_TRY(target_for(code)), code.width));
  const lane::Kernel kernel = LW_TRY(program.lane_kernel(default_variant(program.module, program.entry)));
  if (listing == Listing::lane_ir) return to_string(kernel);
  return compile(kernel, program.target, listing == Listing::llvm_ir ? Output::llvm_ir : Output::assembly).bytes;
}

}  // namespace lanewise::cpu
