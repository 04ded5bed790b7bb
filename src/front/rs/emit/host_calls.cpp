// What an invokable asks of the host.
#include <algorithm>

#include "base/limits.h"
#include "front/rs/emit/emitter.h"

namespace lanewise::rs {
namespace {

constexpr uint32_t range_words = 6;

bool is_launch_options(const Type& type) {
  return type.is(Type::Kind::pointer) && type.element->name.find("rs_script_call") != std::string::npos;
}

}  // namespace

void Emitter::call_host(script::HostCall call, const std::vector<Id>& words) {
  if (!is_host())
    refuse("only an invokable can {}", call == script::HostCall::launch  ? "launch a kernel"
                                       : call == script::HostCall::clock ? "read the time"
                                                                         : "make an allocation");
  build_.extended(script::host_instructions, call, build_.void_type(), words);
}

Pointer Emitter::allocate(const Expr& expr, const std::vector<Value>& arguments) {
  call_host(script::HostCall::allocate, {arguments[0].id, arguments[1].id, arguments[2].id, arguments[3].id});
  return load(place_at(*expr.type, heap(script::heap::reply))).pointer;
}

// rsForEach(kernel, inputs..., output), with options after the kernel; or rsForEach(script, in, out, data, size,
// options).
void Emitter::launch(const Expr& expr, const std::vector<Value>& arguments) {
  if (!is_host()) call_host(script::HostCall::launch, {});
  const Function* kernel = expr.operands[1]->function;
  const bool names_kernel = expr.operands[1]->kind == Expr::Kind::kernel;
  const std::vector<Signature>& all = script_.signatures;
  const auto signature = std::ranges::find_if(all, [&](const Signature& each) {
    return each.kind == script::Routine::Kind::kernel && (names_kernel ? each.function == kernel : each.name == "root");
  });
  const bool is_known = signature != all.end();
  if (names_kernel ? !is_known : expr.operands[1]->type->name != "rs_script")
    throw Refusal{error(here_, "rsForEach takes a kernel or a script first")};

  std::vector<Pointer> allocations;
  std::optional<Pointer> options;
  std::vector<Id> user_data;
  for (size_t index = 2; index < arguments.size(); ++index) {
    const Type& type = *expr.operands[index]->type;
    const Pointer& pointer = arguments[index].pointer;
    if (type.is_allocation) {
      allocations.push_back(pointer);
    } else if (is_launch_options(type)) {
      if (pointer.root != nullptr) options = pointer;
    } else if (!names_kernel && index == 4 && type.is(Type::Kind::pointer) && pointer.root != nullptr) {
      const std::optional<uint64_t> stated =
          arguments.size() > 5 ? build_.module().scalar_constant_bits(arguments[5].id) : std::nullopt;
      if (!stated && arguments.size() > 5 && arguments[5].id != Id::none)
        refuse("the size of the user data must be a constant");
      const uint64_t bytes = std::max<uint64_t>(stated.value_or(0), type.element->size);
      if (bytes > limits::script_user_data_bytes)
        refuse("the user data is larger than the limit of {} bytes", limits::script_user_data_bytes);
      const Pointer copy = {memory_.local(bytes + 3)};
      memory_.copy(copy, pointer, bytes);
      for (uint32_t offset = 0; offset < bytes; offset += 4)
        user_data.push_back(memory_.load(copy.plus(offset), word_type));
    }
  }
  const std::vector<const Type*> inputs = is_known ? signature->inputs() : std::vector<const Type*>();
  const bool has_output = !names_kernel || signature->output() != nullptr;
  if (const size_t wanted = names_kernel ? inputs.size() + has_output : 2; allocations.size() != wanted) {
    throw Refusal{error(here_, "this launch takes {} allocations, not {}", wanted, allocations.size())};
  }
  for (size_t index = 0; index < std::min(inputs.size(), allocations.size()); ++index)
    note_cells(allocations[index], *inputs[index], Evidence::launch);
  if (is_known && signature->output() != nullptr)
    note_cells(allocations.back(), *signature->output(), Evidence::launch);

  std::vector<Id> words = {build_.uint_constant(is_known ? signature - all.begin() : ~0U)};
  for (uint32_t word = 1; word <= range_words; ++word)
    words.push_back(options ? memory_.load(options->plus(4 * word), word_type) : build_.uint_constant(0));
  words.push_back(stored_form(has_output ? allocations.back() : null()));
  words.push_back(build_.uint_constant(allocations.size() - has_output));
  for (const Pointer& input : std::span(allocations).first(allocations.size() - has_output))
    words.push_back(stored_form(input));
  words.insert(words.end(), user_data.begin(), user_data.end());
  call_host(script::HostCall::launch, words);
}

}  // namespace lanewise::rs
