#include "debug/values/names.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/limits.h"
#include "symbols/c_types.h"

namespace lanewise::debug {
namespace {

using spirv::DebugRecord;
using spirv::Id;
using spv::Op;

Storage storage_of(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == Workgroup                     ? Storage::shared
         : storage == Private || storage == Input ? Storage::global
                                                  : Storage::buffer;
}

bool is_among(const std::vector<Name>& names, const std::string& text) {
  return std::ranges::count(names, text, &Name::text) != 0;
}

// The pointer that an instruction may write through, if any.
Id written_by(const spirv::Instruction& instruction) {
  const Op opcode = instruction.opcode();
  if (opcode == Op::OpStore || opcode == Op::OpAccessChain || opcode == Op::OpCopyMemory)
    return instruction.id_operand(0);
  return opcode == Op::OpVariable && instruction.operand_count() > 1 ? instruction.result() : Id::none;
}

}  // namespace

// Goes through a function up to the frame's instruction.
class Names::LocalFinder {
 public:
  LocalFinder(const Names& names, const symbols::Frame& frame)
      : names_(names),
        map_(names.symbols.map),
        module_(map_.module),
        frame_(frame),
        here_(*names.symbols.program->operations[frame.operation].instruction),
        function_(module_.function(map_.position(here_).function)),
        flow_(names.flows_.try_emplace(function_.id(), module_, function_).first->second) {
    for (Id scope = frame.scope;
         scope != Id::none && scopes_.size() < limits::nesting_depth && scopes_.insert(scope).second;)
      scope = map_.outer_scope(scope);
  }

  std::vector<Name> find() && {
    const auto holds_here = [&](const spirv::Block& block) {
      return std::ranges::any_of(block.instructions(), [&](const spirv::Instruction& each) { return &each == &here_; });
    };
    const Id own_block = std::ranges::find_if(function_.blocks(), holds_here)->id();
    for (const Id parameter : frame_.scope == Id::none ? function_.parameters() : std::vector<Id>())
      add_by_name(parameter, true);
    for (const spirv::Block& block : function_.blocks()) {
      for (const spirv::Instruction& instruction : block.instructions()) {
        if (&instruction == &here_) return std::move(found_);
        const bool has_run = flow_.dominates(block.id(), own_block);
        frame_.scope != Id::none ? visit_described(instruction, has_run) : visit_plain(instruction, has_run);
      }
    }
    return std::move(found_);
  }

 private:
  void add(Name name) {
    std::erase_if(found_, [&](const Name& each) { return each.text == name.text; });
    found_.push_back(std::move(name));
  }

  void add_by_name(Id id, bool is_argument) {
    Name name = names_.name_of(id, Storage::local);
    name.is_argument = is_argument;
    // glslang passes arguments, and indexes constants, through variables of these names.
    const bool is_made_up = name.text.starts_with('%') || name.text == "param" || name.text == "indexable";
    if (map_.is_assembly() || !is_made_up) add(std::move(name));
  }

  // A variable that hides another has left its scope once only the other is used any more.
  bool has_left_scope(Id variable) const {
    const auto hidden = std::ranges::find(found_, module_.name(variable), &Name::text);
    if (hidden == found_.end()) return false;
    bool is_ahead = false;
    bool is_hidden_used_last = false;
    for (const spirv::Block& block : function_.blocks()) {
      for (const spirv::Instruction& instruction : block.instructions()) {
        is_ahead |= &instruction == &here_;
        const Id used = instruction.opcode() == Op::OpLoad ? instruction.id_operand(0) : written_by(instruction);
        if (used == variable && is_ahead) return false;
        if (used == variable || used == hidden->id) is_hidden_used_last = used != variable;
      }
    }
    return is_hidden_used_last;
  }

  // With only names to go by, a variable is in scope from its first use on.
  void visit_plain(const spirv::Instruction& instruction, bool has_run) {
    if (map_.is_assembly()) {
      const bool is_value = has_run && names_.symbols.program->values.contains(instruction.result()) &&
                            module_.at(instruction.type()).opcode() != Op::OpTypeVoid;
      if (is_value) add_by_name(instruction.result(), false);
      return;
    }
    const Id used = written_by(instruction);
    if (used == Id::none || module_.at(used).opcode() != Op::OpVariable) return;
    if (spv::StorageClass{module_.at(used).operand(0)} == spv::StorageClass::Function && seen_.insert(used).second &&
        !has_left_scope(used))
      add_by_name(used, false);
  }

