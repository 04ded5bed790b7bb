// What the reference device refuses.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "back/reference/rig.h"

namespace lanewise::test {
namespace {

std::string refusal(const std::string& text) {
  const Result<reference::Program> result = prepare_glsl(text);
  if (result || result.error().failure != Failure::unsupported) return "not refused";
  return result.error().diagnostics.front().message;
}

// Each function calls the one before it `calls` times, inside an `if`.
std::string nested_calls(int depth, int calls) {
  std::string text = "void f0() {}\n";
  for (int level = 1; level <= depth; ++level) {
    text += fmt::format("void f{}() {{", level);
    for (int call = 0; call < calls; ++call) text += fmt::format(" if (gl_WorkGroupID.x > 0u) f{}();", level - 1);
    text += " }\n";
  }
  return text + fmt::format("void main() {{ f{}(); }}", depth);
}

TEST(Decoder, RefusesMemoryPastTheLimits) {
  EXPECT_EQ(refusal("shared uint a[262144]; void main() { a[0] = 1; }"), "not refused");
  EXPECT_EQ(refusal("shared uint a[262145]; void main() { a[0] = 1; }"),
            "the shader's shared variables take more than 1048576 bytes");
  EXPECT_EQ(refusal("void main() { uint a[65536][65536], b[65536][65536]; a[0][0] = 1; b = a; }"),
            "the shader's variables take more than 1048576 bytes for each invocation");
  EXPECT_EQ(refusal("layout(local_size_x = 1024) in; void main() { uint a[262144]; a = a; a = a; }"),
            "the values of a workgroup take more than 4294967295 bytes on the reference device");
}

TEST(Decoder, RefusesCodePastTheLimits) {
  EXPECT_EQ(refusal(nested_calls(600, 1)), "selections, loops and calls are nested more than 1024 deep");
  EXPECT_EQ(refusal(nested_calls(40, 2)), "the shader has more than 2000000 operations once its calls are inlined");
}

TEST(Decoder, NamesWhatItDoesNotSupport) {
  EXPECT_EQ(refusal(R"(layout(binding = 1, r32f) uniform image2DMS picture;
    void main() { imageStore(picture, ivec2(0), 0, vec4(0)); })"),
            "the capability StorageImageMultisample is not supported on the reference device");
  EXPECT_EQ(error_of(prepare_glsl("void main() {}", 12)),
            "error: the subgroup size is 12, but must be a power of two up to 64");
}

}  // namespace
}  // namespace lanewise::test
