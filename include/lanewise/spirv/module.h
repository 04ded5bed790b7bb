// The IR, which is SPIR-V itself.
//
// - A module owns its instructions, blocks and functions. Their addresses never change, even when it is moved.
// - Every result id has one definition, found in constant time. So are the names and decorations of an id.
// - Instructions keep their words and their order, so reading and then writing gives the same words.
// - Nothing is computed lazily, so any number of threads may read a module that none is changing.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <memory_resource>
#include <optional>
#include <unordered_map>

#include <lanewise/result.h>
#include <lanewise/spirv/instruction.h>

namespace lanewise::spirv {

class Block {
 public:
  explicit Block(Instruction& label) : label_(&label) {}

  Id id() const { return label_->result(); }
  const Instruction& label() const { return *label_; }

  // All that follows the label, the merge instruction and the terminator included.
  const InstructionList& instructions() const { return instructions_; }
  InstructionList& instructions() { return instructions_; }
  const Instruction* merge() const;  // OpSelectionMerge, OpLoopMerge or null
  const Instruction& terminator() const;

  // Debug lines between the terminator and whatever comes next.
  const InstructionList& trailer() const { return trailer_; }
  InstructionList& trailer() { return trailer_; }

 private:
  Instruction* label_;
  InstructionList instructions_;
  InstructionList trailer_;
};

class Function {
 public:
  Function(Instruction& definition, Instruction& end) : definition_(&definition), end_(&end) {}

  Id id() const { return definition_->result(); }
  const Instruction& definition() const { return *definition_; }
  const Instruction& end_marker() const { return *end_; }

  std::vector<Id> parameters() const;
  // The OpFunctionParameters, and any debug lines among them.
  const InstructionList& header() const { return header_; }
  InstructionList& header() { return header_; }

  // The first is the entry.
  const std::list<Block>& blocks() const { return blocks_; }
  std::list<Block>& blocks() { return blocks_; }

  // Debug lines and non-semantic instructions between OpFunctionEnd and the next function.
  const InstructionList& trailer() const { return trailer_; }
  InstructionList& trailer() { return trailer_; }

 private:
  Instruction* definition_;
  Instruction* end_;
  InstructionList header_;
  std::list<Block> blocks_;
  InstructionList trailer_;
};

enum class Section : uint8_t {
  capabilities,
  extensions,
  imports,
  memory_model,
  entry_points,
  execution_modes,
  debug,
  annotations,
  globals,  // types, constants and variables
};
constexpr size_t section_count = static_cast<size_t>(Section::globals) + 1;

// Where an instruction belongs when it is outside every function.
Section section_of(spv::Op opcode);

constexpr uint32_t version_word(uint32_t major, uint32_t minor) { return major << 16 | minor << 8; }

// The words between a binary's magic number and its first instruction.
struct Header {
  uint32_t version = version_word(1, 6);
  uint32_t generator = 0;
  uint32_t id_bound = 1;
  uint32_t schema = 0;
};

class Module {
 public:
  Module() : Module(Header()) {}
  explicit Module(Header header, Location origin = {});
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;

  Module clone() const;

  const Header& header() const { return header_; }
  uint32_t version() const { return header_.version; }
  uint32_t id_bound() const { return header_.id_bound; }

  const InstructionList& section(Section section) const { return sections_[static_cast<size_t>(section)]; }
  InstructionList& section(Section section) { return sections_[static_cast<size_t>(section)]; }
  const std::list<Function>& functions() const { return functions_; }
  std::list<Function>& functions() { return functions_; }

  // Calls visit(const Instruction&) for every instruction, in the order of a binary.
  template <typename Visit>
  void for_each_instruction(Visit&& visit) const;

  // Definitions. Only find() may be asked about an id that has none.

  const Instruction* find(Id id) const;
  const Instruction& at(Id id) const;
  Instruction& at(Id id);
  const Function& function(Id id) const;
  Function& function(Id id);

  // Names, which are empty where there are none, and decorations.

  std::string name(Id id) const;
  std::string member_name(Id type, uint32_t member) const;
  // The first id with that name, or none.
  Id find_named(std::string_view name) const;
  // For messages: "'count'" where the id has a name, and otherwise "%12".
  std::string describe(Id id) const;

