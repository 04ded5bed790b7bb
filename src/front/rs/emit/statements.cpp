// Control flow, and calls, which are all inlined.
#include <algorithm>

#include "base/limits.h"
#include "front/rs/emit/emitter.h"

namespace lanewise::rs {

// The runtime's code has no places, and so keeps its caller's.
void Emitter::mark(const Location& place) {
  if (!place.source) return;
  here_ = place;
  if (debug_ != nullptr) return move_to(place);
  Id& file = script_.files[place.source.get()];
  if (file == Id::none) {
    file = build_.add_string(place.source->name);
    build_.module().set_source(file, place.source);
  }
  build_.emit(spv::Op::OpLine, {file, place.line, place.column});
}

Emitter::Visit::Visit(Emitter& emitter, const Location& place) : emitter_(emitter), outer_(emitter.marks_.position()) {
  if (++emitter.depth_ > limits::expression_depth) {
    emitter.refuse("the code nests deeper than the limit of {} once its calls are inlined", limits::expression_depth);
  }
  emitter.move_to(place);
}

Emitter::Visit::Visit(Emitter& emitter, const Expr& expr)
    : Visit(emitter, emitter.debug_ != nullptr && expr.kind < Expr::Kind::constant ? start_of(expr) : expr.place) {}

Emitter::Visit::~Visit() {
  --emitter_.depth_;
  if (emitter_.debug_ != nullptr) emitter_.marks_.move(outer_);
}

// Code that may run other than once each time that its surroundings do.
spirv::Code Emitter::in_region(spirv::Code code) {
  return [this, inner = std::move(code)] {
    const uint32_t outer = std::exchange(region_, ++regions_);
    if (debug_ == nullptr) mark(here_);
    inner();
    region_ = outer;
  };
}

void Emitter::statement(const Stmt& stmt) {
  using enum Stmt::Kind;
  if (!build_.is_open()) return;
  const Visit visit(*this, stmt.place);
  if (stmt.kind != block) mark(stmt.place);
  enter(stmt);
  switch (stmt.kind) {
    case expression: value(*stmt.expr); return;
    case loop:
    case do_loop: return emit_loop(stmt);
    case choice: return emit_choice(stmt);
    case break_: return build_.break_();
    case continue_: return build_.continue_();
    case return_: return emit_return(stmt);
    case declaration:
      if (!stmt.variable->is_global) describe_local(*stmt.variable);
      if (!stmt.variable->is_global && !is_constant(*stmt.variable)) initialize(*stmt.variable);
      return;
    case branch: {
      const auto side = [&](const Stmt* body) {
        return body->kind == block && body->body.empty() ? spirv::Code()
                                                         : in_region([this, body] { statement(*body); });
      };
      build_.if_(condition(*stmt.expr), side(stmt.body[0]), side(stmt.body[1]));
      return;
    }
    default:
      for (const Stmt* inner : stmt.body) statement(*inner);
  }
}

void Emitter::emit_loop(const Stmt& stmt) {
  spirv::LoopCode code = {.body = in_region([&] { statement(*stmt.body[0]); })};
  if (stmt.step != nullptr) code.step = in_region([&] { value(*stmt.step); });
  if (stmt.expr != nullptr) {
    (stmt.kind == Stmt::Kind::loop ? code.condition : code.repeat_if) = [&] {
      Id goes_on = Id::none;
      in_region([&] { goes_on = condition(*stmt.expr); })();
      move_to(stmt.expr->place);
      return goes_on;
    };
  }
  ++loops_;
  leave_after(stmt, [&] { build_.loop(code); });
  --loops_;
}

void Emitter::emit_choice(const Stmt& stmt) {
  const Id selector = value(*stmt.expr).id;
  std::vector<spirv::SwitchCase> cases;
  for (const Stmt* label : stmt.body) {
    cases.push_back({.body = in_region([this, label] { statement(*label); }), .falls_through = true});
    if (label->value) cases.back().values = {*label->value};
  }
  leave_after(stmt, [&] { build_.switch_(selector, cases); });
}

// A return breaks out of each loop and switch in turn, and last out of one that is wrapped around the function.
void Emitter::leave_after(const Stmt& stmt, const spirv::Code& construct) {
  Frame& frame = frames_.back();
  if (stmt.has_return && frame.enclosing == 0) {
    if (frame.has_returned == Id::none) frame.has_returned = build_.local_variable(function_, build_.bool_type());
    build_.store(frame.has_returned, build_.constant(build_.bool_type(), false));
  }
  ++frame.enclosing;
  construct();
  --frame.enclosing;
  if (stmt.has_return) build_.if_(build_.load(frame.has_returned), [&] { build_.break_(); });
}

void Emitter::emit_return(const Stmt& stmt) {
  note_return();
  const Value given = stmt.expr != nullptr ? value(*stmt.expr) : Value();
  const Frame& frame = frames_.back();
  if (stmt.expr != nullptr) store({frame.result->type, frame.result}, given);
  if (frame.enclosing > 0) build_.store(frame.has_returned, build_.constant(build_.bool_type(), true));
  build_.break_();
}

Value Emitter::call(const Expr& expr) {
  std::vector<Value> arguments;
  for (const Expr* argument : expr.operands) {
    arguments.push_back(value(*argument));
    if (argument->type->is_aggregate()) arguments.back() = copy_of(arguments.back(), *argument->type);
  }
  const Location caller = expr.place.source ? expr.place : here_;
  here_ = caller;
  if (expr.function->body == nullptr) return intrinsic(expr, arguments);
  check_coordinates(expr, arguments);
  const Value result = inline_call(*expr.function, arguments);
  if (expr.function->place.source) mark(caller);
  return result;
}

Value Emitter::copy_of(const Value& given, const Type& type) {
  if (!type.is_aggregate()) return given;
  const Pointer copy = *make_local(type).memory;
  memory_.copy(copy, given.pointer, type.size);
  return {.pointer = copy};
}

// The callee may change a struct that it is given.
Value Emitter::inline_call(const Function& function, std::span<const Value> arguments) {
  if (std::ranges::count(frames_, &function, &Frame::function) > 0)
    refuse("'{}' comes to call itself, and a GPU has no recursion", function.name);
  const Visit visit(*this, Location());
  Frame& frame = frames_.emplace_back(Frame{.function = &function, .caller = marks_.position()});
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Variable& parameter = *function.parameters[index];
    if (parameter.type->is_aggregate()) {
      frame.locals[&parameter] =
          &locals_.emplace_back(Local{.type = parameter.type, .memory = arguments[index].pointer});
    } else if (!parameter.is_assigned && !parameter.is_addressed) {
      frame.locals[&parameter] = &locals_.emplace_back(Local{parameter.type, arguments[index]});
    } else {
      local_of(parameter).region = region_;
      store(place_of(parameter), arguments[index]);
    }
  }
  enter(function, arguments);
  const Value result = run_body(*function.body);
  if (function.end.source && function.result->is(Type::Kind::none)) {
    move_to(function.end);
    let_stop_here();
  }
  last_returns_ = std::move(frame.returns);
  frames_.pop_back();
  return result;
}

Value Emitter::run_body(const Stmt& body) {
  const Type& type = *frames_.back().function->result;
  const bool ends_in_return = !body.body.empty() && body.body.back()->kind == Stmt::Kind::return_;
  const std::span before(body.body.begin(), body.body.end() - ends_in_return);
  const Expr* last = ends_in_return ? body.body.back()->expr : nullptr;
  if (std::ranges::none_of(before, &Stmt::has_return) && (last != nullptr || type.is(Type::Kind::none))) {
    for (const Stmt* stmt : before) statement(*stmt);
    if (last == nullptr) return {};
    mark(body.body.back()->place);
    if (body.body.back()->place.source) let_stop_here();
    note_return();
    return copy_of(value(*last), type);
  }
  Local& result = *(frames_.back().result = &make_local(type));
  build_.switch_(build_.uint_constant(0), {{.body = in_region([&] { statement(body); })}});
  if (type.is(Type::Kind::none)) return {};
  if (debug_ != nullptr) marks_.move(frames_.back().caller);
  return result.memory ? Value{.pointer = *result.memory} : load({&type, &result});
}

}  // namespace lanewise::rs
