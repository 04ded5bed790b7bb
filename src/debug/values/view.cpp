#include "debug/values/view.h"

#include <algorithm>

#include <fmt/core.h>

#include <lanewise/spirv/constants.h>

#include "base/limits.h"
#include "spirv/scalar_text.h"

namespace lanewise::debug {
namespace {

using reference::Cell;
using spirv::ValueLayout;

Variable words_named(std::string name, std::span<const uint32_t> words) {
  static const ValueLayout word = {.type = "uint", .scalar = spirv::ScalarType()};
  static const ValueLayout triple = {.type = "uvec3", .count = 3, .stride = 4, .parts = {word}};
  const std::span<const std::byte> bytes = std::as_bytes(words);
  return Variable::holding(std::move(name), {std::shared_ptr<const void>(), words.size() == 1 ? &word : &triple},
                           {bytes.begin(), bytes.end()});
}

std::string summary_of(const reference::Region& region, const ValueLayout& layout) {
  if (region.image == nullptr) return layout.type;
  const ImageLevel& level = region.image->levels[0];
  return fmt::format("{} of {} by {}{} texels", layout.type, level.width, level.height,
                     level.depth > 1 ? fmt::format(" by {}", level.depth) : "");
}

// A buffer may be shorter than its block, and the rest then reads as zero.
Variable in_memory(const std::string& name, std::shared_ptr<const ValueLayout> layout, Buffer bytes) {
  if (layout->ends_in_runtime_array()) layout = std::make_shared<const ValueLayout>(layout->fitted_to(bytes.size()));
  if (layout->size() <= bytes.size()) return {name, name, std::move(layout), bytes.data()};
  if (layout->size() > bytes.size() + limits::source_bytes)
    layout = std::make_shared<const ValueLayout>(ValueLayout{layout->type});
  return Variable::holding(name, std::move(layout), {bytes.begin(), bytes.end()});
}

void write_constant(const spirv::Constant& constant, const spirv::Layout& layout, std::byte* bytes) {
  if (layout.scalar()) store_scalar(*layout.scalar(), constant.bits, bytes);
  for (uint32_t index = 0; index < constant.parts.size(); ++index)
    write_constant(*constant.parts[index], layout.part(index), bytes + layout.offset_of(index));
}

}  // namespace

symbols::Invocation View::invocation() const {
  return symbols::Invocation::of(program(), scene.stage, scene.timeline.group().id, local_index_);
}

Standing View::standing() const {
  using enum Standing::State;
  const reference::Subgroup& own = subgroup();
  if (own.status == reference::Subgroup::Status::finished) return {ended};
  Standing found = {running, {}, own.next};
  size_t height = own.stack.size();
  if (!reference::has_lane(own.active, lane())) {
    while (height > 0 && !reference::has_lane(own.stack[height - 1].lanes, lane())) --height;
    if (height == 0) return {ended};
    found = {inactive, {}, own.stack[--height].at};
  } else if (own.status == reference::Subgroup::Status::at_barrier) {
    found = {at_barrier, {}, own.next - 1};
  }
  for (const reference::Waiting& entry : std::span(own.stack).first(height)) {
    if (entry.is_return) found.calls.push_back(entry.at - 1);
  }
  if (found.calls.empty()) return {found.operation + 1 == program().operations.size() ? ended : not_started};

  // A block where lanes meet has only the line of the block before it, until its first statement.
  const symbols::Symbols& symbols = scene.names.symbols;
  const spirv::Id function = symbols.position(found.operation).function;
  for (uint32_t at = found.operation; found.state == inactive && symbols.position(at).function == function; ++at) {
    if (symbols.position(at).is_statement) return found.operation = at, found;
  }
  return found;
}

std::vector<symbols::Frame> View::frames() const {
  const Standing where = standing();
  return where.calls.empty() ? std::vector<symbols::Frame>() : scene.names.symbols.frames(where.calls, where.operation);
}

Cell View::cell(reference::Row row) const { return subgroup().cells[size_t{row} * program().lanes() + lane()]; }

std::vector<std::byte> View::bytes_of(const reference::Value& rows, const spirv::Layout& layout) const {
  std::vector<std::byte> bytes(layout.size());
  spirv::for_each_element(layout, [&](const spirv::Element& element) {
    if (element.index < rows.count) store_scalar(element.type, cell(rows.row + element.index), &bytes[element.offset]);
  });
  return bytes;
}

std::optional<Variable> View::read_constant(const Name& name) const {
  const Result<spirv::Constants> constants = spirv::Constants::evaluate(program().module);
  const spirv::Constant* constant = constants ? constants->find(name.id) : nullptr;
  if (constant == nullptr) return std::nullopt;
  const spirv::Layout layout = scene.names.symbols.storage_layout(name.id);
  std::vector<std::byte> bytes(layout.size());
  write_constant(*constant, layout, bytes.data());
  return Variable::holding(name.text, name.layout, std::move(bytes));
}

Variable View::read_through(const Name& name, Cell pointer) const {
  const symbols::Symbols& symbols = scene.names.symbols;
  const reference::Region& region = scene.timeline.memory().region(reference::region_number(pointer) + name.descriptor);
  uint64_t offset = reference::pointer_offset(pointer);
  Variable found;
  if (region.storage == spv::StorageClass::UniformConstant) {
    return {.name = name.text, .path = name.text, .layout = name.layout, .summary = summary_of(region, *name.layout)};
  }
  if (region.contents.count == 0) {
    found = in_memory(name.text, name.layout, region.bytes.subspan(std::min(offset, region.bytes.size())));
  } else {
    const auto first = static_cast<uint32_t>(std::min<uint64_t>(offset, region.contents.count));
    found = Variable::holding(
        name.text, name.layout,
        bytes_of(region.contents.part(first, region.contents.count - first), symbols.storage_layout(name.id)));
    if (first != 0)
      spirv::for_each_element(symbols.storage_layout(region.variable), [&](const spirv::Element& element) {
        offset = element.index == first ? element.offset : offset;
      });
  }
  found.storage = region.contents.count != 0                       ? Storage::local
                  : region.storage == spv::StorageClass::Workgroup ? Storage::shared
                                                                   : Storage::buffer;
  found.variable = region.variable;
  found.offset = offset;
  return found;
}

std::optional<Variable> View::read(const Name& name) const {
  const spirv::Module& module = program().module;
  const spirv::Instruction& type = module.at(module.at(name.id).type());
  const bool is_pointer = type.opcode() == spv::Op::OpTypePointer &&
                          spv::StorageClass{type.operand(0)} != spv::StorageClass::PhysicalStorageBuffer;
  const auto rows = program().values.find(name.id);
  std::optional<Variable> found;
  if (name.storage == Storage::local && name.layout->size() > limits::private_bytes && !is_pointer) return std::nullopt;
  if (rows == program().values.end()) {
    found = read_constant(name);
  } else if (is_pointer) {
    found = read_through(name, cell(rows->second.row));
  } else {
    found =
        Variable::holding(name.text, name.layout, bytes_of(rows->second, scene.names.symbols.storage_layout(name.id)));
  }
  if (!found) return found;
  if (name.part) found = found->part(*name.part);
  found->name = found->path = name.text;
  found->is_fixed = found->variable == name.id;
  found->is_argument = name.is_argument;
  found->is_register = name.is_register;
  return found;
}

std::optional<Variable> View::dereference(const Variable& pointer) const {
  const std::optional<spirv::ScalarType> scalar = pointer.layout->scalar;
  if (!scalar || scalar->kind != spirv::ScalarKind::pointer) return std::nullopt;
  const reference::AddressSpace& memory = scene.timeline.memory();
  const Cell logical = memory.translate(load_scalar(*scalar, pointer.bytes), 1);
  const spirv::Module& module = program().module;
  for (const spirv::Instruction& type : module.section(spirv::Section::globals)) {
    const bool is_address = type.opcode() == spv::Op::OpTypePointer &&
                            spv::StorageClass{type.operand(0)} == spv::StorageClass::PhysicalStorageBuffer;
    if (logical == 0 || !is_address || module.name(type.id_operand(1)) + "*" != pointer.layout->type) continue;
    const auto layout = std::make_shared<const ValueLayout>(
        ValueLayout::of(module, {module, type.id_operand(1), spirv::Packing::decorated}));
    Variable target =
        in_memory(pointer.path, layout,
                  memory.region(reference::region_number(logical)).bytes.subspan(reference::pointer_offset(logical)));
    target.storage = Storage::buffer;
    return target;
  }
  return std::nullopt;
}

// They are there to be asked for, whether or not the shader uses them.
std::vector<Variable> View::built_ins() const {
  if (scene.stage != nullptr) return {};
  const symbols::Invocation own = invocation();
  return {words_named("gl_GlobalInvocationID", own.id),
          words_named("gl_LocalInvocationID", own.local),
          words_named("gl_LocalInvocationIndex", {{local_index_}}),
          words_named("gl_WorkGroupID", own.group),
          words_named("gl_WorkGroupSize", program().entry.workgroup_size),
          words_named("gl_NumWorkGroups", scene.timeline.dispatch().groups),
          words_named("gl_SubgroupInvocationID", {{own.lane}}),
          words_named("gl_SubgroupID", {{own.subgroup}}),
          words_named("gl_SubgroupSize", {{program().subgroup_size}}),
          words_named("gl_NumSubgroups", {{program().subgroup_count()}})};
}

std::vector<Variable> View::variables(const symbols::Frame* frame, Storage storage) const {
  std::vector<Variable> found;
  if (storage == Storage::local && frame == nullptr) return found;
  const auto add = [&](const std::vector<Name>& names) {
    for (const Name& name : names) {
      if (std::optional<Variable> value = name.storage == storage ? read(name) : std::nullopt)
        found.push_back(std::move(*value));
    }
  };
  if (storage == Storage::local) add(scene.names.locals(*frame));
  add(scene.globals);
  for (Variable& each : storage == Storage::global ? built_ins() : std::vector<Variable>()) {
    if (std::ranges::count(found, each.name, &Variable::name) == 0) found.push_back(std::move(each));
  }
  return found;
}

std::optional<Variable> View::find(const symbols::Frame* frame, std::string_view name) const {
  for (const std::vector<Name>* names :
       {frame != nullptr ? &scene.names.locals(*frame) : &scene.globals, &scene.globals}) {
    if (const auto found = std::ranges::find(*names, name, &Name::text); found != names->end()) return read(*found);
  }
  for (Variable& each : name.starts_with("gl_") ? built_ins() : std::vector<Variable>()) {
    if (each.name == name) return std::move(each);
  }
  return std::nullopt;
}

}  // namespace lanewise::debug
