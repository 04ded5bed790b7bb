// The stage's variables. Inputs are copied to their registers before the program runs, and outputs from theirs after.
#pragma once

#include "front/tgsi/emit/registers.h"

namespace lanewise::tgsi {

class Interface {
 public:
  Interface(Writer& build, const Program& program, Registers& registers)
      : build_(build), program_(program), registers_(registers) {}

  void load_inputs();
  void store_outputs();
  void declare_entry_point(Id function);
  // Of an input that is no built-in.
  Id input_variable(uint32_t index);

 private:
  // Clip distances and then cull distances fill the channels of the CLIPDIST registers.
  struct Distance {
    uint32_t channel;
    Id pointer;
  };

  Id load_built_in(File file, const Declaration& input);
  Id window_position(Id position);
  void store_built_in(const Declaration& output, Id value);
  Id built_in(const Semantic& semantic, spv::StorageClass storage);
  Id located_variable(spv::StorageClass storage, std::string_view name, uint32_t location);
  std::vector<Distance> distances(File file, uint32_t semantic_index);

  Writer& build_;
  const Program& program_;
  Registers& registers_;
  std::map<uint32_t, Id> inputs_;
  std::vector<spv::ExecutionMode> modes_;
};

}  // namespace lanewise::tgsi
