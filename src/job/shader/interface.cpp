#include "job/shader/interface.h"

#include <algorithm>

#include <lanewise/spirv/builder.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "job/shader/image_form.h"
#include "runtime/bindings.h"
#include "spirv/type_name.h"

namespace lanewise::job {
namespace {

using spirv::Layout;
using spirv::ResourceKind;

constexpr size_t most_names_listed = 40;

bool can_be_bound(const spirv::Module& module, const spirv::Resource& resource) {
  if (resource.count > limits::named_descriptors) return false;
  if (is_buffer(resource)) return true;
  return resource.kind == ResourceKind::sampler || !ImageForm(module, resource.type).is_multisampled();
}

std::string subscript_of(const Slot& slot) {
  return slot.resource && slot.resource->is_array ? fmt::format("[{}]", slot.array_index) : "";
}

// The name that serves when a module has no others.
std::string number_of(const Slot& slot) {
  if (!slot.resource) return "push_constant";
  return fmt::format("{}.{}{}", slot.resource->set, slot.resource->binding, subscript_of(slot));
}

spirv::Resource with_length(spirv::Resource resource, std::span<const std::string> names) {
  if (resource.count != 0) return resource;
  resource.count = 1;
  const std::string number = fmt::format("{}.{}", resource.set, resource.binding);
  for (const std::string_view name : names) {
    const size_t open = name.find('[');
    const std::string_view stem = name.substr(0, open);
    if (open == std::string_view::npos || (stem != resource.name && stem != resource.block_name && stem != number)) {
      continue;
    }
    const uint32_t index = whole_text_as<uint32_t>(name.substr(open + 1, name.find(']') - open - 1)).value_or(0);
    resource.count = std::max(resource.count, std::min(index, limits::named_descriptors) + 1);
  }
  return resource;
}

}  // namespace

bool Field::holds(const Field& inner) const {
  return slot == inner.slot && std::ranges::mismatch(path, inner.path).in1 == path.end();
}

Interface::Interface(const spirv::Module& module) : module_(&module) {
  std::shared_ptr<spirv::Module> copy;
  std::optional<spirv::Builder> build;
  for (const spirv::Instruction& type : module.section(spirv::Section::globals)) {
    if (type.opcode() != spv::Op::OpTypePointer) continue;
    if (spv::StorageClass{type.operand(0)} != spv::StorageClass::PhysicalStorageBuffer) continue;
    const auto stride = module.decoration(type.result(), spv::Decoration::ArrayStride);
    if (!stride || module.decoration(type.id_operand(1), spv::Decoration::Block)) continue;
    if (!copy) build.emplace(*(copy = std::make_shared<spirv::Module>(module.clone())));
    arrays_by_pointer_[type.result()] = build->runtime_array_type(type.id_operand(1), stride->front());
  }
  with_arrays_ = copy;
  if (copy) module_ = copy.get();
}

Result<Interface> Interface::of(const spirv::Module& module, const spirv::EntryPoint& entry,
                                std::span<const std::string> names) {
  Interface interface(module);
  for (const spirv::Resource& resource : entry.resources)
    LW_TRY(interface.add_resource(with_length(resource, names), true));
  for (const spirv::Resource& declared : spirv::declared_resources(module)) {
    const spirv::Resource resource = with_length(declared, names);
    const bool is_used = std::ranges::count(entry.resources, resource.variable, &spirv::Resource::variable) > 0;
    if (!is_used && can_be_bound(module, resource)) LW_TRY(interface.add_resource(resource, false));
  }

  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() != spv::Op::OpVariable) continue;
    if (spv::StorageClass{global.operand(0)} != spv::StorageClass::PushConstant) continue;
    const bool is_used = global.result() == entry.push_constants;
    if (!is_used && entry.push_constants != spirv::Id::none) continue;
    interface.slots_.push_back(
        {.layout = Layout(module, module.at(global.type()).id_operand(1), spirv::Packing::decorated),
         .name = module.name(global.result()),
         .storage = interface.slots_.size(),
         .is_used = is_used});
  }
  interface.add_targets();
  return interface;
}