  void visit_described(const spirv::Instruction& instruction, bool has_run) {
    const DebugRecord record(module_, &instruction);
    const bool is_value = record.is(NonSemanticShaderDebugInfo100DebugValue) && record.size() == 3 && has_run;
    if (!is_value && !record.is(NonSemanticShaderDebugInfo100DebugDeclare)) return;
    const DebugRecord variable = record.record(0);
    const spirv::Instruction* holder = module_.find(record.id(1));
    if (!scopes_.contains(variable.id(5)) || map_.position(instruction).inlined_at != frame_.inlined_at ||
        holder == nullptr || holder->type() == Id::none)
      return;
    const bool is_argument = variable.size() > 7;
    // Some compilers declare every variable as the function starts.
    if (!is_argument && variable.number(3) > frame_.location.line && !map_.is_c()) return;
    Name name = names_.name_of(holder->result(), Storage::local);
    name.text = variable.text(0);
    name.is_argument = is_argument;
    if (map_.is_c())
      name.layout = std::make_shared<const spirv::ValueLayout>(symbols::described_layout(variable.record(1)));
    const auto same = [&](const Name& each) { return each.text == name.text && each.is_argument == is_argument; };
    if (const auto known = std::ranges::find_if(found_, same); is_value && known != found_.end())
      return void(*known = name);
    add(std::move(name));
  }

  const Names& names_;
  const symbols::SourceMap& map_;
  const spirv::Module& module_;
  const symbols::Frame& frame_;
  const spirv::Instruction& here_;
  const spirv::Function& function_;
  const spirv::ControlFlow& flow_;
  std::set<Id> scopes_;
  std::set<Id> seen_;
  std::vector<Name> found_;
};

Name Names::name_of(Id id, Storage storage) const {
  const symbols::Declared& declared = symbols.declared(id);
  // The symbols outlive every name.
  return {.text = declared.name,
          .id = id,
          .layout = {std::shared_ptr<const void>(), &declared.layout},
          .storage = storage,
          .is_register = declared.is_registers};
}

const std::vector<Name>& Names::locals(const symbols::Frame& frame) const {
  const auto [entry, is_new] = locals_.try_emplace({frame.operation, frame.scope, frame.inlined_at});
  if (is_new) entry->second = LocalFinder(*this, frame).find();
  return entry->second;
}

std::vector<Name> Names::globals(const reference::AddressSpace& memory, const StageLanes* stage) const {
  const reference::Program& program = *symbols.program;
  std::vector<Name> names;
  for (size_t index = 0; index < program.variables.size(); ++index) {
    const reference::Variable& variable = program.variables[index];
    const bool is_authors = stage == nullptr || stage->written.module.find(variable.id) != nullptr;
    if (variable.storage == spv::StorageClass::Function || !is_authors) continue;
    Name name = name_of(variable.id, storage_of(variable.storage));
    if (name.text.starts_with("__") ||
        (name.text.starts_with('%') && variable.storage == spv::StorageClass::Private && !symbols.map.is_assembly()))
      continue;
    const symbols::Declared& declared = symbols.declared(variable.id);
    if (declared.is_registers && (declared.name.starts_with("TEMP") || declared.name.starts_with("ADDR")))
      name.storage = Storage::local;
    if (variable.resource && program.entry.resources[*variable.resource].is_array) {
      const uint32_t count =
          memory.region(reference::region_number(memory.pointer_to_variable(index))).descriptor_count;
      for (; name.descriptor < count; ++name.descriptor)
        names.emplace_back(name).text += fmt::format("[{}]", name.descriptor);
    } else if (name.text.empty() || (declared.is_registers && !name.text.ends_with(']'))) {
      for (uint32_t part = 0; part < name.layout->part_count(); ++part) {
        name.text =
            declared.with_path(declared.is_registers ? fmt::format("[{}]", part) : "." + name.layout->part(part).name);
        name.part = part;
        if (declared.is_registers || !is_among(names, name.text)) names.push_back(name);
      }
    } else if (!is_among(names, name.text)) {
      names.push_back(std::move(name));
    }
  }
  add_constants(names);
  return names;
}

void Names::add_constants(std::vector<Name>& names) const {
  const spirv::Module& module = symbols.map.module;
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    const bool is_named =
        global.type() != Id::none && global.opcode() != Op::OpVariable && !module.name(global.result()).empty();
    if (is_named && module.scalar_constant_bits(global.result()))
      names.push_back(name_of(global.result(), Storage::global));
  }
}

}  // namespace lanewise::debug
