// The module as a whole, its functions, and source lines.
#include "base/limits.h"
#include "front/glsl/emit/emitter.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

using spv::ExecutionMode;

spv::ExecutionModel model_of(Stages stage) {
  return stage == in_vertex     ? spv::ExecutionModel::Vertex
         : stage == in_fragment ? spv::ExecutionModel::Fragment
                                : spv::ExecutionModel::GLCompute;
}

}  // namespace

Emitter::Emitter(const Unit& unit, const EmitOptions& options, const Places& places, Report& report,
                 spirv::Module& module)
    : unit_(unit),
      options_(options),
      language_(options.language),
      places_(places),
      report_(report),
      module_(module),
      build_(module) {}

void Emitter::emit_module() {
  build_.require(spv::Capability::Shader);
  if (!unit_.references.empty()) build_.require(spv::Capability::PhysicalStorageBufferAddresses);
  build_.set_memory_model(
      unit_.references.empty() ? spv::AddressingModel::Logical : spv::AddressingModel::PhysicalStorageBuffer64,
      unit_.uses_vulkan_memory_model ? spv::MemoryModel::Vulkan : spv::MemoryModel::GLSL450);
  const Id main_file = file_name({1});
  build_.make(spv::Op::OpSource, Id::none,
              {language_.is_es ? spv::SourceLanguage::ESSL : spv::SourceLanguage::GLSL, language_.version, main_file});
  if (options_.has_debug_info) debug_.emplace(*this);

  for (const Variable* declaration : unit_.globals) {
    place_ = declaration->place;
    if (declaration->is_constant()) {
      if (!declaration->initializer->is_known() || declaration->qualifiers.get(LayoutId::constant_id))
        named_constant(*declaration);
    } else if (!options_.is_expression || declaration->qualifiers.storage != Storage::in) {
      variable(*declaration);
    }
  }
  const Id entry = function_id({unit_.entry, {}});
  for (size_t next = 0; next < pending_instances_.size(); ++next) {
    const auto [instance, id] = pending_instances_[next];
    emit_function(instance, id);
  }
  if (globals_.size() + tables_.size() > limits::glsl_globals) {
    report_.give_up({}, "the shader has more global variables than the limit of {}", limits::glsl_globals);
  }
  emit_entry_point(entry);
  if (const Result<> finished = build_.finish(); !finished)
    report_.give_up({}, "{}", finished.error().diagnostics[0].message);
}

void Emitter::emit_entry_point(Id function) {
  const Stages stage = options_.is_expression ? in_compute : language_.stage;
  build_.entry_point(model_of(stage), function, "main", interface_);
  if (options_.is_expression) return build_.execution_mode(function, ExecutionMode::LocalSize, {1, 1, 1});
  if (stage == in_compute)
    build_.execution_mode(function, ExecutionMode::LocalSize, Operands().add_all(unit_.workgroup_size));
  if (unit_.specialized_workgroup_size != nullptr) {
    build_.decorate(named_constant(*unit_.specialized_workgroup_size), spv::Decoration::BuiltIn,
                    {spv::BuiltIn::WorkgroupSize});
  }

  std::set<ExecutionMode> modes(unit_.modes.begin(), unit_.modes.end());
  if (stage == in_fragment) modes.insert(ExecutionMode::OriginUpperLeft);
  if (modes.contains(ExecutionMode::PostDepthCoverage)) modes.insert(ExecutionMode::EarlyFragmentTests);
  for (const auto& [declaration, place] : globals_) {
    if (declaration->built_in == spv::BuiltIn::FragDepth) modes.insert(ExecutionMode::DepthReplacing);
    if (declaration->built_in == spv::BuiltIn::FragStencilRefEXT) modes.insert(ExecutionMode::StencilRefReplacingEXT);
  }
  for (const ExecutionMode mode : modes) build_.execution_mode(function, mode);
  for (const SpirvInstruction* mode : unit_.spirv_modes) {
    const bool has_ids = !mode->operands.empty() && mode->operands[0].is_id;
    build_.make(has_ids ? spv::Op::OpExecutionModeId : spv::Op::OpExecutionMode, Id::none,
                Operands{function, mode->opcode}.add_all(operands_of(*mode)));
  }
}

Id Emitter::function_id(const Instance& instance) {
  const auto [entry, is_new] = instances_.try_emplace(instance);
  if (is_new) pending_instances_.emplace_back(instance, entry->second = module_.new_id());
  return entry->second;
}