void Interface::find_addresses(const Field& field, std::vector<Field>& addresses) const {
  const std::optional<spirv::ScalarType> scalar = field.layout.scalar();
  if (scalar && scalar->kind == spirv::ScalarKind::pointer) addresses.push_back(field);
  for (uint32_t index = 0; index < field.layout.part_count() && addresses.size() < limits::named_descriptors; ++index) {
    const size_t before = addresses.size();
    find_addresses(part(field, index), addresses);
    if (addresses.size() == before && !is_struct(field)) return;
  }
}

bool Interface::lies_behind(const Slot& slot, spirv::Id type) const {
  return slot.referrer && (slot.layout.type() == type || lies_behind(slots_[slot.referrer->slot], type));
}

void Interface::add_targets() {
  if (!module_->has_capability(spv::Capability::PhysicalStorageBufferAddresses)) return;
  const size_t most_slots = slots_.size() + limits::named_descriptors;
  for (size_t index = 0; index < slots_.size() && slots_.size() < most_slots; ++index) {
    std::vector<Field> addresses;
    find_addresses(whole(slots_[index]), addresses);
    for (const Field& address : addresses) {
      const auto array = arrays_by_pointer_.find(address.layout.type());
      const spirv::Id type =
          array != arrays_by_pointer_.end() ? array->second : module_->at(address.layout.type()).id_operand(1);
      if (lies_behind(slots_[index], type)) continue;
      slots_.push_back({.referrer = Slot::Referrer{index, address.path},
                        .layout = Layout(*module_, type, spirv::Packing::decorated),
                        .name = address.name,
                        .storage = slots_.size(),
                        .is_used = false});
    }
  }
}

Field Interface::address_of(const Slot& slot) const {
  Field field = whole(slots_[slot.referrer->slot]);
  for (const uint32_t index : slot.referrer->path) field = part(field, index);
  return field;
}

const Slot* Interface::target_of(const Field& field) const {
  const Slot::Referrer place = {static_cast<size_t>(field.slot - slots_.data()), field.path};
  const auto target = std::ranges::find_if(slots_, [&](const Slot& slot) { return slot.referrer == place; });
  return target != slots_.end() ? &*target : nullptr;
}

Result<> Interface::add_resource(const spirv::Resource& resource, bool is_used) {
  const Layout layout(*module_, resource.type, spirv::Packing::decorated);
  if (!can_be_bound(*module_, resource)) {
    return unsupported(module_->origin(), "{} ({}{}) cannot be bound by name", lanewise::describe(resource),
                       type_name(*module_, layout), resource.is_array ? "[]" : "")
        .note({}, "an image must have one sample, and an array of descriptors a length of up to {}",
              limits::named_descriptors);
  }
  for (uint32_t index = 0; index < resource.count; ++index) {
    Slot slot = {.resource = resource, .array_index = index, .layout = layout, .is_used = is_used};
    if (!resource.name.empty()) slot.name = resource.name + subscript_of(slot);
    const auto alias = std::ranges::find_if(slots_, [&](const Slot& other) {
      return other.resource->set == resource.set && other.resource->binding == resource.binding &&
             other.array_index == index;
    });
    if (alias != slots_.end() && alias->is_buffer() != slot.is_buffer()) {
      if (!is_used) continue;
      return error(module_->origin(), "a buffer and an image share the binding {}", number_of(slot));
    }
    slot.storage = alias - slots_.begin();
    slots_.push_back(std::move(slot));
  }
  return {};
}

Field Interface::whole(const Slot& slot) const {
  return {.slot = &slot, .layout = slot.layout, .name = slot.name.empty() ? number_of(slot) : slot.name};
}

bool Interface::is_struct(const Field& field) const {
  return module_->at(field.layout.type()).opcode() == spv::Op::OpTypeStruct;
}

