#include "raster/stage/ports.h"

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"

namespace lanewise::raster {
namespace {

using spirv::Id;
using spv::Decoration;
using spv::Op;

class LeafWalk {
 public:
  explicit LeafWalk(const spirv::Module& module) : module_(module) {}

  void add_variable(const spirv::Instruction& variable) {
    Leaf leaf = {.variable = variable.result()};
    apply([&](Decoration which) { return module_.decoration(variable.result(), which); }, leaf.port);
    const Id type = module_.at(variable.type()).id_operand(1);
    const spirv::Instruction& outer = module_.at(type);
    const auto is_per_vertex = [&](Id target) {
      return module_.member_decoration(target, 0, Decoration::PerVertexKHR).has_value();
    };
    if (outer.opcode() != Op::OpTypeArray ||
        (!module_.decoration(leaf.variable, Decoration::PerVertexKHR) && !is_per_vertex(outer.id_operand(0)))) {
      return walk(type, leaf);
    }
    for (uint32_t vertex = 0; vertex < std::min<uint64_t>(length_of(outer), 3); ++vertex) {
      Leaf each = leaf;
      each.path = {vertex};
      each.port.mode = static_cast<Port::Mode>(static_cast<uint32_t>(Port::Mode::vertex0) + vertex);
      walk(outer.id_operand(0), each);
    }
  }

  std::vector<Leaf> leaves;

 private:
  template <typename Find>
  static void apply(const Find& find, Port& port) {
    if (const auto given = find(Decoration::BuiltIn)) port = {.built_in = spv::BuiltIn{given->front()}};
    if (const auto given = find(Decoration::Location)) port.location = given->front();
    if (const auto given = find(Decoration::Component)) port.word = given->front();
    if (const auto given = find(Decoration::Index)) port.source = given->front();
    if (port.mode >= Port::Mode::vertex0) return;
    if (find(Decoration::NoPerspective)) port.mode = Port::Mode::linear;
    if (find(Decoration::Flat)) port.mode = Port::Mode::flat;
  }

  uint64_t length_of(const spirv::Instruction& type) const {
    return type.opcode() == Op::OpTypeArray ? module_.scalar_constant_bits(type.id_operand(1)).value_or(0)
                                            : type.operand(1);
  }

  // It leaves the port at the next location, or at a built-in's next word.
  void walk(Id id, Leaf& at) {
    const spirv::Instruction& type = module_.at(id);
    const bool is_located = at.port.is(spv::BuiltIn::Max);
    if (type.opcode() == Op::OpTypeStruct) {
      for (uint32_t member = 0; member < type.operand_count(); ++member) {
        Leaf inner = at;
        inner.path.push_back(member);
        apply([&](Decoration which) { return module_.member_decoration(id, member, which); }, inner.port);
        walk(type.id_operand(member), inner);
        at.port.location = inner.port.location;
      }
    } else if (type.opcode() == Op::OpTypeArray || type.opcode() == Op::OpTypeMatrix) {
      for (uint32_t index = 0; index < length_of(type) && leaves.size() <= limits::stage_words; ++index) {
        at.path.push_back(index);
        walk(type.id_operand(0), at);
        at.path.pop_back();
      }
    } else {
      const bool is_vector = type.opcode() == Op::OpTypeVector;
      const Id scalar = is_vector ? type.id_operand(0) : id;
      uint32_t word = at.port.word;
      for (uint32_t index = 0; index < (is_vector ? type.operand(1) : 1); ++index) {
        Leaf& leaf = leaves.emplace_back(at);
        if (is_vector) leaf.path.push_back(index);
        leaf.type = scalar;
        leaf.port.location += is_located ? word / 4 : 0;
        leaf.port.word = is_located ? word % 4 : word;
        word += spirv::width_of(module_.at(scalar)) == 64 ? 2 : 1;
      }
      is_located ? at.port.location += (word + 3) / 4 : at.port.word = word;
    }
  }

  const spirv::Module& module_;
};

}  // namespace

Result<std::vector<Leaf>> leaves_of(const spirv::Module& module, spv::StorageClass storage) {
  LeafWalk walk(module);
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() == Op::OpVariable && spv::StorageClass{global.operand(0)} == storage) walk.add_variable(global);
  }
  if (walk.leaves.size() <= limits::stage_words) return std::move(walk.leaves);
  return unsupported(module.origin(), "the shader's inputs or outputs have more than the limit of {} scalars",
                     limits::stage_words);
}

}  // namespace lanewise::raster
