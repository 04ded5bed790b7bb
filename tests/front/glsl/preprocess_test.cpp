#include <gmock/gmock.h>

#include "base/files.h"
#include "front/glsl/compilation.h"

namespace lanewise::test {
namespace {

// The tokens with a space between them, or else the first error.
std::string preprocessed(std::string_view text) {
  const glsl::Options options;
  glsl::Compilation compilation(options);
  std::string tokens;
  try {
    for (const glsl::Token& token : compilation.preprocessor.read_shader(make_source("a", text)).tokens) {
      if (!token.is_end()) tokens.append(tokens.empty() ? "" : " ").append(token.text);
    }
  } catch (const glsl::GiveUp&) {
    tokens.clear();
  }
  return compilation.report.error_count() == 0 ? tokens : compilation.failure().diagnostics[0].message;
}

TEST(GlslPreprocessor, ExpandsMacrosAsCDoes) {
  const std::pair<const char*, const char*> cases[] = {
      {"#define A A + B\n#define B A\nA B", "A + A A + B"},
      {"#define F(x) x x\nF(F(1)) F", "1 1 1 1 F"},
      {"#define F(x, y) [x|y]\nF((a, b), ) F(\n1,\n2)", "[ ( a , b ) | ] [ 1 | 2 ]"},
      {"#define F(a) a * G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G"},
      {"#define F (x) x\nF(1)", "( x ) x ( 1 )"},
      {"#define J(a, b) a ## b\n#define N 1\nJ(x, N) J(, y) J(<, <) J(1, u)", "xN y << 1u"},
      {"#define J(a, b) a ## b\n#define K(a, b) J(a, b)\n#define N 1\nK(x, N) J(x, y z)", "x1 xy z"},
      {"#define S(a) #a\nS( p  +  \"q\" )", R"("p + \"q\"")"},
      {"#define A 1\n#undef A\nA", "A"},
      {"a\\\nb // c \\\nd\ne /* f\n */ g", "ab e g"},
      {"#version 460\n__VERSION__ __LINE__ VULKAN GL_AMD_gcn_shader\n#line 7 3\n__LINE__ __FILE__", "460 2 100 1 7 3"},
  };
  for (const auto& [text, tokens] : cases) EXPECT_EQ(preprocessed(text), tokens) << text;
}

TEST(GlslPreprocessor, JoinsAllTheWordsOfAnExpandedArgument) {
  EXPECT_EQ(preprocessed("#define J(a, b) a ## b\n#define K(a, b) J(a, b)\n#define N 2 D\nK(image, N)"), "image2D");
}

TEST(GlslPreprocessor, WorksOutConditions) {
  for (const char* truth : {"1 + 2 * 3 == 7", "-7 / 2 == -3", "(1 << 4 | 1) == 0x11", "010 == 8", "!UNKNOWN", "~0 < 0",
                            "defined VULKAN && !defined(GL_ES)", "1 || 1 / 0", "2 > 1 == 1"}) {
    EXPECT_EQ(preprocessed(fmt::format("#if {}\nyes\n#else\nno\n#endif", truth)), "yes") << truth;
  }
  EXPECT_EQ(preprocessed("#if 0\n#if 1\na\n#else\n$ #what\n#endif\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif"), "b");
}

TEST(GlslPreprocessor, NamesEachMistake) {
  const std::pair<const char*, const char*> cases[] = {
      {"#if 1", "this has no '#endif'"},
      {"#endif", "'#endif' has no '#if'"},
      {"#if 1\n#else\n#else\n#endif", "'#else' comes after '#else'"},
      {"#if 1 / 0\n#endif", "division by zero"},
      {"#defien A", "there is no directive '#defien'; did you mean 'define'?"},
      {"#define A 1\n#define A 2", "the macro 'A' is defined again, differently"},
      {"#define F(a) a\nF(1, 2)", "the macro 'F' takes 1 argument, but has 2"},
      {"#define F(a) a\nF(1", "the arguments of the macro 'F' have no ')'"},
      {"#define J(a, b) a ## b\nJ(+, x)", "'##' makes '+x', which is not one token"},
      {"#error too  old", "#error too  old"},
      {"a /* b", "this comment has no end"},
      {"a ‘b’", "GLSL has no use for '‘'"},
      {"a\n#version 450", "'#version' must come before anything else"},
      {"#version 120", "Vulkan takes the versions 140, 150, 330, 400 to 460, 310 es and 320 es"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(preprocessed(text), testing::StartsWith(message)) << text;
  }
}

}  // namespace
}  // namespace lanewise::test
