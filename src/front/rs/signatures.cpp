#include "front/rs/signatures.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise::rs {
namespace {

using Parameters = std::span<const Variable* const>;

bool is_plain_pointer(const Type& type) { return type.is(Type::Kind::pointer) && !type.is_allocation; }
bool is_context(const Variable& parameter) {
  return is_plain_pointer(*parameter.type) && parameter.type->element->name.ends_with("rs_kernel_context_t");
}
bool is_whole_number(const Type& type) { return type.is(Type::Kind::number) && type.count == 1 && !type.is_float(); }

std::optional<Role> special_role(const Variable& parameter) {
  if (is_context(parameter)) return Role::context;
  if (parameter.name.size() != 1 || parameter.name[0] < 'x' || parameter.name[0] > 'z') return std::nullopt;
  if (!is_whole_number(*parameter.type) || parameter.type->size != 4) {
    throw Refusal{error(parameter.place, "the parameter '{}' is a coordinate, so it must be an int or a uint32_t",
                        parameter.name)};
  }
  return static_cast<Role>(static_cast<int>(Role::x) + parameter.name[0] - 'x');
}

// Inputs by value, and then the special parameters.
void add_roles(Parameters parameters, std::vector<Role>& roles) {
  for (const Variable* parameter : parameters) {
    const std::optional<Role> special = special_role(*parameter);
    if (!special && parameter->type->is(Type::Kind::pointer)) {
      throw Refusal{error(parameter->place, "the input '{}' must be taken by value", parameter->name)};
    }
    if (!special && !roles.empty() && roles.back() >= Role::context) {
      throw Refusal{
          error(parameter->place, "the input '{}' must come before the context and the coordinates", parameter->name)};
    }
    roles.push_back(special.value_or(Role::input));
    if (std::ranges::count(roles, Role::input) > script::most_inputs) {
      throw Refusal{error(parameter->place, "a kernel has at most {} inputs", script::most_inputs)};
    }
  }
}

// Empty if the function is not such a kernel.
std::vector<Role> old_style_roles(Parameters parameters) {
  std::vector<Role> roles;
  for (const Variable* parameter : parameters) {
    const Type& type = *parameter->type;
    const bool is_late = !roles.empty() && roles.back() >= Role::x;
    if (is_context(*parameter)) {
      roles.push_back(Role::context);
    } else if (is_plain_pointer(type)) {
      roles.push_back(!type.points_to_const ? Role::output : roles.empty() ? Role::input : Role::user_data);
    } else if (is_whole_number(type) && type.size == 4 && !roles.empty()) {
      roles.push_back(special_role(*parameter).value_or(is_late ? Role::y : Role::x));
    } else {
      return {};
    }
    if (std::ranges::count(roles, roles.back()) > 1) return {};
  }
  return roles;
}

void check_takes(const Function* function, std::string_view role, std::string_view form,
                 const std::vector<const Type*>& pointees) {
  if (function == nullptr) return;
  const auto fits = [](const Variable* parameter, const Type* pointee) {
    return is_plain_pointer(*parameter->type) && parameter->type->element->size > 0 &&
           (pointee == nullptr || parameter->type->element == pointee);
  };
  if (std::ranges::equal(function->parameters, pointees, fits)) return;
  throw Refusal{error(function->place, "a reduction's {} must take {}, where A is the accumulator's type", role, form)};
}

Signature signature_of(const Reduction& reduction) {
  const Function& accumulator = *reduction.accumulator;
  const Parameters parameters = accumulator.parameters;
  if (parameters.empty() || !is_plain_pointer(*parameters[0]->type) || parameters[0]->type->element->size == 0) {
    throw Refusal{error(accumulator.place, "a reduction's accumulator must take a pointer first, and then its inputs")};
  }
  Signature made = {reduction.name, script::Routine::Kind::reduction, &accumulator, {Role::accumulator}, &reduction};
  add_roles(parameters.subspan(1), made.roles);
  if (made.inputs().empty()) throw Refusal{error(accumulator.place, "a reduction's accumulator must take an input")};
  const Type* state = made.cells_of(0);
  check_takes(reduction.initializer, "initializer", "(A *)", {state});
  check_takes(reduction.combiner, "combiner", "(A *, const A *)", {state, state});
  check_takes(reduction.outconverter, "outconverter", "(Result *, const A *)", {nullptr, state});
  if (reduction.combiner == nullptr && (parameters.size() != 2 || parameters[1]->type != state)) {
    throw Refusal{error(reduction.place, "'{}' needs a combiner, because its accumulator takes other than one {}",
                        reduction.name, state->name)};
  }
  return made;
}

// Nothing for a helper that was not made static.
std::optional<Signature> signature_of(const Function& function) {
  Signature made = {.name = function.name, .function = &function};
  const bool gives_nothing = function.result->is(Type::Kind::none);
  if (function.is_kernel) {
    if (function.result->is(Type::Kind::pointer))
      throw Refusal{error(function.place, "a kernel must return a value, or nothing")};
    add_roles(function.parameters, made.roles);
    return made;
  }
  if (function.name == "root" && !gives_nothing && function.parameters.empty()) {
    throw Refusal{
        unsupported(function.place, "'int root()' belongs to RenderScript's graphics API, which is not supported")};
  }
  if (!gives_nothing || function.name == "init") return std::nullopt;
  made.roles = old_style_roles(function.parameters);
  if (!made.roles.empty()) return made;
  if (std::ranges::any_of(function.parameters, [](const Variable* each) { return is_plain_pointer(*each->type); }))
    return std::nullopt;
  made.kind = script::Routine::Kind::invokable;
  return made;
}

}  // namespace

const Type* Signature::cells_of(size_t parameter) const {
  const Type* type = function->parameters[parameter]->type;
  return type->is(Type::Kind::pointer) ? type->element : type;
}

const Type* Signature::output() const {
  if (reduction != nullptr)
    return reduction->outconverter ? reduction->outconverter->parameters[0]->type->element : cells_of(0);
  const auto pointer = std::ranges::find(roles, Role::output);
  if (pointer != roles.end()) return cells_of(pointer - roles.begin());
  return function->result->is(Type::Kind::none) ? nullptr : function->result;
}

std::vector<const Type*> Signature::inputs() const {
  std::vector<const Type*> types;
  for (size_t index = 0; index < roles.size(); ++index) {
    if (roles[index] == Role::input) types.push_back(cells_of(index));
  }
  return types;
}

std::vector<Signature> signatures_of(const Unit& unit) {
  std::vector<Signature> all;
  const auto add = [&](Signature signature, const Location& place) {
    if (std::ranges::count(all, signature.name, &Signature::name) > 0) {
      throw Refusal{error(place, "two kernels or invokables are named '{}'", signature.name)};
    }
    all.push_back(std::move(signature));
  };
  for (const Function& function : unit.functions) {
    if (!function.is_exported) continue;
    if (std::optional<Signature> signature = signature_of(function)) add(std::move(*signature), function.place);
  }
  for (const Reduction& reduction : unit.reductions) add(signature_of(reduction), reduction.place);
  return all;
}

std::vector<uint32_t> argument_offsets(const Function& invokable) {
  std::vector<uint32_t> offsets;
  uint32_t end = 0;
  for (const Variable* parameter : invokable.parameters) {
    const uint32_t alignment = parameter->type->alignment;
    offsets.push_back((end + alignment - 1) / alignment * alignment);
    end = offsets.back() + parameter->type->size;
  }
  return offsets;
}

}  // namespace lanewise::rs
