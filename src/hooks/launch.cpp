#include <algorithm>

#include "back/cpu/host.h"
#include "base/error.h"
#include "hooks/plan.h"
#include "runtime/memory.h"

namespace lanewise::codegen {
namespace {

// What only hooks use is bound to nothing.
Result<Bindings> bindings_for(const Interface& interface, const Resources& given) {
  static const Image no_image;
  Bindings bindings;
  for (size_t number = 0; number < interface.entry.resources.size(); ++number) {
    const spirv::Resource& resource = interface.entry.resources[number];
    for (uint32_t index = 0; index < resource.count; ++index) {
      const auto found = std::ranges::find_if(given.buffers, [&](const Resources::Buffer& each) {
        return each.set == resource.set && each.binding == resource.binding && each.index == index;
      });
      if (found == given.buffers.end() && interface.needs_resource[number])
        return error(interface.module.origin(), "{} is not bound", describe(resource));
      // The device would work on a copy of such a buffer, and a launch cannot tell when to bring that up to date.
      if (found != given.buffers.end() && found->bytes.size() < cpu::slot_minimum_bytes)
        return error(interface.module.origin(), "{} must have at least {} bytes", describe(resource),
                     cpu::slot_minimum_bytes);
      bindings.bind(resource.set, resource.binding, {found != given.buffers.end() ? found->bytes : Buffer(), &no_image},
                    index);
    }
  }
  if (interface.needs_push_constants && given.push_constants.empty())
    return error(interface.module.origin(), "the shader reads push constants, but none are given");
  bindings.push_constants = given.push_constants;
  bindings.addressable = given.addressable;
  return bindings;
}

}  // namespace

struct Launch::State {
  State(std::shared_ptr<const Interface> translated, const Bindings& bindings, const Resources& resources,
        Memory own_scratch)
      : interface(std::move(translated)),
        dispatch{.groups = resources.workgroups, .print = resources.print},
        slots({interface->module, interface->entry}, interface->entry, bindings, dispatch.groups),
        services(interface->module, dispatch),
        arguments{slots.slots(), &never_stop, dispatch.groups, services.host()},
        scratch(std::move(own_scratch)) {}

  std::shared_ptr<const Interface> interface;
  Dispatch dispatch;
  cpu::SlotTable slots;
  cpu::HostServices services;
  std::atomic<uint32_t> never_stop = 0;
  cpu::Arguments arguments;
  Memory scratch;
};

Result<Launch> Launch::create(const Translation& translation, const Resources& resources) {
  if (std::ranges::min(resources.workgroups) == 0) return error({}, "a launch needs at least one workgroup");
  const Bindings bindings = LW_TRY(bindings_for(*translation.interface, resources));
  Memory scratch = LW_TRY(Memory::allocate(translation.interface->scratch_bytes));
  return Launch(std::make_unique<State>(translation.interface, bindings, resources, std::move(scratch)));
}

Launch::Launch(std::unique_ptr<State> state) : state_(std::move(state)) {}
Launch::Launch(Launch&&) noexcept = default;
Launch& Launch::operator=(Launch&&) noexcept = default;
Launch::~Launch() = default;

const void* Launch::arguments() const { return &state_->arguments; }
void* Launch::scratch() const { return state_->scratch.data(); }

}  // namespace lanewise::codegen
