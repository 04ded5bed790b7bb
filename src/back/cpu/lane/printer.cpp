// The lane IR as text, for tests and for reading what the compiler did.
#include <bit>

#include "back/cpu/lane/ir.h"
#include "base/error.h"

namespace lanewise::cpu::lane {
namespace {

class Printer {
 public:
  explicit Printer(const Kernel& kernel) : kernel_(kernel), numbers_(kernel) {}

  std::string print() && {
    print_body(kernel_.prologue, 0);
    print_body(kernel_.body, 0);
    return std::move(text_);
  }

 private:
  // Numbered as they appear, so that the text does not depend on what was folded away.
  uint32_t number(const Node* node) {
    uint32_t& last = node->bodies.empty() ? last_value_ : last_label_;
    if (numbers_[node] == 0) numbers_[node] = ++last;
    return numbers_[node];
  }

  std::string value(const Node* node) {
    if (!node->is_constant()) return fmt::format("%{}", number(node));
    if (node->type == Type::boolean) return node->immediate != 0 ? "true" : "false";
    if (node->type == Type::f32)
      return fmt::format("{}f", std::bit_cast<float>(static_cast<uint32_t>(node->immediate)));
    if (node->type == Type::f64) return fmt::format("{}d", std::bit_cast<double>(node->immediate));
    return fmt::format("{}", sign_extend(node->immediate, node->type));
  }

  std::string list(const Nodes& nodes, size_t first = 0) {
    std::string text;
    for (size_t index = first; index < nodes.size(); ++index) {
      text += (index == first ? " " : ", ") + value(nodes[index]);
    }
    return text;
  }

  std::string place(const Node& access) {
    const Space space = kernel_.space_of(access);
    std::string text = std::array{"buffer", "uniform", "table", "shared", "local"}[static_cast<size_t>(space)];
    const bool by_slot = space == Space::buffer || space == Space::uniform;
    text += by_slot ? value(access.operands[Access::slot]) : std::to_string(static_cast<uint32_t>(access.region));

    const Node* offset = access.operands[Access::offset];
    const int64_t displacement = sign_extend(access.immediate, Type::i32);
    if (offset->is_constant(0)) return text + fmt::format("[{}]", displacement);
    return text + "[" + value(offset) + (displacement == 0 ? "" : fmt::format("{:+}", displacement)) + "]";
  }

  std::string arguments(const Node& node) {
    if (node.is_access()) {
      std::string text = node.op == Op::atomic ? fmt::format(" {}", name_of(node.atomic)) : "";
      text += (node.is_volatile ? " volatile " : " ") + place(node);
      text += list(node.operands, Access::value);
      const Node* valid = node.operands[Access::valid];
      return valid->is_constant(1) ? text : text + " if " + value(valid);
    }
    if (node.op == Op::exit) {
      const uint32_t label = number(node.target);
      return fmt::format(" ^{}{}", label, list(node.operands));
    }
    const bool has_immediate = node.op == Op::save || node.op == Op::restore || node.op == Op::fence ||
                               node.op == Op::tile || (node.op >= Op::global_id && node.op <= Op::group_id);
    return (has_immediate ? fmt::format(" #{}", node.immediate) : "") + list(node.operands);
  }

  void print_node(const Node& node, size_t depth) {
    text_.append(2 * depth, ' ');
    if (node.type != Type::none) text_ += fmt::format("{} = {} ", value(&node), name_of(node.type));
    if (!node.outputs.empty()) text_ += list(node.outputs).substr(1) + " = ";
    text_ += name_of(node.op);
    if (!node.bodies.empty()) text_ += fmt::format(" ^{}", number(&node));
    if (node.op == Op::batches && BatchRun::of(node).descends) text_ += " downwards";
    text_ += arguments(node);
    for (const Nodes& body : node.bodies) {
      text_ += &body == &node.bodies.front() ? " {\n" : " else {\n";
      print_body(body, depth + 1);
      text_.append(2 * depth, ' ').append("}");
    }
    text_ += '\n';
  }

  void print_body(const Nodes& body, size_t depth) {
    for (const Node* node : body) print_node(*node, depth);
  }

  const Kernel& kernel_;
  NodeMap<uint32_t> numbers_;
  uint32_t last_value_ = 0;
  uint32_t last_label_ = 0;
  std::string text_;
};

}  // namespace

std::string to_string(const Kernel& kernel) {
  if (kernel.interior == nullptr) return Printer(kernel).print();
  return fmt::format("test:\n{}\ninterior:\n{}\ngeneral:\n{}", to_string(kernel.interior->test),
                     to_string(kernel.interior->code), Printer(kernel).print());
}

}  // namespace lanewise::cpu::lane
