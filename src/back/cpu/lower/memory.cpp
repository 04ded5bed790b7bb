#include "back/cpu/lower/memory.h"

#include "back/cpu/lower/device_address.h"
#include "back/cpu/lower/opaque.h"
#include "back/cpu/lower/pointer.h"
#include "base/limits.h"

namespace lanewise::cpu::lowering {
namespace {

// A variable of up to this size nearly always ends in registers, so it does not count as private memory.
constexpr uint64_t register_variable_bytes = 64;

// Calls visit(address, type, type in memory) for each scalar.
template <typename Visit>
void for_each_address(Context& context, const Layout& layout, const lane::Address& start, const Visit& visit) {
  const bool holds_booleans = context.kernel.region(start.region).space == Space::local;
  spirv::for_each_element(layout, [&](const spirv::Element& element) {
    lane::Address address = start;
    address.displacement += element.offset;
    const Type type = lane_type(element.type);
    visit(address, type, type == Type::boolean && !holds_booleans ? Type::i32 : type);
  });
}

}  // namespace

Values access_through(Context& context, const Pointer& pointer,
                      const std::function<Values(const lane::Address&)>& access) {
  if (!pointer.base) return access(address_of(context, pointer));
  const lane::Address likely = in_likely_buffer(context, pointer);
  return replaced_if(pointer.valid & ~context.value(likely.valid), access(likely),
                     [&] { return access(in_own_buffer(context, pointer)); });
}

Values load(Context& context, const Pointer& pointer) {
  if (is_fetched(context, pointer)) return fetch(context, pointer);
  return access_through(context, pointer, [&](const lane::Address& start) {
    Values scalars;
    for_each_address(context, pointer.layout, start, [&](const lane::Address& address, Type type, Type stored) {
      const Value value = context.value(context.build.load(stored, address));
      scalars.push_back(type == stored ? value : ~equal(value, 0));
    });
    return scalars;
  });
}

void store(Context& context, const Pointer& pointer, const Values& scalars) {
  access_through(context, pointer, [&](const lane::Address& start) {
    auto scalar = scalars.begin();
    for_each_address(context, pointer.layout, start, [&](const lane::Address& address, Type type, Type stored) {
      const Value value = *scalar++;
      context.build.store(address, (type == stored ? value : value.resize(stored)).node());
    });
    return Values();
  });
}

Operand read(Context& context, const Pointer& pointer) {
  if (!is_large(pointer.layout)) return {load(context, pointer)};
  if (context.kernel.region(pointer.region).space == Space::table) return {.pointer = pointer};
  Pointer snapshot = allocate_local(context, pointer.layout.type());
  copy(context, snapshot, pointer);
  return {.pointer = std::move(snapshot)};
}

void write(Context& context, const Pointer& pointer, Id value) {
  if (is_large(pointer.layout)) return copy(context, pointer, *context.operand(value).pointer);
  store(context, pointer, scalars_of(context, value));
}

void copy(Context& context, const Pointer& target, const Pointer& source) {
  context.check_size();
  if (context.error()) return;
  if (!is_large(source.layout)) return store(context, target, load(context, source));

  if (context.module.at(source.layout.type()).opcode() == OpTypeStruct) {
    for (uint32_t member = 0; member < source.layout.part_count(); ++member) {
      copy(context, part_of(context, target, member), part_of(context, source, member));
    }
    return;
  }
  count_up(context, context.u32(0), source.layout.part_count(), 1,
           [&](Value index) { copy(context, element_of(context, target, index), element_of(context, source, index)); });
}

Pointer allocate_local(Context& context, Id type) {
  const Layout& layout = context.layout(type);
  if (layout.size() > limits::private_bytes - context.private_bytes) {
    context.refuse("the shader's variables take more than {} bytes for each invocation", limits::private_bytes);
    return nowhere(context, layout);
  }
  const auto size = static_cast<uint32_t>(layout.size());
  if (size > register_variable_bytes) context.private_bytes += size;
  return start_of(context, context.kernel.add_region({.space = Space::local, .size = size}), layout);
}

Values replaced_if(Value condition, const Values& values, const std::function<Values()>& others) {
  if (condition.node()->is_constant()) return condition.node()->is_constant(0) ? values : others();
  lane::Builder& build = condition.builder();
  std::vector<lane::Address> variables;
  for (const Value value : values) variables.push_back(build.variable(value.type()));
  const auto assign = [&](const Values& assigned) {
    for (size_t at = 0; at < variables.size(); ++at) build.store(variables[at], assigned[at].node());
  };
  assign(values);
  build.when(condition.node(), [&] { assign(others()); });

  Values results;
  for (size_t at = 0; at < variables.size(); ++at)
    results.emplace_back(build, build.load(values[at].type(), variables[at]));
  return results;
}

void count_up(Context& context, Value first, uint32_t end, uint32_t step, const std::function<void(Value)>& body) {
  lane::Builder& build = context.build;
  build.block({}, [&](Node* done) {
    build.loop({first.node()}, [&](Node* again) {
      const Value index = context.value(again->outputs[0]);
      build.when((index >= end).node(), [&] { build.exit(done); });
      if (!build.reachable()) return;
      body(index);
      build.exit(again, {(index + step).node()});
    });
  });
}

}  // namespace lanewise::cpu::lowering
