// Lane values with operators, so that a formula reads as one.
//
// An operator picks the integer or the float operation by the type of its operands, and a plain number takes the type
// of the value beside it. Where signedness matters there are named functions instead.
#pragma once

#include <concepts>

#include "back/cpu/lane/builder.h"

namespace lanewise::cpu::lane {

class Value {
 public:
  Value() = default;
  Value(Builder& build, Node* node) : build_(&build), node_(node) {}

  Node* node() const { return node_; }
  Type type() const { return node_->type; }
  Builder& builder() const { return *build_; }

  Value with(Node* other) const { return {*build_, other}; }
  Value number(double value) const {
    return with(is_float(type()) ? build_->real(type(), value) : build_->constant(type(), static_cast<int64_t>(value)));
  }
  Value bits(uint64_t value) const { return with(build_->constant(type(), value)); }
  Value apply(Op op) const { return with(build_->unary(op, node_)); }
  Value convert(Op op, Type to) const { return with(build_->make(op, to, {node_})); }
  Value as(Type to) const { return convert(Op::bitcast, to); }
  Value as_integer() const { return is_float(type()) ? as(integer_type(bit_width(type()))) : *this; }
  Value resize(Type to, bool is_signed = false) const {
    return convert(bit_width(to) < bit_width(type()) ? Op::narrow : is_signed ? Op::sext : Op::zext, to);
  }

 private:
  Builder* build_ = nullptr;
  Node* node_ = nullptr;
};

using Values = std::vector<Value>;

// A value, or a number that is waiting for its type.
class Term {
 public:
  Term(Value value) : value_(value) {}
  Term(double number) : number_(number) {}
  template <std::integral Integer>
  Term(Integer number)
      : number_(static_cast<double>(number)), bits_(static_cast<uint64_t>(number)), is_integer_(true) {}

  Value like(const Term& other) const {
    if (value_.node() != nullptr) return value_;
    return is_integer_ && !is_float(other.value_.type()) ? other.value_.bits(bits_) : other.value_.number(number_);
  }

 private:
  Value value_;
  double number_ = 0;
  uint64_t bits_ = 0;
  bool is_integer_ = false;
};

Value apply(Op op, Term a, Term b);
Value apply(Op for_integers, Op for_floats, Term a, Term b);
Value select(Value condition, Term a, Term b);
Value fma(Value a, Term b, Term c);
Value operator-(Value a);

inline Value operator+(Term a, Term b) { return apply(Op::add, Op::fadd, a, b); }
inline Value operator-(Term a, Term b) { return apply(Op::sub, Op::fsub, a, b); }
inline Value operator*(Term a, Term b) { return apply(Op::mul, Op::fmul, a, b); }
inline Value operator&(Term a, Term b) { return apply(Op::bit_and, a, b); }
inline Value operator|(Term a, Term b) { return apply(Op::bit_or, a, b); }
inline Value operator^(Term a, Term b) { return apply(Op::bit_xor, a, b); }
inline Value operator<<(Term a, Term b) { return apply(Op::shl, a, b); }
inline Value operator~(Value a) { return a.with(a.builder().invert(a.node())); }
inline Value equal(Term a, Term b) { return apply(Op::eq, Op::feq, a, b); }

// On integers, these are unsigned.
inline Value operator/(Term a, Term b) { return apply(Op::udiv, Op::fdiv, a, b); }
inline Value operator%(Term a, Term b) { return apply(Op::urem, a, b); }
inline Value operator>>(Term a, Term b) { return apply(Op::lshr, a, b); }
inline Value operator<(Term a, Term b) { return apply(Op::ult, Op::flt, a, b); }
inline Value operator<=(Term a, Term b) { return apply(Op::ule, Op::fle, a, b); }
inline Value operator>(Term a, Term b) { return b < a; }
inline Value operator>=(Term a, Term b) { return b <= a; }
inline Value min(Term a, Term b) { return apply(Op::umin, Op::fmin, a, b); }
inline Value max(Term a, Term b) { return apply(Op::umax, Op::fmax, a, b); }
inline Value clamp(Value x, Term low, Term high) { return min(max(x, low), high); }

inline Value signed_less(Term a, Term b) { return apply(Op::slt, a, b); }
inline Value signed_shift_right(Term a, Term b) { return apply(Op::ashr, a, b); }
inline Value signed_clamp(Value x, Term low, Term high) { return apply(Op::smin, apply(Op::smax, x, low), high); }

inline Value abs(Value x) { return x.apply(Op::fabs); }
inline Value floor(Value x) { return x.apply(Op::floor); }
inline Value round_even(Value x) { return x.apply(Op::round_even); }
inline Value sqrt(Value x) { return x.apply(Op::sqrt); }
inline Value is_nan(Value x) { return ~equal(x, x); }

}  // namespace lanewise::cpu::lane
