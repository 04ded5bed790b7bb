#include "back/cpu/compiler.h"

#include <utility>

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

}  // namespace

MachineCode MachineCode::from_entry(std::string_view entry) {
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

Result<FutureCode> Compiler::start(const Program& program, const Variant& variant, CodeStore* store, bool may_compile) {
  const Fingerprint key = cache_ || store != nullptr ? program.fingerprint(variant) : Fingerprint();
  if (std::optional<FutureCode> kept = store != nullptr ? store->find(key) : std::nullopt) return *kept;
  FutureCode code;
  if (std::optional<std::string> entry = cache_ ? cache_->find(key) : std::nullopt) {
    code = ready_code(std::move(*entry));
  } else if (may_compile) {
    code = LW_TRY(compile_anew(program, variant, key));
  } else {
    return failure(Failure::cancelled, program.module.origin(), "the shader would have to be compiled");
  }
  if (store != nullptr) store->add(key, code);
  return code;
}

Result<FutureCode> Compiler::compile_anew(const Program& program, const Variant& variant, const Fingerprint& key) {
  auto kernel = std::make_shared<const lane::Kernel>(LW_TRY(program.optimized(variant)));
  // With both flags, work for which there is no thread is done by whoever waits for it.
  const std::launch where = has_spare_cores_ ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::vector<std::future<Compiled>> parts;
  for (const codegen::Part part : parts_of(*kernel)) {
    // It is named so as to be copied: libstdc++ would move it to the thread that fails, and then defer what is left.
    const auto work = [this, kernel, part, target = program.code.target] {
      const Turn turn(*this);
      return compile({{kernel.get(), kernel_symbol, part}}, target, Output::object);
    };
    parts.push_back(std::async(where, work));
  }
  // A store may keep the future for long, so this lets go of all that it has.
  const auto finish = [this](std::shared_ptr<const lane::Kernel>&& made_from, std::vector<std::future<Compiled>>&& made,
                             Fingerprint&& name) {
    std::string entry = as_entry(collect(*std::exchange(made_from, nullptr), made));
    if (cache_) cache_->store(std::exchange(name, {}), entry);
    return entry;
  };
  return std::async(std::launch::deferred, finish, std::move(kernel), std::move(parts), key).share();
}

}  // namespace lanewise::cpu