  // The decoration's own operands, where it is present. Decoration groups are seen through.
  std::optional<std::span<const uint32_t>> decoration(Id id, spv::Decoration decoration) const;
  std::optional<std::span<const uint32_t>> member_decoration(Id type, uint32_t member,
                                                             spv::Decoration decoration) const;

  // The instructions that name or decorate an id itself. The list ends with the next change to any of them.
  std::span<const Instruction* const> annotations(Id id) const;

  // The whole of the first OpString that starts so. With add_string(), it carries a compiler's notes to a driver.
  std::optional<std::string> find_string(std::string_view prefix) const;

  bool has_capability(spv::Capability capability) const;  // declared itself, not merely implied

  // The bits of a scalar OpConstant, OpConstantTrue, OpConstantFalse or OpConstantNull, zero-extended from its width.
  std::optional<uint64_t> scalar_constant_bits(Id id) const;

  // Places.

  // The file that the module came from, as a place for diagnostics.
  Location origin() const { return origin_; }
  // The place that an OpLine names, with the source's text where the module or its origin has it.
  Location location_of_line(const Instruction& line) const;
  // The best place known: by the OpLine in force, else the line of assembly, else the origin. It searches backwards,
  // so it is for a diagnostic and not for every instruction.
  Location location_of(const Instruction& instruction) const;
  // Gives location_of_line() the text of the file that an OpString names.
  void set_source(Id file, std::shared_ptr<const Source> source);
  std::shared_ptr<const Source> source(Id file) const;  // null if none was given

  // Changes. The Builder is the pleasant way to make most of them.

  void set_version(uint32_t word) { header_.version = word; }
  Id add_string(std::string_view text);
  Id new_id() { return Id{header_.id_bound++}; }
  // An instruction in no list yet. `result`, if any, must have no definition.
  Instruction& create(spv::Op opcode, Id type, Id result, std::span<const uint32_t> operands,
                      uint32_t assembly_line = 0);
  // Puts an instruction from outside functions as late in its section as the specification lets it be.
  Instruction& add_to_section(Instruction& instruction);
  // A last function, with no parameters or blocks yet.
  Function& add_function(Instruction& definition);
  // Keeps the result id and type, and so the instruction's uses, names and decorations.
  void replace(Instruction& instruction, spv::Op opcode, std::span<const uint32_t> operands);
  void set_operand(Instruction& instruction, size_t index, Word word);
  void set_type(Instruction& instruction, Id type);
  // The names and decorations of what is erased go with it. Other uses are the caller's to remove.
  void erase(InstructionList& list, Instruction& instruction);
  // These return the position after it.
  std::list<Block>::iterator erase(Function& function, std::list<Block>::iterator block);
  std::list<Function>::iterator erase(std::list<Function>::iterator function);

 private:
  // An id, or a member of a struct type, as something that is named and decorated.
  using Target = uint64_t;

  std::span<const Instruction* const> annotations_of(Target target) const;
  std::optional<std::span<const uint32_t>> find_decoration(Target target, spv::Decoration decoration) const;
  void erase_all(InstructionList& list);
  void forget(const Instruction& definition);
  void erase_annotations(Target target);
  void erase_annotations(const Instruction& definition);
  void index_annotation(const Instruction& instruction);
  void unindex_annotation(const Instruction& instruction);
  void store(Instruction& instruction, spv::Op opcode, std::span<const uint32_t> operands);

  Header header_;
  Location origin_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_;  // instructions and their operands
  std::array<InstructionList, section_count> sections_;
  std::list<Function> functions_;

  std::vector<Instruction*> definitions_;  // by id
  std::unordered_map<Id, Function*> functions_by_id_;
  std::unordered_map<Target, std::vector<const Instruction*>> annotations_;
  std::unordered_map<Id, std::shared_ptr<const Source>> sources_;
};

template <typename Visit>
void Module::for_each_instruction(Visit&& visit) const {
  const auto visit_all = [&](const InstructionList& list) {
    for (const Instruction& instruction : list) visit(instruction);
  };
  for (const InstructionList& list : sections_) visit_all(list);
  for (const Function& each : functions_) {
    visit(each.definition());
    visit_all(each.header());
    for (const Block& block : each.blocks()) {
      visit(block.label());
      visit_all(block.instructions());
      visit_all(block.trailer());
    }
    visit(each.end_marker());
    visit_all(each.trailer());
  }
}

}  // namespace lanewise::spirv
