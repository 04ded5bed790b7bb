#include "front/glsl/expression.h"

#include <cstring>

#include <gmock/gmock.h>

#include "api/devices.h"
#include "base/files.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

constexpr const char* lighting = R"(
  struct Light { vec3 colour; bool is_on; };
  const float gain = 100;
  float brightness(Light light) { return light.is_on ? dot(light.colour, vec3(1)) : 0; })";

Result<glsl::Expression> lighting_expression(const std::string& text, const std::vector<glsl::TypedName>& scope) {
  return glsl::compile_expression(make_source("a.glsl", lighting), {}, text, scope);
}

TEST(Expression, ReadsTheNamesOfAGivenScope) {
  const glsl::Expression expression =
      must(lighting_expression("brightness(lights[1]) * gain", {{"gain", "int"}, {"lights", "Light[2]"}}));
  must(spirv::validate(expression.module));
  EXPECT_EQ(expression.result.type, "float");

  const spirv::ValueLayout& lights = expression.scope.parts.at(1);
  const spirv::ValueLayout& light = lights.parts.at(0);
  std::vector<std::byte> scope(lights.offset + lights.count * lights.stride);
  const auto put = [&](uint64_t offset, const auto& value) { std::memcpy(&scope.at(offset), &value, sizeof value); };
  put(expression.scope.parts[0].offset, 3);
  put(lights.offset + lights.stride + light.parts.at(0).offset, std::array{1.0F, 2.0F, 4.0F});
  put(lights.offset + lights.stride + light.parts.at(1).offset, 1U);

  float result = 0;
  Bindings bindings;
  bindings.bind(expression.set, glsl::Expression::scope_binding, {.buffer = scope});
  bindings.bind(expression.set, glsl::Expression::result_binding,
                {.buffer = std::as_writable_bytes(std::span(&result, 1))});
  const auto device = must(open_device("reference", {}));
  must(must(device->create_kernel(expression.module, {}))->dispatch(bindings, {.groups = {1, 1, 1}}));
  EXPECT_EQ(result, 21);
}

TEST(Expression, NamesAMistakeInItsScopeOrItsText) {
  EXPECT_EQ(error_of(lighting_expression("x", {{"x", "sampler2D"}})),
            "<type of x>:1:1: error: a value of 'sampler2D' cannot be passed in or out");
  EXPECT_EQ(error_of(lighting_expression("cuont", {{"count", "int"}})),
            "<expression>:1:1: error: 'cuont' is not declared; did you mean 'count'?");
}

}  // namespace
}  // namespace lanewise::test
