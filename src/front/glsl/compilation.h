// The stages of one compilation, and what they share.
#pragma once

#include "front/glsl/check/context.h"
#include "front/glsl/preprocess/preprocessor.h"

namespace lanewise::glsl {

struct Compilation {
  explicit Compilation(const Options& given);

  void read_shader(const std::shared_ptr<const Source>& source);
  // Throws GiveUp if there has been an error.
  Result<spirv::Module> finish(Function& entry, bool is_expression);
  // Once GiveUp has been thrown.
  Error failure();

  const Options& options;
  Places places;
  Report report;
  Language language;
  Unit unit;
  Context context;
  Preprocessor preprocessor;
};

}  // namespace lanewise::glsl
