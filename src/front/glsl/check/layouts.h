// The names that layout(...) takes, and where each may stand.
#pragma once

#include "front/glsl/check/context.h"

namespace lanewise::glsl {

enum Site : uint16_t {
  nowhere = 0,
  on_input = 1 << 0,  // a variable, a block or a member
  on_output = 1 << 1,
  on_opaque = 1 << 2,
  on_block = 1 << 3,  // of uniforms, of a buffer or of shared memory
  on_member = 1 << 4,
  on_constant = 1 << 5,
  on_parameter = 1 << 6,
  on_built_in = 1 << 7,
  // With no variable, as in `layout(...) in;`.
  for_inputs = 1 << 8,
  for_outputs = 1 << 9,
  for_blocks = 1 << 10,
};

// `value` is null for a name that stands alone.
void add_layout(Context& context, Qualifiers& qualifiers, const Token& name, Expr* value);
void check_layout_site(Context& context, const Qualifiers& qualifiers, Site site, std::string_view what);
// Of the texels that have the format.
Scalar scalar_of(spv::ImageFormat format);

}  // namespace lanewise::glsl
