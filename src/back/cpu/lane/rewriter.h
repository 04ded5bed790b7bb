// The frame of every pass: it copies a kernel through a Builder, so the copy is simplified again, and a pass
// overrides only what it changes. Methods take nodes of the old kernel and return nodes of the new.
#pragma once

#include "back/cpu/lane/builder.h"

namespace lanewise::cpu::lane {

class Rewriter {
 public:
  explicit Rewriter(const Kernel& old)
      : old_(old), new_(static_cast<const Resources&>(old)), build_(new_), copies_(old) {}
  Rewriter(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  Kernel run();

 protected:
  virtual void rewrite_kernel() { rewrite_body(old_.body); }
  virtual void rewrite_body(const Nodes& body);
  // Must leave a copy for the node, or for its outputs, if anything uses them.
  virtual void rewrite(const Node& node);
  virtual Node* copy_of(const Node* value);

  // A pass may drop outputs of a construct, and add its own after the rest.
  virtual bool keeps_output(const Node& /*output*/) { return true; }
  virtual Builder::Types added_outputs(const Node& /*construct*/) { return {}; }
  virtual Nodes added_values(const Node& /*construct*/) { return {}; }
  virtual void bind_added_outputs(const Node& /*construct*/, const Nodes& /*values*/) {}

  Nodes copies_of(const Nodes& values);
  // A value made again from other sources, through pure operations as far as `depth`. `instead` gives what stands for
  // a node, or null to look at its operands.
  using Substitute = std::function<Node*(const Node*)>;
  Node* copy_with(const Node* value, const Substitute& instead, uint32_t depth);
  void bind(const Node* old_node, Node* copy) { copies_[old_node] = copy; }
  void bind_outputs(const Node& construct, const Nodes& values);
  Builder::Types output_types(const Node& construct);
  // Makes one of the construct's bodies, in which its exits go to `label`.
  Builder::Fill body_filler(const Node& construct, size_t index);

  const Kernel& old_;
  Kernel new_;
  Builder build_;

 private:
  Nodes values_for(const Node& construct, const Nodes& old_values);

  NodeMap<Node*> copies_;
};

}  // namespace lanewise::cpu::lane
