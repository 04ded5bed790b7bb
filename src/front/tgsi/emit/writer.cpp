#include "front/tgsi/emit/writer.h"

#include "spirv/check_instructions.h"

namespace lanewise::tgsi {

Writer::Writer(spirv::Module& module, std::shared_ptr<const Source> source)
    : Builder(module), source_(std::move(source)) {
  require(spv::Capability::Shader);
  file_ = add_string(source_->name);
  module.set_source(file_, source_);
  make(spv::Op::OpSource, Id::none, {spv::SourceLanguage::Unknown, 0, file_});
}

Id Writer::type_for(Scalar scalar, uint32_t components) {
  if (components > 1) return vector_type(type_for(scalar), components);
  const uint32_t bits = is_wide(scalar) ? 64 : 32;
  if (is_float(scalar)) return float_type(bits);
  return scalar == Scalar::i32 || scalar == Scalar::i64 ? int_type(bits) : uint_type(bits);
}

Id Writer::pair_type(Id first, Id second) {
  Id& pair = pairs_[{first, second}];
  if (pair == Id::none) pair = struct_type({first, second});
  return pair;
}

const spirv::Instruction* Writer::vector_type_of(Id value) {
  const spirv::Instruction* type = module().find(type_of(value));
  return type != nullptr && type->opcode() == spv::Op::OpTypeVector ? type : nullptr;
}

uint32_t Writer::components_of(Id value) {
  const spirv::Instruction* vector = vector_type_of(value);
  return vector != nullptr ? vector->operand(1) : 1;
}

Id Writer::component_type_of(Id value) {
  const spirv::Instruction* vector = vector_type_of(value);
  return vector != nullptr ? vector->id_operand(0) : type_of(value);
}

Id Writer::bitcast(Id type, Id value) {
  return type_of(value) == type ? value : emit(spv::Op::OpBitcast, type, {value});
}

Id Writer::as(Scalar scalar, Id value) {
  const spirv::Instruction* component = module().find(component_type_of(value));
  if (component == nullptr) return Id::none;
  if (component->opcode() == spv::Op::OpTypeBool) {
    const Id type = type_for(scalar);
    return select(value, constant(type, is_float(scalar) ? 1 : -1), constant(type, 0));
  }
  const uint32_t bits = component->operand(0) * components_of(value);
  return bitcast(type_for(scalar, bits / (is_wide(scalar) ? 64 : 32)), value);
}

Id Writer::first_channels(Id vector, uint32_t count) {
  if (count == components_of(vector)) return vector;
  if (count == 1) return channel(vector, 0);
  spirv::Operands operands = {vector, vector};
  for (uint32_t index = 0; index < count; ++index) operands.add(index);
  return emit(spv::Op::OpVectorShuffle, vector_type(component_type_of(vector), count), operands);
}

Id Writer::swizzle(Id vector, const std::array<uint8_t, 4>& channels) {
  if (channels == Operand().swizzle) return vector;
  return emit(spv::Op::OpVectorShuffle, type_of(vector),
              {vector, vector, channels[0], channels[1], channels[2], channels[3]});
}

Id Writer::register_of(const std::vector<Id>& parts) {
  std::vector<Id> words(4, uint_constant(0));
  for (size_t index = 0; index < parts.size(); ++index) words[index] = as(Scalar::u32, parts[index]);
  return construct(register_type(), words);
}

std::vector<Id> Writer::channels_of(Id value) {
  std::vector<Id> parts(components_of(value), value);
  if (parts.size() == 1) return parts;
  for (uint32_t index = 0; index < parts.size(); ++index) parts[index] = channel(value, index);
  return parts;
}

Id Writer::glsl(GLSLstd450 instruction, const std::vector<Id>& operands, Id type) {
  return extended("GLSL.std.450", instruction, type != Id::none ? type : type_of(operands.front()), operands);
}

Id Writer::subgroup_scope() {
  if (module().version() < spirv::version_word(1, 3)) {
    refuse(Failure::bad_input, "subgroups need a target environment of SPIR-V 1.3 or later");
  }
  require(spv::Capability::GroupNonUniform);
  return uint_constant(static_cast<uint32_t>(spv::Scope::Subgroup));
}

void Writer::check_index(std::string_view name, Id index, uint32_t length) {
  Id& text = indexed_names_[std::string(name)];
  if (text == Id::none) text = add_string(name);
  extended(spirv::check_instructions, spirv::check_index, void_type(),
           {text, as(Scalar::i32, index), uint_constant(length)});
}

void Writer::move_to(Place place, bool is_marked) {
  place_ = place;
  if (is_marked) mark_line();
}

void Writer::mark_line() { emit(spv::Op::OpLine, {file_, place_.line, place_.column}); }

}  // namespace lanewise::tgsi
