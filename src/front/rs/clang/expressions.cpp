// Expressions.
#include <clang/AST/ExprCXX.h>

#include "front/rs/clang/importer.h"

namespace lanewise::rs {
namespace {

using Kind = Expr::Kind;

// The variable that a place is a part of, if it is not reached through a pointer.
Variable* holder_of(const Expr* place) {
  while (place->kind == Kind::member || place->kind == Kind::swizzle) place = place->operands[0];
  return place->variable;
}

const Expr* assigned(const Expr* place) {
  if (Variable* holder = holder_of(place)) holder->is_assigned = true;
  return place;
}

bool add_bits(const clang::APValue& value, std::vector<uint64_t>& bits) {
  if (value.isInt()) bits.push_back(value.getInt().getZExtValue());
  if (value.isFloat()) bits.push_back(value.getFloat().bitcastToAPInt().getZExtValue());
  for (uint32_t index = 0; value.isVector() && index < value.getVectorLength(); ++index)
    add_bits(value.getVectorElt(index), bits);
  return !bits.empty();
}

Operator operator_of(clang::BinaryOperatorKind kind) {
  using enum Operator;
  static const std::map<clang::BinaryOperatorKind, Operator> operators = {
      {clang::BO_Add, add},         {clang::BO_Sub, subtract},  {clang::BO_Mul, multiply},
      {clang::BO_Div, divide},      {clang::BO_Rem, remainder}, {clang::BO_Shl, shift_left},
      {clang::BO_Shr, shift_right}, {clang::BO_And, bit_and},   {clang::BO_Or, bit_or},
      {clang::BO_Xor, bit_xor},     {clang::BO_EQ, equal},      {clang::BO_NE, not_equal},
      {clang::BO_LT, less},         {clang::BO_LE, less_equal}, {clang::BO_GT, greater},
      {clang::BO_GE, greater_equal}};
  return operators.at(kind);
}

}  // namespace

Expr* Importer::make(Kind kind, const Type* result, std::vector<const Expr*> operands) {
  return &unit_.expressions.emplace_back(Expr{kind, result, here_, std::move(operands)});
}

const Expr* Importer::number(const Type* result, uint64_t bits) {
  Expr* made = make(Kind::constant, result);
  made->numbers.assign(result->count, bits);
  return made;
}

const Expr* Importer::temporary(const Type* held, Initializer contents) {
  Expr* made = make(Kind::temporary, held);
  made->variable =
      &unit_.variables.emplace_back(Variable{.type = held, .place = here_, .initializer = std::move(contents)});
  return made;
}

// A compound literal outside any function lasts as long as the script.
const Expr* Importer::nameless_global(const clang::CompoundLiteralExpr& given, const Type* held) {
  Expr* made = make(Kind::variable, held);
  made->variable = &unit_.variables.emplace_back(
      Variable{.name = "(literal)",
               .type = held,
               .place = here_,
               .is_global = true,
               .is_const = context_.getBaseElementType(given.getType()).isConstQualified()});
  unit_.globals.push_back(made->variable);
  made->variable->initializer = initializer(*given.getInitializer());
  return made;
}

const Expr* Importer::address(const Expr* place, const Type* result) {
  if (Variable* holder = holder_of(place)) holder->is_addressed = true;
  return make(Kind::address, result, {place});
}

const Expr* Importer::folded(const clang::Expr& given) {
  const Type* result = type(given.getType());
  clang::Expr::EvalResult known;
  std::vector<uint64_t> bits;
  const bool is_known =
      result->is(Type::Kind::number) && given.EvaluateAsRValue(known, context_) && !known.HasSideEffects;
  if (!is_known || !add_bits(known.Val, bits)) return expression(&given);
  Expr* made = make(Kind::constant, result);
  made->numbers = std::move(bits);
  return made;
}

const Expr* Importer::expression(const clang::Expr* given) {
  using llvm::dyn_cast;
  if (given == nullptr) return nullptr;
  given = given->IgnoreParens();
  // Newer versions of Clang mark where a temporary begins and ends, which C's values have no need of.
  if (const auto* each = dyn_cast<clang::ExprWithCleanups>(given)) return expression(each->getSubExpr());
  if (const auto* each = dyn_cast<clang::MaterializeTemporaryExpr>(given)) return expression(each->getSubExpr());
  const Level level(*this, given->getExprLoc());
  const Type* result = type(given->getType());
  if (const auto* each = dyn_cast<clang::CastExpr>(given)) return cast(*each, result);
  if (const auto* each = dyn_cast<clang::UnaryOperator>(given)) return unary(*each, result);
  if (const auto* each = dyn_cast<clang::BinaryOperator>(given)) return binary(*each, result);
  if (const auto* each = dyn_cast<clang::ArraySubscriptExpr>(given)) return subscript(*each, result);
  if (const auto* each = dyn_cast<clang::InitListExpr>(given)) return list(*each, result);
  if (const auto* each = dyn_cast<clang::CallExpr>(given)) return call(*each, result);
  if (const auto* each = dyn_cast<clang::CompoundLiteralExpr>(given)) {
    if (result->is(Type::Kind::number) && result->count > 1) return folded(*each->getInitializer());
    return each->isFileScope() ? nameless_global(*each, result)
                               : temporary(result, initializer(*each->getInitializer()));
  }
  if (const auto* each = dyn_cast<clang::ConvertVectorExpr>(given))
    return make(Kind::convert, result, {expression(each->getSrcExpr())});
  if (const auto* each = dyn_cast<clang::AsTypeExpr>(given))
    return make(Kind::reinterpret, result, {expression(each->getSrcExpr())});
  if (const auto* each = dyn_cast<clang::PredefinedExpr>(given)) return expression(each->getFunctionName());
  if (const auto* each = dyn_cast<clang::ConditionalOperator>(given)) {
    return make(Kind::choice, result,
                {expression(each->getCond()), expression(each->getTrueExpr()), expression(each->getFalseExpr())});
  }
  if (const auto* each = dyn_cast<clang::StringLiteral>(given)) {
    Expr* made = make(Kind::string, result);
    for (const unsigned char byte : each->getBytes()) made->numbers.push_back(byte);
    return made;
  }
  if (const auto* each = dyn_cast<clang::DeclRefExpr>(given); each && llvm::isa<clang::VarDecl>(each->getDecl())) {
    Expr* made = make(Kind::variable, result);
    made->variable = variable(*llvm::cast<clang::VarDecl>(each->getDecl()));
    return made;
  }
  const auto whole_of = [&](const clang::Expr* base, bool is_arrow) {
    const Expr* whole = expression(base);
    return is_arrow ? make(Kind::dereference, whole->type->element, {whole}) : whole;
  };
  if (const auto* each = dyn_cast<clang::MemberExpr>(given)) {
    const Expr* whole = whole_of(each->getBase(), each->isArrow());
    if (whole->type->is_allocation) return whole;
    Expr* made = make(Kind::member, result, {whole});
    made->numbers = {context_.getFieldOffset(each->getMemberDecl()) / 8};
    return made;
  }
  if (const auto* each = dyn_cast<clang::ExtVectorElementExpr>(given)) {
    llvm::SmallVector<uint32_t> lanes;
    each->getEncodedElementAccess(lanes);
    Expr* made = make(Kind::swizzle, result, {whole_of(each->getBase(), each->isArrow())});
    made->numbers.assign(lanes.begin(), lanes.end());
    return made;
  }
  if (const auto* each = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(given);
      each && each->getKind() == clang::UETT_SizeOf) {
    return number(result, type(each->getTypeOfArgument())->size);
  }
  if (llvm::isa<clang::ImplicitValueInitExpr>(given))
    return result->is_aggregate() ? temporary(result, {}) : number(result, 0);
  clang::Expr::EvalResult known;
  Expr* made = make(Kind::constant, result);
  if (given->EvaluateAsRValue(known, context_) && !known.HasSideEffects && add_bits(known.Val, made->numbers))
    return made;
  refuse("an expression of the kind {} is not supported", given->getStmtClassName());
}

const Expr* Importer::cast(const clang::CastExpr& given, const Type* result) {
  if (given.getCastKind() == clang::CK_NullToPointer) return number(result, 0);
  if (llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral>(given.getSubExpr()) && result->is(Type::Kind::number)) {
    clang::Expr::EvalResult known;
    Expr* made = make(Kind::constant, result);
    if (given.EvaluateAsRValue(known, context_) && add_bits(known.Val, made->numbers)) return made;
  }
  const Expr* operand = expression(given.getSubExpr());
  switch (given.getCastKind()) {
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp: return operand;
    case clang::CK_ArrayToPointerDecay: return address(operand, result);
    case clang::CK_BitCast:
      return make(result->is(Type::Kind::pointer) ? Kind::convert : Kind::reinterpret, result, {operand});
    case clang::CK_IntegralToPointer:
    case clang::CK_PointerToIntegral: refuse("a GPU cannot turn a pointer into an integer, or back");
    case clang::CK_ToUnion: return temporary(result, {{{0, operand}}});
    default: return make(Kind::convert, result, {operand});
  }
}

const Expr* Importer::unary(const clang::UnaryOperator& given, const Type* result) {
  const Expr* operand = expression(given.getSubExpr());
  switch (given.getOpcode()) {
    case clang::UO_AddrOf: return address(operand, result);
    case clang::UO_Deref: return make(Kind::dereference, result, {operand});
    case clang::UO_Minus: return make(Kind::negate, result, {operand});
    case clang::UO_Not: return make(Kind::complement, result, {operand});
    case clang::UO_LNot: return make(Kind::logical_not, result, {operand});
    default: break;
  }
  if (!given.isIncrementDecrementOp()) return operand;
  const Type* integer = type(context_.IntTy);
  Expr* made = make(Kind::update, result, {assigned(operand), number(integer, 1)});
  made->op = given.isIncrementOp() ? Operator::add : Operator::subtract;
  made->computed_as = result->is_bool() ? integer : result;
  made->gives_old_value = given.isPostfix();
  return made;
}

const Expr* Importer::binary(const clang::BinaryOperator& given, const Type* result) {
  const Expr* left = expression(given.getLHS());
  Expr* made = make(Kind::binary, result, {left, expression(given.getRHS())});
  if (given.isAssignmentOp()) assigned(left);
  switch (given.getOpcode()) {
    case clang::BO_Assign: made->kind = Kind::assign; break;
    case clang::BO_Comma: made->kind = Kind::comma; break;
    case clang::BO_LAnd: made->kind = Kind::logical_and; break;
    case clang::BO_LOr: made->kind = Kind::logical_or; break;
    default:
      const auto* update = llvm::dyn_cast<clang::CompoundAssignOperator>(&given);
      made->op = operator_of(update ? clang::BinaryOperator::getOpForCompoundAssignment(given.getOpcode())
                                    : given.getOpcode());
      if (update == nullptr) break;
      made->kind = Kind::update;
      made->computed_as = type(update->getComputationResultType());
  }
  return made;
}

const Expr* Importer::subscript(const clang::ArraySubscriptExpr& given, const Type* result) {
  const Expr* base = expression(given.getBase());
  const Expr* index = folded(*given.getIdx());
  const clang::Expr& whole = *given.getBase()->IgnoreParenImpCasts();
  const bool has_length = whole.getType()->isArrayType()
                              ? base->kind == Kind::address && base->operands[0]->type->count > 0
                              : base->type->is(Type::Kind::number) && base->kind != Kind::swizzle;
  if (base->type->is(Type::Kind::number)) {
    if (index->kind == Kind::constant && index->numbers[0] < base->type->count) {
      Expr* made = make(Kind::swizzle, result, {base});
      made->numbers = index->numbers;
      return made;
    }
    for (const Type* word = type(context_.UnsignedIntTy); base->kind == Kind::swizzle; base = base->operands[0]) {
      uint64_t lanes = 0;  // two bits each
      for (size_t lane = 0; lane < base->numbers.size(); ++lane) lanes |= base->numbers[lane] << 2 * lane;
      const auto apply = [&](Operator op, const Expr* left, const Expr* right) {
        Expr* made = make(Kind::binary, word, {left, right});
        made->op = op;
        return made;
      };
      const Expr* shifted =
          apply(Operator::shift_right, number(word, lanes), apply(Operator::multiply, index, number(word, 2)));
      index = apply(Operator::bit_and, shifted, number(word, 3));
    }
    if (base->kind >= Kind::constant) base = temporary(base->type, {{{0, base}}});
    base = address(base, type(context_.getPointerType(given.getType())));
  }
  Expr* element = make(Kind::dereference, result, {make(Kind::binary, base->type, {base, index})});
  llvm::raw_string_ostream text(element->indexed);
  if (has_length) whole.printPretty(text, nullptr, context_.getPrintingPolicy());
  return element;
}

const Expr* Importer::list(const clang::InitListExpr& given, const Type* result) {
  if (result->is_aggregate()) return temporary(result, initializer(given));
  if (given.getNumInits() == 0) return number(result, 0);
  if (result->count == 1) return make(Kind::convert, result, {expression(given.getInit(0))});
  Expr* made = make(Kind::vector, result);
  uint32_t lanes = 0;
  for (const clang::Expr* part : given.inits()) lanes += made->operands.emplace_back(expression(part))->type->count;
  for (; lanes < result->count; ++lanes) made->operands.push_back(number(result->element, 0));
  return made->operands.size() == 1 ? made->operands[0] : made;
}

const Expr* Importer::call(const clang::CallExpr& given, const Type* result) {
  if (given.getDirectCallee() == nullptr) refuse("a GPU has no function pointers");
  Expr* made = make(Kind::call, result);
  made->function = function(*given.getDirectCallee());
  for (const clang::Expr* argument : given.arguments()) {
    const auto* named = llvm::dyn_cast<clang::DeclRefExpr>(argument->IgnoreParenImpCasts());
    if (named != nullptr && named->getDecl()->getAsFunction() != nullptr &&
        made->function->name.starts_with("__launch")) {
      Expr* kernel = make(Kind::kernel, type(context_.VoidTy));
      kernel->function = function(*named->getDecl()->getAsFunction());
      made->operands.push_back(kernel);
    } else {
      made->operands.push_back(made->function->name.starts_with("__launch") ? folded(*argument) : expression(argument));
    }
  }
  // C checks nothing in a call to a function that was declared as f().
  const Function& callee = *made->function;
  const auto fits = [](const Expr* argument, const Variable* parameter) {
    return argument->type == parameter->type ||
           (argument->type->is(Type::Kind::pointer) && parameter->type->is(Type::Kind::pointer));
  };
  if (given.getDirectCallee()->hasBody() && !std::ranges::equal(made->operands, callee.parameters, fits)) {
    throw Refusal{error(here_, "the arguments do not fit the definition of '{}'", callee.name)};
  }
  return made;
}

}  // namespace lanewise::rs
