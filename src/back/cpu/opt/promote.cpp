// SSA construction. In a tree it needs no dominators: a construct gets an output for each variable stored inside it.
#include <algorithm>
#include <map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

using VariableIds = std::vector<uint32_t>;
constexpr uint32_t not_promoted = ~0U;

// The promotable scalars, and the constructs that must carry each.
class Variables {
 public:
  explicit Variables(const Kernel& kernel) : kernel_(kernel), of_access_(kernel, not_promoted), carried_(kernel) {
    number_variables();
    find_carried(kernel.body);
  }

  uint32_t of(const Node& access) const { return of_access_[&access]; }
  const VariableIds& carried_by(const Node& construct) const { return carried_[&construct]; }
  Type type(uint32_t variable) const { return variables_[variable].type; }
  size_t count() const { return variables_.size(); }

 private:
  struct Variable {
    Type type = Type::none;
    uint32_t accesses = 0;
    uint32_t accesses_seen = 0;
    const Nodes* home = nullptr;  // the body of its first access, if that overwrites it
  };
  using Scalars = std::map<uint64_t, Nodes>;  // accesses by displacement

  static bool are_apart(const Scalars& scalars) {
    uint64_t end = 0;
    for (const auto& [start, accesses] : scalars) {
      const Type type = accessed_type(*accesses.front());
      const auto is_plain = [&](const Node* access) {
        return access->op != Op::atomic && access->operands[Access::offset]->is_constant() &&
               accessed_type(*access) == type;
      };
      if (start < end || !std::ranges::all_of(accesses, is_plain)) return false;
      end = start + byte_size(type);
    }
    return true;
  }

  void number_variables() {
    std::vector<Scalars> regions(kernel_.regions.size());
    for_each_node(kernel_.body, [&](Node* node) {
      if (!node->is_access() || kernel_.space_of(*node) != Space::local) return;
      regions[static_cast<uint32_t>(node->region)][node->immediate].push_back(node);
    });
    for (const Scalars& scalars : regions) {
      if (!are_apart(scalars)) continue;
      for (const auto& [start, accesses] : scalars) {
        for (const Node* access : accesses) of_access_[access] = variables_.size();
        variables_.push_back({accessed_type(*accesses.front()), static_cast<uint32_t>(accesses.size())});
      }
    }
  }

  // Returns the variables that the body stores and that matter outside it.
  VariableIds find_carried(const Nodes& body) {
    VariableIds stored;
    for (const Node* node : body) {
      for (const Nodes& inner : node->bodies) {
        const VariableIds inside = find_carried(inner);
        carried_[node].insert(carried_[node].end(), inside.begin(), inside.end());
      }
      sort_out(carried_[node]);
      stored.insert(stored.end(), carried_[node].begin(), carried_[node].end());

      if (of(*node) == not_promoted) continue;
      Variable& variable = variables_[of(*node)];
      const bool overwrites = node->op == Op::store && node->operands[Access::valid]->is_constant();
      if (variable.accesses_seen++ == 0 && overwrites) variable.home = &body;
      if (node->op == Op::store) stored.push_back(of(*node));
    }
    std::erase_if(stored, [&](uint32_t id) {
      return variables_[id].home == &body && variables_[id].accesses_seen == variables_[id].accesses;
    });
    return stored;
  }

  static void sort_out(VariableIds& ids) {
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }

  const Kernel& kernel_;
  std::vector<Variable> variables_;
  NodeMap<uint32_t> of_access_;
  NodeMap<VariableIds> carried_;
};

class Promoter : public Rewriter {
 public:
  explicit Promoter(const Kernel& old) : Rewriter(old), variables_(old) {
    for (uint32_t id = 0; id < variables_.count(); ++id) values_.push_back(build_.constant(variables_.type(id), 0));
  }

 private:
  void rewrite(const Node& node) override {
    if (node.op == Op::branch) return rewrite_branch(node);
    if (variables_.of(node) == not_promoted) return Rewriter::rewrite(node);

    Node*& value = values_[variables_.of(node)];
    Node* valid = copy_of(node.operands[Access::valid]);
    if (node.op == Op::load) {
      bind(&node, build_.select(valid, value, build_.constant(node.type, 0)));
    } else {
      value = build_.select(valid, copy_of(node.operands[Access::value]), value);
    }
  }

  void rewrite_branch(const Node& branch) {
    const Nodes before = added_values(branch);
    const auto otherwise = [&](Node* label) {
      bind_added_outputs(branch, before);
      body_filler(branch, 1)(label);
    };
    bind_outputs(branch,
                 build_.branch(copy_of(branch.operands[0]), output_types(branch), body_filler(branch, 0), otherwise));
  }

  Builder::Types added_outputs(const Node& construct) override { return types_of(added_values(construct)); }

  Nodes added_values(const Node& construct) override {
    Nodes values;
    for (const uint32_t id : variables_.carried_by(construct)) values.push_back(values_[id]);
    return values;
  }

  void bind_added_outputs(const Node& construct, const Nodes& values) override {
    auto next = values.begin();
    for (const uint32_t id : variables_.carried_by(construct)) values_[id] = *next++;
  }

  Variables variables_;
  Nodes values_;
};

}  // namespace

Kernel promote_variables(const Kernel& kernel) { return Promoter(kernel).run(); }

}  // namespace lanewise::cpu::lane