// An input is passed as a value, and an output or what is opaque by pointer.
void Emitter::emit_function(const Instance& instance, Id id) {
  const auto& [source, formats] = instance;
  std::vector<Reference> places;
  std::vector<Id> types;
  for (size_t index = 0; index < source->parameters.size(); ++index) {
    const Parameter& parameter = source->signature.parameters[index];
    const bool is_opaque = parameter.type->has(holds_opaque);
    const Reference& place = places.emplace_back(
        Reference{.storage = is_opaque ? spv::StorageClass::UniformConstant : spv::StorageClass::Function,
                  .type = parameter.type,
                  .representation = {.format = formats[index]}});
    const bool is_pointer =
        is_opaque || parameter.passing == Parameter::Passing::out || parameter.passing == Parameter::Passing::inout;
    const Id held = type_id(place.type, place.representation);
    types.push_back(is_pointer ? build_.pointer_type(place.storage, held) : held);
  }
  const Id result = type_id(source->signature.result);
  const Operands head = {spv::FunctionControlMask::MaskNone, build_.function_type(result, types)};
  function_ = &module_.add_function(module_.create(spv::Op::OpFunction, result, id, head));
  build_.name(id, source->name);
  build_.begin_block(*function_);
  locals_.clear();
  parameter_values_.clear();
  if (debug_) debug_->begin_function(*source, id);

  for (size_t index = 0; index < types.size(); ++index) {
    const Variable& parameter = *source->parameters[index];
    const Id given = function_->header()
                         .push_back(module_.create(spv::Op::OpFunctionParameter, types[index], module_.new_id(), {}))
                         .result();
    const bool is_value = types[index] == type_id(parameter.type, places[index].representation);
    if (!parameter.name.empty()) build_.name(given, parameter.name);
    if (parameter.type->without_arrays()->is(Kind::reference)) {
      const bool is_restricted = parameter.qualifiers.has(flag::restricted);
      using enum spv::Decoration;
      build_.decorate(
          given, is_value ? (is_restricted ? Restrict : Aliased) : (is_restricted ? RestrictPointer : AliasedPointer));
    }
    if (!is_value) {
      (locals_[&parameter] = places[index]).base = given;
    } else if (parameter.is_written || debug_ || parameter.type->has(holds_array)) {
      store(variable(parameter), given);
    } else {
      parameter_values_[&parameter] = given;
    }
    if (debug_ && !parameter.name.empty()) debug_->declare_local(parameter, locals_.at(&parameter).base, index + 1);
  }

  for (const Variable* global : source == unit_.entry ? std::span(unit_.globals) : std::span<Variable* const>()) {
    const Expr* first = global->initializer;
    if (first != nullptr && !first->has_value() && first->kind != ExprKind::zero)
      store(variable(*global), value(*first));
  }
  statements(source->body->body);
  if (!build_.is_open()) return;
  mark_line(source->body->end);
  build_.return_(source->signature.result->is(Kind::none) ? Id::none : build_.undefined(result));
}

Id Emitter::file_name(Place place) {
  const std::string_view name = places_.line_of(place).file;
  const auto [entry, is_new] = file_names_.try_emplace(name);
  if (!is_new) return entry->second;
  entry->second = build_.add_string(name);
  if (name == places_.source(place.file)->name) module_.set_source(entry->second, places_.source(place.file));
  return entry->second;
}

void Emitter::mark_line(Place place) {
  if (module_.id_bound() >= limits::id_bound)
    report_.give_up(place_, "the shader needs more ids than the limit of {}", limits::id_bound);
  if (place.file == 0 || is_making_constant_ || !build_.is_open()) return;
  place_ = places_.outside_macros(place);
  const Places::Line line = places_.line_of(place_);
  const bool is_new_block = std::get<0>(last_line_) != build_.current_block();
  const uint32_t column = debug_ ? line.column : 0;
  if (std::exchange(last_line_, {build_.current_block(), line.file, line.number, column}) == last_line_) return;
  if (debug_) debug_->mark_line(place_, is_new_block);
  build_.emit(spv::Op::OpLine, {file_name(place_), line.number, line.column});
}

void Emitter::mark_exactly(Place place) {
  if (debug_) mark_line(place);
}

void Emitter::meet(const SpirvInstruction& instruction) {
  for (const std::string& extension : instruction.extensions) build_.require_extension(extension);
  for (const uint32_t capability : instruction.capabilities) {
    if (!module_.has_capability(spv::Capability{capability}))
      build_.make(spv::Op::OpCapability, Id::none, {capability});
  }
}

Operands Emitter::operands_of(const SpirvInstruction& instruction) {
  meet(instruction);
  Operands operands;
  for (const auto& [given, type, is_id] : instruction.operands) {
    if (type != nullptr) {
      operands.add(type_id(type));
    } else if (is_id) {
      operands.add(given->has_value() ? constant_value(*given) : variable(*given->variable).base);
    } else if (given->kind == ExprKind::string) {
      operands.add_string(given->text);
    } else {
      operands.add(to_bits(given->type->scalar, given->value[0]));
    }
  }
  return operands;
}

spirv::Module emit(const Unit& unit, const EmitOptions& options, const Places& places, Report& report) {
  spirv::Module module({.version = spirv::version_word(1, options.language.env.spirv_minor)}, {places.source(1)});
  Emitter(unit, options, places, report, module).emit_module();
  return module;
}

}  // namespace lanewise::glsl
