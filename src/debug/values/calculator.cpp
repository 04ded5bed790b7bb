#include "debug/values/calculator.h"

#include <algorithm>

#include <fmt/format.h>

#include "back/reference/reference_device.h"
#include "base/error.h"
#include "base/files.h"
#include "spirv/grammar.h"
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

bool needs_only_operands(const reference::Program& program, uint32_t own_set) {
  return std::ranges::all_of(program.variables, [&](const reference::Variable& variable) {
    return variable.storage == spv::StorageClass::Function ||
           (variable.resource && program.entry.resources[*variable.resource].set == own_set);
  });
}

// An expression runs in one lane alone, where these would give a wrong answer.
bool needs_other_lanes(const reference::Program& program) {
  return std::ranges::any_of(program.operations, [](const reference::Operation& operation) {
    const std::string_view name = spirv::opcode_name(operation.instruction->opcode());
    return name.find("Group") != std::string_view::npos || name.find("Subgroup") != std::string_view::npos;
  });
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
  if (needs_other_lanes(program))
    return error({}, "an expression cannot use subgroup operations; 'lanes' shows a value in each lane");
  auto result = std::make_shared<const ValueLayout>(expression.result);
  const bool is_closed = needs_only_operands(program, expression.set);
  return Compiled{std::move(expression), std::move(program), std::move(result), is_closed};
}

Calculator::Workbench::Workbench(const Compiled& compiled, Bindings others)
    : scope(compiled.expression.scope.size()), result(compiled.result->size()), bindings(std::move(others)) {
  bindings.bind(compiled.expression.set, glsl::Expression::scope_binding, {scope});
  bindings.bind(compiled.expression.set, glsl::Expression::result_binding, {result});
}

Result<const Calculator::Compiled*> Calculator::prepare(const std::string& text, std::span<const Variable> operands,
                                                        const View& view) {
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
  return &*known->second;
}

Result<std::span<const std::byte>> Calculator::run(const Compiled& compiled, std::span<const Variable> operands,
                                                   const View& view) {
  const glsl::Expression& expression = compiled.expression;
  const reference::Program& program = compiled.program;
  // An address is only good with the bindings of its own dispatch.
  const bool is_kept = compiled.needs_only_operands && view.scene.bindings.addressable.empty();
  passing_.reset();
  std::unique_ptr<Workbench>& bench = is_kept ? kept_[&compiled] : passing_;
  if (!bench) {
    auto made = std::make_unique<Workbench>(compiled, is_kept ? Bindings() : view.scene.bindings);
    if (const Result<> bound = check_bindings(program.module, program.entry, made->bindings); !bound)
      return without_places(bound.error());
    made->group = made->machine.emplace(program, made->bindings, Dispatch()).start({});
    bench = std::move(made);
  }
  for (uint32_t index = 0; index < operands.size(); ++index) {
    copy_value(*operands[index].layout, operands[index].bytes, expression.scope.part(index),
               bench->scope.data() + expression.scope.offset_of(index));
  }

  reference::Machine& machine = *bench->machine;
  reference::Workgroup& group = bench->group;
  reference::Journal journal;
  machine.set_journal(is_kept ? nullptr : &journal);
  machine.restart(group, {});
  while (group.subgroups[0].stack.empty()) machine.step(group);
  if (!is_kept) copy_globals(view, program, group);
  for (uint64_t steps = 0; steps < most_calculating_steps && !group.finished; ++steps) machine.step(group);
  std::vector<std::byte> result = is_kept ? std::vector<std::byte>() : bench->result;
  journal.undo();
  if (!is_kept) bench->result = std::move(result);
  if (!group.finished) return error({}, "the expression has not ended after {} steps", most_calculating_steps);
  return std::span<const std::byte>(bench->result);
}

Result<Variable> Calculator::calculate(const std::string& text, std::span<const Variable> operands, const View& view) {
  const Compiled& compiled = *LW_TRY(prepare(text, operands, view));
  const std::span<const std::byte> result = LW_TRY(run(compiled, operands, view));
  return Variable::holding(text, compiled.result, {result.begin(), result.end()});
}

}  // namespace lanewise::debug
