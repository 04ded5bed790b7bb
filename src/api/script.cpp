// The public Script: the caller's numbers and views in front of an instance.
#include <lanewise/script.h>

#include "api/devices.h"
#include "api/host_device.h"
#include "api/load.h"
#include "api/numbers.h"
#include "base/error.h"
#include "runtime/watchdog.h"
#include "script/instance.h"
#include "script/parts.h"

namespace lanewise {

struct Script::State {
  template <typename T>
  Result<T> placed(Result<T> result) const {
    return located(std::move(result), origin);
  }

  template <typename Work>
  Result<> supervised(const DispatchOptions& options, const Work& work) {
    DispatchControl control;
    const Watchdog watchdog(control, options.timeout);
    const Result<> result = work(Dispatch{.control = &control, .print = options.print});
    return result ? result : located(watchdog.explain(result.error()), origin);
  }

  Result<script::Block> block_of(const Allocation& allocation) {
    const auto start = reinterpret_cast<uintptr_t>(instance->heap().whole().data());
    const std::optional<script::Block> block =
        instance->heap().holding(reinterpret_cast<uintptr_t>(allocation.bytes.data()) - start);
    if (block && block->bytes.data() == allocation.bytes.data() && block->record.cell_bytes > 0) return *block;
    return error(origin, "the allocation is not one of this script's");
  }

  Result<uint32_t> handle_named(std::string_view name) const {
    if (const std::optional<uint32_t> index = instance->handle_named(name)) return *index;
    return error(origin, "the script has no allocation or pointer '{}'", name);
  }

  Result<> fill(const script::Part& part, std::span<const ScriptArgument> values, Buffer bytes) {
    return placed(
        script::fill(part, values.size(), bytes, [&](const script::Part& leaf, size_t index) -> Result<uint64_t> {
          const auto* number = std::get_if<AnyNumber>(&values[index]);
          const bool is_handle = leaf.kind == script::Part::Kind::handle;
          if (is_handle == (number != nullptr))
            return error({}, "value {} of '{}' must be {}", index + 1, part.name,
                         is_handle ? "an allocation" : "a number");
          if (is_handle) return script::Heap::stored(LW_TRY(block_of(std::get<Allocation>(values[index]))).offset);
          return bits_of_number(*number, leaf.scalar, part.name);
        }));
  }

  Location origin;
  std::unique_ptr<Device> device;
  std::unique_ptr<Device> host;
  std::unique_ptr<script::Instance> instance;
};

Script::Script(std::unique_ptr<State> state) : state_(std::move(state)) {}
Script::Script(Script&&) noexcept = default;
Script& Script::operator=(Script&&) noexcept = default;
Script::~Script() = default;

Result<Script> Script::load(const std::filesystem::path& path, const ShaderOptions& options,
                            const DispatchOptions& for_init) {
  const spirv::Module module =
      LW_TRY(load_module(path, {.defines = options.defines, .include_folders = options.include_folders}));
  auto state = std::make_unique<State>();
  state->origin = module.origin();
  state->device = LW_TRY(open_device(options.device, {.threads = options.threads}));
  state->host = LW_TRY(open_host_device(*state->device));
  LW_TRY(state->supervised(for_init, [&](const Dispatch& how) -> Result<> {
    state->instance = LW_TRY(script::Instance::create(module, *state->device, *state->host, how));
    return {};
  }));
  return Script(std::move(state));
}

Result<Allocation> Script::allocate(uint32_t cell_bytes, uint32_t x, uint32_t y, uint32_t z) {
  const script::Block block =
      LW_TRY(state_->placed(state_->instance->heap().allocate({cell_bytes, {x, y, z}}, script::Heap::Owner::host)));
  return Allocation{block.bytes, block.record.dimensions};
}

Result<> Script::release(const Allocation& allocation) {
  state_->instance->heap().release(LW_TRY(state_->block_of(allocation)));
  state_->instance->heap().collect();
  return {};
}

Result<> Script::set(std::string_view name, AnyNumber value) {
  return set(name, std::initializer_list<AnyNumber>{value});
}

Result<> Script::set(std::string_view name, std::initializer_list<AnyNumber> values) {
  const script::Variable variable = LW_TRY(state_->placed(state_->instance->variable(name, HostAccess::write)));
  return state_->fill(variable.part, std::vector<ScriptArgument>(values.begin(), values.end()), variable.bytes);
}

Result<std::span<std::byte>> Script::global(std::string_view name) {
  return LW_TRY(state_->placed(state_->instance->variable(name, HostAccess::read))).bytes;
}

Result<> Script::bind(std::string_view name, const Allocation& allocation) {
  const uint32_t index = LW_TRY(state_->handle_named(name));
  state_->instance->heap().set_handle(index, LW_TRY(state_->block_of(allocation)).offset);
  return {};
}

Result<Allocation> Script::bound(std::string_view name) {
  const script::Heap& heap = state_->instance->heap();
  const std::optional<script::Block> block = heap.holding(heap.handle(LW_TRY(state_->handle_named(name))));
  if (!block) return error(state_->origin, "nothing is bound to '{}'", name);
  return Allocation{block->bytes, block->record.dimensions};
}

Result<> Script::invoke(std::string_view name, const std::vector<ScriptArgument>& arguments,
                        const DispatchOptions& options) {
  const script::Routine& routine = *LW_TRY(state_->placed(state_->instance->routine(name, /*is_invokable=*/true)));
  const script::Part block = script::argument_block(routine);
  std::vector<std::byte> bytes(block.size);
  LW_TRY(state_->fill(block, arguments, bytes));
  return state_->supervised(options,
                            [&](const Dispatch& how) { return state_->instance->invoke(routine, bytes, how); });
}

Result<> Script::launch(std::string_view name, const std::vector<Allocation>& inputs,
                        const std::optional<Allocation>& output, const LaunchOptions& options) {
  const script::Routine& routine = *LW_TRY(state_->placed(state_->instance->routine(name, /*is_invokable=*/false)));
  script::Launch request = {.user_data = {options.user_data.begin(), options.user_data.end()},
                            .size = options.size,
                            .start = options.start,
                            .end = options.end};
  for (const Allocation& input : inputs) request.inputs.push_back(LW_TRY(state_->block_of(input)));
  if (output) request.output = LW_TRY(state_->block_of(*output));
  return state_->supervised(options,
                            [&](const Dispatch& how) { return state_->instance->launch(routine, request, how); });
}

}  // namespace lanewise
