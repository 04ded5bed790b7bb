// A vertex or fragment shader on its way to being a compute shader. Its inputs and outputs are private variables, and
// it lacks only an entry point that moves their words: to and from the rasteriser's planes, or an embedder's hooks.
#pragma once

#include "raster/stage/fragment_code.h"
#include "raster/stage/ports.h"

namespace lanewise::raster {

struct Body {
  // Each is given a leaf whose port is that of the one word. A discard shows as the output HelperInvocation.
  using ReadWord = std::function<spirv::Id(const Leaf&)>;
  using WriteWord = std::function<void(const Leaf&, spirv::Id word)>;

  // The module is specialised, and has only this entry point.
  static Result<Body> of(spirv::Module module, const spirv::EntryPoint& entry);

  // For the code before and after a call of `function`.
  void read_inputs(spirv::Builder& build, const ReadWord& read) const;
  void write_outputs(spirv::Builder& build, const WriteWord& write) const;
  // Ends the function that is being built, and makes it the entry point.
  Result<> finish(spirv::Builder& build, spirv::Id entry, uint32_t group_width);

  spirv::Module module;
  spirv::Id function = spirv::Id::none;
  std::vector<Leaf> inputs = {};
  std::vector<Leaf> outputs = {};
  FragmentState fragment = {};
  bool has_side_effects = false;
  bool tests_early = false;
  bool sees_subgroups = false;
};

}  // namespace lanewise::raster
