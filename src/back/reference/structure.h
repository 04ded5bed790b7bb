// What the machine needs to know about a function's structured control flow.
#pragma once

#include <unordered_map>
#include <vector>

#include <lanewise/spirv/module.h>

namespace lanewise::reference {

class Structure {
 public:
  Structure(const spirv::Module& module, const spirv::Function& function);

  // Whether a branch or a merge instruction leads to it from the entry.
  bool is_reached(spirv::Id block) const { return blocks_.at(block).is_reached; }
  // The constructs around it.
  uint32_t depth(spirv::Id block) const { return blocks_.at(block).depth; }
  // Whether lanes may wait there for others: a merge block, a continue target or a case.
  bool is_meeting_point(spirv::Id block) const { return blocks_.at(block).is_meeting_point; }

  struct SwitchTargets {
    std::vector<spirv::Id> cases;  // each before the one that it falls into
    std::vector<spirv::Id> exits;  // outside the switch, as its merge block is
  };
  SwitchTargets switch_targets(spirv::Id header) const;

 private:
  struct Facts {
    const spirv::Block* block = nullptr;
    std::vector<spirv::Id> successors;
    uint32_t depth = 0;
    bool is_reached = false;
    bool is_meeting_point = false;
  };

  std::unordered_map<spirv::Id, Facts> blocks_;
};

}  // namespace lanewise::reference
