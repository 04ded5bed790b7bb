#include "symbols/symbols.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "symbols/c_types.h"

namespace lanewise::symbols {
namespace {

bool is_list_type(const spirv::Instruction& type) {
  return type.opcode() == spv::Op::OpTypeArray || type.opcode() == spv::Op::OpTypeRuntimeArray;
}

void read_register_range(Declared& declared) {
  const size_t bracket = declared.name.find('[');
  declared.is_registers = bracket != std::string::npos && declared.name.ends_with(']');
  if (!declared.is_registers || declared.name.find("..") == std::string::npos) return;
  std::from_chars(declared.name.data() + bracket + 1, declared.name.data() + declared.name.size(),
                  declared.first_index);
  declared.name.resize(bracket);
}

// A block holds a bool as an integer, and only its description tells.
void restore_booleans(spirv::ValueLayout& layout, spirv::DebugRecord type) {
  // One description may be that of several levels of arrays.
  if (layout.is_array()) {
    restore_booleans(layout.parts[0], type.is(NonSemanticShaderDebugInfo100DebugTypeArray) ? type.record(0) : type);
    const std::string& element = layout.parts[0].type;
    if (element.starts_with('b')) layout.type.replace(0, layout.type.find('['), element.substr(0, element.find('[')));
  } else if (layout.is_struct()) {
    for (size_t index = 0; index < layout.parts.size(); ++index)
      restore_booleans(layout.parts[index], type.record(9 + index).record(1));
  } else if (layout.is_vector()) {
    restore_booleans(layout.parts[0], type.record(0));
    if (layout.parts[0].type == "bool") layout.type = fmt::format("bvec{}", layout.count);
  } else if (layout.scalar && type.is(NonSemanticShaderDebugInfo100DebugTypeBasic) &&
             type.number(2) == NonSemanticShaderDebugInfo100Boolean) {
    layout.scalar->kind = spirv::ScalarKind::boolean;
    layout.type = "bool";
  }
}

}  // namespace

std::string Declared::with_path(const std::string& path) const {
  if (name.empty()) return path.empty() ? layout.type : path.substr(path.starts_with('.'));
  if (first_index == 0 || !path.starts_with('[')) return name + path;
  int64_t index = 0;
  const char* rest = std::from_chars(path.data() + 1, path.data() + path.size(), index).ptr;
  return fmt::format("{}[{}{}", name, index + first_index, rest);
}

Symbols::Symbols(std::shared_ptr<const reference::Program> of) : program(std::move(of)), map(program->module) {
  for (const reference::Operation& operation : program->operations) {
    positions_.push_back(&map.position(*operation.instruction));
  }
  read_descriptions();
}

void Symbols::read_descriptions() {
  map.module.for_each_instruction([&](const spirv::Instruction& each) {
    const spirv::DebugRecord record(map.module, &each);
    if (record.is(NonSemanticShaderDebugInfo100DebugGlobalVariable)) descriptions_.emplace(record.id(7), each.result());
    if (record.is(NonSemanticShaderDebugInfo100DebugDeclare)) descriptions_.emplace(record.id(1), record.id(0));
  });
}

std::vector<Frame> Symbols::frames(std::span<const uint32_t> calls, uint32_t operation) const {
  std::vector<Frame> all;
  for (size_t depth = calls.size() + 1; depth-- > 0;) {
    const uint32_t at = depth == calls.size() ? operation : calls[depth];
    for (Frame& frame : map.frames(position(at))) all.emplace_back(std::move(frame)).operation = at;
  }
  return all;
}

spirv::Layout Symbols::storage_layout(spirv::Id id) const {
  using enum spv::StorageClass;
  const spirv::Module& module = map.module;
  const spirv::Instruction& type = module.at(module.at(id).type());
  const bool is_pointer = type.opcode() == spv::Op::OpTypePointer;
  const spv::StorageClass storage = is_pointer ? spv::StorageClass{type.operand(0)} : Function;
  if (!is_pointer || storage == PhysicalStorageBuffer) return {module, type.result(), spirv::Packing::tight};

  spirv::Id target = type.id_operand(1);
  const bool is_descriptor = storage == Uniform || storage == StorageBuffer || storage == UniformConstant;
  while (is_descriptor && module.at(id).opcode() == spv::Op::OpVariable && is_list_type(module.at(target))) {
    target = module.at(target).id_operand(0);
  }
  const bool is_explicit =
      is_descriptor || storage == PushConstant || (storage == Workgroup && program->has_shared_blocks);
  return {module, target, is_explicit ? spirv::Packing::decorated : spirv::Packing::tight};
}

const Declared& Symbols::declared(spirv::Id id) const {
  const auto [entry, is_new] = declared_.try_emplace(id);
  Declared& made = entry->second;
  if (!is_new) return made;
  const auto found = descriptions_.find(id);
  const spirv::DebugRecord description(map.module, found != descriptions_.end() ? found->second : spirv::Id::none);
  if (map.is_c() && description.size() != 0)
    return made = {description.text(0), described_layout(description.record(1))};

  const spirv::Layout layout = storage_layout(id);
  made = {map.module.name(id), spirv::ValueLayout::of(map.module, layout)};
  if (description.is(NonSemanticShaderDebugInfo100DebugGlobalVariable)) {
    const spirv::DebugRecord type = description.record(1);
    const bool is_one_of_many = made.layout.is_struct() && type.is(NonSemanticShaderDebugInfo100DebugTypeArray);
    restore_booleans(made.layout, is_one_of_many ? type.record(0) : type);
  }
  const bool is_open_block = made.layout.is_struct() && !map.module.member_name(layout.type(), 0).empty() &&
                             (map.module.decoration(layout.type(), spv::Decoration::Block) ||
                              map.module.decoration(layout.type(), spv::Decoration::BufferBlock));
  if (made.name.empty() && !is_open_block)
    made.name = description.text(0).empty() ? map.name_of(id) : description.text(0);
  read_register_range(made);
  return made;
}

std::string Symbols::part_name(const reference::Region& region, uint64_t offset, uint64_t size) const {
  const Declared& variable = declared(region.variable);
  if (region.contents.count != 0) {
    uint64_t start = 0;
    uint64_t end = 0;
    spirv::for_each_element(storage_layout(region.variable), [&](const spirv::Element& element) {
      if (element.index == offset) start = element.offset;
      if (element.index < offset + size) end = element.offset + element.type.bits / 8;
    });
    offset = start;
    size = end - start;
  }
  const auto resource = std::ranges::find(program->entry.resources, region.variable, &spirv::Resource::variable);
  const bool is_one_of_many = resource != program->entry.resources.end() && resource->is_array;
  const std::string descriptor = is_one_of_many ? fmt::format("[{}]", region.descriptor) : "";
  return variable.with_path(descriptor + spirv::path_to(variable.layout, offset, size));
}

std::string spelled_as_in(std::string path, const Location& location) {
  const size_t component =
      path.size() > 2 && path[path.size() - 2] == '.' ? std::string_view("xyzw").find(path.back()) : std::string::npos;
  if (component == std::string::npos || !location.source) return path;
  std::string_view vector = std::string_view(path).substr(0, path.size() - 2);
  vector.remove_prefix(vector.rfind('.') + 1);
  vector = vector.substr(0, vector.find('['));

  const std::string_view line = line_text(*location.source, location.line);
  for (size_t at = line.find(vector); !vector.empty() && at != std::string_view::npos; at = line.find(vector, at)) {
    at += vector.size();
    for (int depth = 0; at < line.size() && (depth > 0 || line[at] == '['); ++at)
      depth += (line[at] == '[') - (line[at] == ']');
    if (at + 1 >= line.size() || line[at] != '.') continue;
    for (const std::string_view letters : {"rgba", "stpq"}) {
      if (letters.find(line[at + 1]) != std::string_view::npos && line.substr(at, 2) != path.substr(path.size() - 2))
        return path.back() = letters[component], path;
    }
  }
  return path;
}

}  // namespace lanewise::symbols
