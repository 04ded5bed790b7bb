#include "script/instance.h"

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "base/error.h"
#include "script/metadata.h"
#include "script/parts.h"

namespace lanewise::script {

Instance::Instance(const spirv::Module& module, Description description, Heap heap, Device& device, Device& host)
    : module_(module.clone()),
      description_(std::move(description)),
      heap_(std::move(heap)),
      device_(device),
      host_(host) {}

Result<std::unique_ptr<Instance>> Instance::create(const spirv::Module& module, Device& device, Device& host,
                                                   const Dispatch& how) {
  Description description = LW_TRY(description_of(module));
  Heap heap = LW_TRY(Heap::create(description));
  for (const Part& each : description.constants) {
    description.image.resize(std::max<size_t>(description.image.size(), each.offset + each.size));
  }
  std::unique_ptr<Instance> instance(new Instance(module, std::move(description), std::move(heap), device, host));
  LW_TRY(instance->run_on_host(std::string(start_entry), 0, how));
  return instance;
}

Result<const Routine*> Instance::routine(std::string_view name, bool is_invokable) const {
  std::vector<std::string_view> names;
  for (const Routine& each : description_.routines) {
    if ((each.kind == Routine::Kind::invokable) != is_invokable) continue;
    if (each.name == name) return &each;
    names.push_back(each.name);
  }
  const std::string_view kind = is_invokable ? "invokable" : "kernel";
  if (names.empty()) return error({}, "the script has no {}", kind);
  return error({}, "the script has no {} '{}'; it has {}", kind, name, fmt::join(names, ", "));
}

Result<Variable> Instance::variable(std::string_view path, HostAccess access) {
  const std::string_view name = path.substr(0, path.find_first_of(".["));
  std::vector<std::string_view> names;
  for (const bool is_constant : {false, true}) {
    for (const Part& each : is_constant ? description_.constants : description_.variables) {
      names.push_back(each.name);
      if (each.name != name) continue;
      if (is_constant && access == HostAccess::write) return error({}, "'{}' is a constant", name);
      Part part = LW_TRY(part_at(each, path.substr(name.size())));
      std::vector<std::byte>& image = description_.image;
      const Buffer bytes = (is_constant ? Buffer(image) : heap_.globals().bytes).subspan(part.offset, part.size);
      return Variable{std::move(part), bytes};
    }
  }
  if (handle_named(name)) return error({}, "'{}' is bound to an allocation, and holds no numbers itself", name);
  for (const Handle& each : description_.handles) {
    if (each.is_exported) names.push_back(each.value.name);
  }
  if (names.empty()) return error({}, "the script has no global '{}', nor any other", name);
  return error({}, "the script has no global '{}'; it has {}", name, fmt::join(names, ", "));
}

std::optional<uint32_t> Instance::handle_named(std::string_view name) const {
  const std::vector<Handle>& all = description_.handles;
  const auto found =
      std::ranges::find_if(all, [&](const Handle& each) { return each.is_exported && each.value.name == name; });
  return found != all.end() ? std::optional<uint32_t>(found - all.begin()) : std::nullopt;
}

Result<Kernel*> Instance::kernel(Device& device, const std::string& entry) {
  std::unique_ptr<Kernel>& made = kernels_[entry];
  if (!made) made = LW_TRY(device.create_kernel(module_, {.entry = entry}));
  return made.get();
}

Result<> Instance::check_bound(const Routine& routine) const {
  std::vector<std::string> missing;
  for (const uint32_t index : routine.handles) {
    if (!heap_.holding(heap_.handle(index))) missing.push_back("'" + description_.handles[index].value.name + "'");
  }
  if (missing.empty()) return {};
  return error({}, "'{}' uses {}, to which nothing is bound", routine.name, fmt::join(missing, " and "));
}

Result<> Instance::invoke(const Routine& invokable, std::span<const std::byte> arguments, const Dispatch& how) {
  LW_TRY(check_bound(invokable));
  const Block block = LW_TRY(heap_.allocate({1, {static_cast<uint32_t>(arguments.size()) + 1}}, Heap::Owner::script));
  std::ranges::copy(arguments, block.bytes.begin());
  return run_on_host(invokable.name, block.offset, how);
}

Result<> Instance::run_on_host(const std::string& entry, uint32_t arguments, const Dispatch& how) {
  LaunchBlock block = {.arguments = arguments};
  Bindings bindings;
  bindings.bind(0, globals, {heap_.whole()});
  bindings.push_constants = std::as_writable_bytes(std::span(&block, 1));

  // A call that fails stops the invokable, and leaves the caller's control as it was.
  DispatchControl own_control;
  DispatchControl& control = how.control != nullptr ? *how.control : own_control;
  Result<> served;
  const auto call_host = [&](uint32_t call, std::span<const uint32_t> words) {
    if (!served) return;
    served = serve(HostCall{call}, words, how);
    if (!served) control.stop_requested += 1;
  };
  const auto print = [&](std::string_view message) {
    if (served && how.print) how.print(message);
  };
  const Result<> ran =
      LW_TRY(kernel(host_, entry))->dispatch(bindings, {.control = &control, .print = print, .call_host = call_host});
  if (!served) control.stop_requested -= 1;
  heap_.collect();
  return served ? ran : served;
}

Result<> Instance::serve(HostCall call, std::span<const uint32_t> words, const Dispatch& how) {
  uint64_t reply = 0;
  if (call == HostCall::launch) return serve_launch(words, how);
  if (call == HostCall::allocate && words.size() == 4) {
    reply =
        Heap::stored(LW_TRY(heap_.allocate({words[0], {words[1], words[2], words[3]}}, Heap::Owner::script)).offset);
  } else if (call == HostCall::clock) {
    reply = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  } else {
    return error({}, "the script makes a call to the host that is not known");
  }
  std::memcpy(heap_.whole().data() + heap::reply, &reply, sizeof reply);
  return {};
}

Result<> Instance::serve_launch(std::span<const uint32_t> words, const Dispatch& how) {
  constexpr size_t fixed_words = 9;
  if (words.size() < fixed_words || words[8] > words.size() - fixed_words)
    return error({}, "the script makes a launch that is malformed");
  if (words[0] >= description_.routines.size() || description_.routines[words[0]].kind != Routine::Kind::kernel) {
    return unsupported({}, "rsForEach on a script runs this script's own root(), and it has none");
  }
  const Routine& routine = description_.routines[words[0]];
  const std::span user_data = std::as_bytes(words.subspan(fixed_words + words[8]));
  Launch request = {.output = heap_.holding(Heap::offset_of_stored(words[7])),
                    .user_data = {user_data.begin(), user_data.end()},
                    .start = {words[1], words[3], words[5]},
                    .end = {words[2], words[4], words[6]}};
  for (const uint32_t word : words.subspan(fixed_words, words[8])) {
    if (const std::optional<Block> input = heap_.holding(Heap::offset_of_stored(word)))
      request.inputs.push_back(*input);
  }
  // The old form always names two allocations, and one that the kernel lacks only gives the size.
  if (routine.inputs.empty() && !request.inputs.empty())
    request.size = std::exchange(request.inputs, {})[0].record.dimensions;
  if (routine.result.empty() && request.output) request.size = std::exchange(request.output, {})->record.dimensions;
  return launch(routine, request, how);
}

}  // namespace lanewise::script
