#include "back/cpu/compiler.h"

#include "back/cpu/jit/compile.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"

namespace lanewise::cpu {
namespace {

// Between two looks at the request to stop, for a kernel with no loop that looks itself.
constexpr uint64_t invocations_per_chunk = uint64_t{1} << 22;

std::vector<codegen::Part> parts_of(const lane::Kernel& kernel) {
  if (kernel.interior == nullptr) return {codegen::Part::whole};
  return {codegen::Part::interior, codegen::Part::all_but_interior};
}

MachineCode collect(const lane::Kernel& kernel, std::vector<std::future<Compiled>>& parts) {
  MachineCode code;
  code.facts.joined_groups = kernel.placement.joined_groups;
  // A workgroup that waits for the one before it would hold up the whole of a long chunk.
  code.facts.most_tiles_at_once = may_wait_for_others(kernel) ? 1 : invocations_per_chunk / kernel.tile_invocations();
  for (std::future<Compiled>& part : parts) {
    Compiled compiled = part.get();
    code.facts.scratch_bytes = std::max(code.facts.scratch_bytes, compiled.scratch_bytes);
    code.objects.push_back(std::move(compiled.bytes));
  }
  return code;
}

// The facts, then each object after its size. Only the build that wrote an entry reads it, and only if it is whole.
std::string as_entry(const MachineCode& code) {
  std::string entry;
  const auto append = [&](const auto& value) { entry.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(code.facts);
  for (const std::string& object : code.objects) {
    append(object.size());
    entry += object;
  }
  return entry;
}

MachineCode from_entry(std::string_view entry) {
  const auto take = [&](auto& value) {
    entry.remove_prefix(entry.copy(reinterpret_cast<char*>(&value), sizeof value));
  };
  MachineCode code;
  take(code.facts);
  for (size_t size = 0; !entry.empty(); entry.remove_prefix(size)) {
    take(size);
    code.objects.emplace_back(entry.substr(0, size));
  }
  return code;
}

}  // namespace

// Holds one of the cores. A std::counting_semaphore of GCC 12 can miss a release.
class Compiler::Turn {
 public:
  explicit Turn(Compiler& compiler) : compiler_(compiler) {
    std::unique_lock lock(compiler.mutex_);
    compiler.core_freed_.wait(lock, [&] { return compiler.free_cores_ > 0; });
    --compiler.free_cores_;
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(compiler_.mutex_);
    ++compiler_.free_cores_;
    compiler_.core_freed_.notify_one();
  }

 private:
  Compiler& compiler_;
};

Result<std::future<MachineCode>> Compiler::start(const Program& program, const Variant& variant) {
  const Fingerprint key = cache_ ? program.fingerprint(variant) : Fingerprint();
  if (std::optional<std::string> entry = cache_ ? cache_->find(key) : std::nullopt) {
    return std::async(std::launch::deferred, from_entry, std::move(*entry));
  }

  const auto kernel = std::make_shared<const lane::Kernel>(LW_TRY(program.optimized(variant)));
  // With both flags, work for which there is no thread is done by whoever waits for it.
  const std::launch where = has_spare_cores_ ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::vector<std::future<Compiled>> parts;
  for (const codegen::Part part : parts_of(*kernel)) {
    parts.push_back(std::async(where, [this, kernel, part, target = program.code.target] {
      const Turn turn(*this);
      return compile({{kernel.get(), kernel_symbol, part}}, target, Output::object);
    }));
  }
  return std::async(std::launch::deferred, [this, kernel, key, parts = std::move(parts)]() mutable {
    MachineCode code = collect(*kernel, parts);
    if (cache_) cache_->store(key, as_entry(code));
    return code;
  });
}

}  // namespace lanewise::cpu
