// The functions that the runtime's headers declare and do not define.
#include <algorithm>
#include <cmath>

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include "front/rs/emit/emitter.h"
#include "spirv/scalar_text.h"

namespace lanewise::rs {
namespace {

struct Extended {
  std::string_view name;
  GLSLstd450 for_floats = GLSLstd450Bad;
  GLSLstd450 for_signed = GLSLstd450Bad;
  GLSLstd450 for_unsigned = GLSLstd450Bad;
};

// clang-format off
constexpr Extended extended_instructions[] = {
    {"sin", GLSLstd450Sin}, {"cos", GLSLstd450Cos}, {"tan", GLSLstd450Tan}, {"asin", GLSLstd450Asin},
    {"acos", GLSLstd450Acos}, {"atan", GLSLstd450Atan}, {"__atan2", GLSLstd450Atan2}, {"sinh", GLSLstd450Sinh},
    {"cosh", GLSLstd450Cosh}, {"__tanh", GLSLstd450Tanh}, {"__asinh", GLSLstd450Asinh}, {"acosh", GLSLstd450Acosh},
    {"atanh", GLSLstd450Atanh}, {"exp", GLSLstd450Exp}, {"exp2", GLSLstd450Exp2}, {"log", GLSLstd450Log},
    {"log2", GLSLstd450Log2}, {"powr", GLSLstd450Pow}, {"sqrt", GLSLstd450Sqrt}, {"rsqrt", GLSLstd450InverseSqrt},
    {"fabs", GLSLstd450FAbs}, {"floor", GLSLstd450Floor}, {"ceil", GLSLstd450Ceil}, {"trunc", GLSLstd450Trunc},
    {"rint", GLSLstd450RoundEven}, {"sign", GLSLstd450FSign}, {"degrees", GLSLstd450Degrees},
    {"radians", GLSLstd450Radians}, {"fma", GLSLstd450Fma}, {"ldexp", GLSLstd450Ldexp},
    {"fmin", GLSLstd450NMin}, {"min", GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin},
    {"fmax", GLSLstd450NMax}, {"max", GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax},
    {"abs", GLSLstd450Bad, GLSLstd450SAbs}};
// clang-format on

bool is_signed(const Type& type) { return type.scalar.kind == spirv::ScalarKind::signed_integer; }

}  // namespace

Value Emitter::intrinsic(const Expr& expr, const std::vector<Value>& arguments) {
  const std::string& name = expr.function->name;
  const auto known = [&](size_t index) { return *build_.module().scalar_constant_bits(arguments[index].id); };
  // These take constants on trust, and only the runtime has no places.
  if (expr.place.source && (name == "__record" || name == "__cell" || name == "__dimension")) {
    refuse("'{}' belongs to the runtime", name);
  }
  if (name == "__record") return {record_word(arguments[0].pointer, known(1))};
  if (name == "__cell") return {.pointer = cell(expr, arguments)};
  if (name == "__allocate") return {.pointer = allocate(expr, arguments)};
  if (name == "__dimension") return {launch_word(offsetof(script::LaunchBlock, dimensions) + 4 * known(0))};
  if (name == "__nanoseconds") {
    call_host(script::HostCall::clock, {});
    return {memory_.load(heap(script::heap::reply), expr.type->scalar)};
  }
  if (name == "__builtin_inff") return {build_.float_constant(HUGE_VALF)};
  if (name == "__builtin_nanf") return {build_.float_constant(NAN)};
  if (name.starts_with("rsAtomic")) return {atomic(expr, arguments)};
  if (name == "rsDebug") {
    print(expr, arguments);
  } else if (name.starts_with("__launch")) {
    launch(expr, arguments);
  } else if (const std::optional<Id> result = arguments.empty() ? std::nullopt : maths(expr, arguments)) {
    return {*result};
  } else {
    refuse("the function '{}' is not supported", name);
  }
  return {};
}

std::optional<Id> Emitter::maths(const Expr& expr, const std::vector<Value>& arguments) {
  const std::string& name = expr.function->name;
  const Type& given = *expr.operands[0]->type;
  const Id first = arguments[0].id;
  if (name.starts_with("convert_") || name == "__to_float" || name == "__to_int")
    return convert(arguments[0], given, *expr.type).id;
  if (name == "__bits" || name == "__from_bits") return reinterpret(first, given, *expr.type);
  if (name == "dot")
    return given.count == 1 ? build_.multiply(first, arguments[1].id) : build_.dot(first, arguments[1].id);
  if (name == "abs" && !is_signed(given)) return first;
  if (name == "clz" && given.scalar.bits <= 32) {
    const Id words = memory_.type_of(word_type, given.count);
    const Id bits =
        build_.convert(words, build_.convert(memory_.type_of({word_type.kind, given.scalar.bits}, given.count), first));
    const Id highest = build_.extended("GLSL.std.450", GLSLstd450FindUMsb, words, {bits});
    return build_.convert(type_of(given), build_.subtract(build_.constant(words, given.scalar.bits - 1), highest));
  }
  const auto* row = std::ranges::find(extended_instructions, name, &Extended::name);
  if (row == std::end(extended_instructions)) return std::nullopt;
  std::vector<Id> operands;
  for (const Value& argument : arguments) operands.push_back(argument.id);
  const GLSLstd450 instruction = given.is_float()   ? row->for_floats
                                 : is_signed(given) ? row->for_signed
                                                    : row->for_unsigned;
  const Id result = build_.extended("GLSL.std.450", instruction, type_of(given), operands);
  if (instruction == GLSLstd450Fma) build_.decorate(result, spv::Decoration::NoContraction);
  return build_.convert(type_of(*expr.type), result);
}

Id Emitter::record_word(const Pointer& allocation, uint32_t word) {
  if (is_host()) return memory_.load(allocation.plus(4 * word - sizeof(script::Record)), word_type);
  if (allocation.root == nullptr)
    refuse("this allocation is null, or is set only later, so which one it is is not known");
  const uint32_t index = allocation.root->binding - script::first_handle;
  // In a uniform buffer, a compiler knows that no store changes them.
  if (script_.records == Id::none) {
    const Id all =
        build_.array_type(memory_.type_of(word_type, 4), build_.uint_constant(script_.globals.handles.size()));
    script_.records = build_.uniform_buffer(0, script::records, {{"records", all}});
    build_.name(script_.records, "__records");
  }
  return build_.load(build_.access_chain(
      script_.records, {build_.uint_constant(0), build_.uint_constant(index), build_.uint_constant(word)}));
}

Pointer Emitter::cell(const Expr& expr, const std::vector<Value>& arguments) {
  const Pointer& allocation = arguments[0].pointer;
  const Type& type = *expr.operands[2]->type->element;
  note_cells(allocation, type, Evidence::access);
  const Id index = arguments[1].id;
  const Id cell_bytes = record_word(allocation, 0);
  const Pointer found = type.size > 0 ? memory_.advance(allocation, index, type.size)
                                      : memory_.advance(allocation, build_.multiply(index, cell_bytes), 1);
  if (!is_host()) return found;

  // The heap has other allocations beyond this one's end.
  Id bytes = cell_bytes;
  for (const uint32_t axis : {1, 2, 3}) {
    const Id length = record_word(allocation, axis);
    bytes = build_.multiply(
        bytes, build_.extended("GLSL.std.450", GLSLstd450UMax, build_.uint_type(), {length, build_.uint_constant(1)}));
  }
  const Id fits =
      build_.less(index, build_.divide(bytes, type.size > 0 ? build_.uint_constant(type.size) : cell_bytes));
  const uint32_t unit = type.alignment;
  const Id inside = memory_.in_units(found.offset, unit);
  return {found.root, {0, build_.select(fits, inside, memory_.in_units(null().offset, unit)), unit}, found.origin};
}

Id Emitter::atomic(const Expr& expr, const std::vector<Value>& arguments) {
  using enum spv::Op;
  const Type& type = *expr.type;
  const Place target = place_at(type, arguments[0].pointer);
  const std::string name = expr.function->name.substr(std::string_view("rsAtomic").size());
  const std::map<std::string, spv::Op> opcodes = {{"Add", OpAtomicIAdd},
                                                  {"Sub", OpAtomicISub},
                                                  {"And", OpAtomicAnd},
                                                  {"Or", OpAtomicOr},
                                                  {"Xor", OpAtomicXor},
                                                  {"Cas", OpAtomicCompareExchange},
                                                  {"Min", is_signed(type) ? OpAtomicSMin : OpAtomicUMin},
                                                  {"Max", is_signed(type) ? OpAtomicSMax : OpAtomicUMax}};
  const Id operand = arguments.back().id;
  if (target.at.root->kind == Root::Kind::buffer) {
    const Id relaxed = build_.uint_constant(0);
    spirv::Operands operands = {memory_.element(target.at, type.scalar, 1, true),
                                build_.uint_constant(static_cast<uint32_t>(spv::Scope::Device)), relaxed};
    if (name == "Cas")
      return build_.emit(opcodes.at(name), type_of(type), operands.add(relaxed).add(operand).add(arguments[1].id));
    return build_.emit(opcodes.at(name), type_of(type), operands.add(operand));
  }
  // No other thread can reach a local.
  const std::map<std::string, Operator> operators = {{"Add", Operator::add},
                                                     {"Sub", Operator::subtract},
                                                     {"And", Operator::bit_and},
                                                     {"Or", Operator::bit_or},
                                                     {"Xor", Operator::bit_xor}};
  const Value old = load(target);
  if (operators.contains(name)) {
    store(target, operate(operators.at(name), old, type, arguments[1], type, type));
  } else {
    const Operator test = name == "Cas" ? Operator::equal : name == "Min" ? Operator::less : Operator::greater;
    store(target, {build_.select(compare(test, arguments[1], old, type), operand, old.id)});
  }
  return old.id;
}

void Emitter::print(const Expr& expr, const std::vector<Value>& arguments) {
  const Pointer& text = arguments[0].pointer;
  if (text.root == nullptr || text.root->kind != Root::Kind::table) refuse("the text of rsDebug must be a constant");
  std::string format;
  for (size_t at = text.offset.is_known() ? text.offset.constant : 0;
       at < text.root->image.size() && text.root->image[at] != std::byte(); ++at) {
    format.append(text.root->image[at] == std::byte('%') ? 2 : 1, static_cast<char>(text.root->image[at]));
  }
  const Type& type = *expr.operands[1]->type;
  Id shown = Id::none;
  if (type.is(Type::Kind::pointer)) {
    format += " %#x";
    shown = memory_.in_units(arguments[1].pointer.offset, 1);
  } else {
    const std::string number = fmt::format("{}{}", type.scalar.bits == 64 && !type.is_float() ? "l" : "",
                                           type.is_float()   ? 'g'
                                           : is_signed(type) ? 'd'
                                                             : 'u');
    format += type.count == 1 ? " %" + number : fmt::format(" {{%v{}{}}}", type.count, number);
    shown = build_.convert(memory_.type_of({type.scalar.kind, std::max<uint8_t>(type.scalar.bits, 32)}, type.count),
                           arguments[1].id);
  }
  build_.extended("NonSemantic.DebugPrintf", NonSemanticDebugPrintfDebugPrintf, build_.void_type(),
                  {build_.add_string(format), shown});
}

}  // namespace lanewise::rs