Field Interface::part(const Field& field, uint32_t index) const {
  Field inner = {field.slot, field.path, field.offset + field.layout.offset_of(index), field.layout.part(index)};
  inner.path.push_back(index);
  const std::string member = is_struct(field) ? module_->member_name(field.layout.type(), index) : "";
  if (member.empty()) {
    const bool is_whole_block = field.path.empty() && field.layout.part_count() == 1;
    inner.name = is_whole_block ? field.name : fmt::format("{}[{}]", field.name, index);
  } else {
    const bool is_in_scope = field.path.empty() && field.slot->name.empty() && subscript_of(*field.slot).empty();
    inner.name = is_in_scope ? member : field.name + "." + member;
  }
  return inner;
}

std::vector<Interface::Root> Interface::roots() const {
  std::vector<Root> roots;
  for (const Slot& slot : slots_) {
    if (slot.referrer) continue;
    const Field block = whole(slot);
    roots.push_back({slot.name, block, true});
    if (&slot == &slots_[slot.storage]) roots.push_back({number_of(slot), block, true});
    if (!is_struct(block)) continue;
    roots.push_back({module_->name(slot.layout.type()) + subscript_of(slot), block});
    for (uint32_t index = 0; index < slot.layout.part_count(); ++index) {
      roots.push_back({module_->member_name(slot.layout.type(), index), part(block, index), slot.name.empty()});
    }
  }
  return roots;
}

std::optional<Field> Interface::follow(Field field, std::string_view path) const {
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
    path.remove_prefix(step.size());
    if (const Slot* target = target_of(field)) field = whole(*target);
    std::optional<uint32_t> index;
    if (step.starts_with('[') && step.ends_with(']')) index = whole_text_as<uint32_t>(step.substr(1, step.size() - 2));
    if (step.starts_with('.') && step.size() > 1 && is_struct(field)) {
      for (uint32_t member = 0; member < field.layout.part_count(); ++member) {
        if (module_->member_name(field.layout.type(), member) == step.substr(1)) index = member;
      }
    }
    if (!index || *index >= field.layout.part_count()) return std::nullopt;
    field = part(field, *index);
  }
  if (field.path.empty() && is_struct(field) && field.layout.part_count() == 1) field = part(field, 0);
  const Slot* const target = target_of(field);
  return target != nullptr ? follow(whole(*target), "") : field;
}

Result<Field> Interface::find(std::string_view name) const {
  const std::vector<Root> candidates = roots();
  for (const bool is_in_scope : {true, false}) {
    std::vector<Field> found;
    for (const Root& root : candidates) {
      if (root.is_in_scope != is_in_scope || root.name.empty() || !name.starts_with(root.name)) continue;
      std::optional<Field> field = follow(root.field, name.substr(root.name.size()));
      if (field && (found.empty() || !found[0].holds(*field))) found.push_back(std::move(*field));
    }
    if (found.size() == 1) return found[0];
    if (found.size() > 1) {
      return error(module_->origin(), "'{}' could be {} or {}", name, describe_fully(found[0]),
                   describe_fully(found[1]));
    }
  }
  return unknown_name(name);
}

Error Interface::unknown_name(std::string_view name) const {
  std::vector<std::string> known;
  for (const Slot& slot : slots_) {
    const Field block = whole(slot);
    if (!is_struct(block)) known.push_back(describe_fully(block));
    for (uint32_t index = 0; index < slot.layout.part_count(); ++index) {
      known.push_back(describe_fully(part(block, index)));
    }
  }
  NewError unknown = error(module_->origin(), "the shader has nothing named '{}'", name);
  known.resize(std::min(known.size(), most_names_listed));
  for (const std::string& each : known) unknown.diagnostics.push_back({Severity::note, {}, "it has " + each});
  return unknown;
}

std::string Interface::describe(const Field& field) const {
  return fmt::format("'{}' ({})", field.name, type_name(*module_, field.layout));
}

std::string Interface::describe_fully(const Field& field) const {
  const Slot& slot = *field.slot;
  if (slot.referrer) return fmt::format("{} behind the address '{}'", describe(field), slot.name);
  if (!slot.resource) return describe(field) + " in the push constants";
  return fmt::format("{}{} the {} at {}", describe(field), field.path.empty() ? "," : " in",
                     kind_name(slot.resource->kind), number_of(slot));
}

}  // namespace lanewise::job
