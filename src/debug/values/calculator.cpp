#include "debug/values/calculator.h"

#include <algorithm>

#include <fmt/format.h>

#include "back/reference/reference_device.h"
#include "base/error.h"
#include "base/files.h"
#include "spirv/scalar_text.h"
#include "spirv/type_name.h"

namespace lanewise::debug {
namespace {

using spirv::ValueLayout;

constexpr uint64_t most_calculating_steps = 20'000'000;
constexpr std::string_view blank_shader =
    "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

// With `declarations`, a struct is declared there under a name of its own.
std::string glsl_type(const ValueLayout& layout, std::string* declarations) {
  if (const std::optional<spirv::ScalarType> scalar = layout.scalar) {
    return scalar->kind == spirv::ScalarKind::pointer   ? "uint64_t"
           : scalar->kind == spirv::ScalarKind::boolean ? "bool"
                                                        : scalar_type_name(*scalar);
  }
  if (layout.is_vector()) return spirv::vector_type_name(*layout.parts[0].scalar, layout.count);
  if (layout.is_array()) {
    std::string element = glsl_type(layout.parts[0], declarations);
    return element.insert(std::min(element.find('['), element.size()), fmt::format("[{}]", layout.count));
  }
  if (!layout.is_struct() || declarations == nullptr) return layout.type;
  std::string members;
  for (const ValueLayout& member : layout.parts)
    members += fmt::format("{} {}; ", glsl_type(member, declarations), member.name);
  std::string name = fmt::format("struct_{}", declarations->size());
  *declarations += fmt::format("struct {} {{ {}}};\n", name, members);
  return name;
}

void copy_value(const ValueLayout& from, const std::byte* source, const ValueLayout& to, std::byte* target) {
  if (from.scalar && to.scalar) store_scalar(*to.scalar, load_scalar(*from.scalar, source), target);
  for (uint32_t index = 0; index < std::min(from.part_count(), to.part_count()); ++index) {
    copy_value(from.part(index), source + from.offset_of(index), to.part(index), target + to.offset_of(index));
  }
}

std::map<uint32_t, uint64_t> specialization_like(const spirv::Module& specialized, const spirv::Module& expression) {
  std::map<uint32_t, uint64_t> values;
  for (const spirv::SpecConstant& constant : spirv::spec_constants(expression)) {
    const spirv::Id frozen = constant.name.empty() ? spirv::Id::none : specialized.find_named(constant.name);
    if (const auto bits = frozen != spirv::Id::none ? specialized.scalar_constant_bits(frozen) : std::nullopt)
      values[constant.spec_id] = *bits;
  }
  return values;
}

// A function that the expression calls has copies of the shader's globals.
void copy_globals(const View& view, const reference::Program& program, reference::Workgroup& group) {
  for (const reference::Variable& variable : program.variables) {
    const bool is_shared = variable.storage == spv::StorageClass::Workgroup;
    if (!is_shared && variable.storage != spv::StorageClass::Private && variable.storage != spv::StorageClass::Input)
      continue;
    const std::optional<Variable> value = view.find(nullptr, program.module.name(variable.id));
    if (!value) continue;
    const spirv::Layout layout(program.module, program.module.at(program.module.at(variable.id).type()).id_operand(1),
                               spirv::Packing::tight);
    if (value->layout->size() < layout.size()) continue;
    spirv::for_each_element(layout, [&](const spirv::Element& element) {
      const uint64_t bits = load_scalar(element.type, value->bytes + element.offset);
      if (is_shared) return store_scalar(element.type, bits, &group.shared[variable.shared_offset + element.offset]);
      group.subgroups[0].cells[variable.contents.row + element.index] = bits;
    });
  }
}

// The text that it points into is not what the user wrote.
Error without_places(Error failure) {
  failure.diagnostics.resize(1);
  failure.diagnostics[0].location = {};
  return failure;
}

}  // namespace

Result<Calculator::Compiled> Calculator::compile(const std::string& text, std::span<const Variable> operands,
                                                 const View& view, bool uses_shader) const {
  std::string declarations(blank_shader);
  std::vector<glsl::TypedName> scope;
  for (const Variable& operand : operands)
    scope.push_back({operand.name, glsl_type(*operand.layout, uses_shader ? nullptr : &declarations)});
  const GlslSource shader = uses_shader ? *shader_ : GlslSource{make_source("<expression>", declarations), {}};
  glsl::Expression expression = LW_TRY(glsl::compile_expression(shader.source, shader.options, text, scope));
  LW_TRY(spirv::validate(expression.module));
  const reference::Program& debugged = *view.scene.names.symbols.program;
  reference::Program program = LW_TRY(reference::prepare(
      expression.module, {"", specialization_like(debugged.module, expression.module), debugged.subgroup_size}));
  auto result = std::make_shared<const ValueLayout>(expression.result);
  return Compiled{std::move(expression), std::move(program), std::move(result)};
}

Result<Variable> Calculator::calculate(const std::string& text, std::span<const Variable> operands, const View& view) {
  std::string key = text;
  for (const Variable& operand : operands)
    key.append("\n").append(operand.name).append(" ").append(operand.layout->type);
  auto known = compiled_.find(key);
  if (known == compiled_.end()) {
    Result<Compiled> made = compile(text, operands, view, shader_.has_value());
    // The shader's version or extensions may lack what the expression needs.
    if (Result<Compiled> alone = made || !shader_ ? Error() : compile(text, operands, view, false))
      made = std::move(alone);
    known = compiled_.emplace(key, std::move(made)).first;
  }
  if (!known->second) return without_places(known->second.error());
  const auto& [expression, program, layout] = *known->second;

  std::vector<std::byte> scope(expression.scope.size());
  for (uint32_t index = 0; index < operands.size(); ++index) {
    copy_value(*operands[index].layout, operands[index].bytes, expression.scope.part(index),
               scope.data() + expression.scope.offset_of(index));
  }
  std::vector<std::byte> result(layout->size());
  Bindings bindings = view.scene.bindings;
  bindings.bind(expression.set, glsl::Expression::scope_binding, {scope});
  bindings.bind(expression.set, glsl::Expression::result_binding, {result});
  if (const Result<> bound = check_bindings(program.module, program.entry, bindings); !bound)
    return without_places(bound.error());

  reference::Machine machine(program, bindings, {});
  reference::Journal journal;
  machine.set_journal(&journal);
  reference::Workgroup group = machine.start({});
  while (group.subgroups[0].stack.empty()) machine.step(group);
  copy_globals(view, program, group);
  for (uint64_t steps = 0; steps < most_calculating_steps && !group.finished; ++steps) machine.step(group);
  Variable value = Variable::holding(text, layout, result);
  journal.undo();
  if (!group.finished) return error({}, "the expression has not ended after {} steps", most_calculating_steps);
  return value;
}

}  // namespace lanewise::debug
