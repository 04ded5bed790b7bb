// The code of one entry point.
#pragma once

#include "base/error.h"
#include "front/rs/describe.h"
#include "front/rs/emit/debug_info.h"
#include "front/rs/emit/memory.h"

namespace lanewise::rs {

// What the entry points of a script share.
struct Script {
  spirv::Builder& build;
  const Unit& unit;
  Globals globals;
  std::vector<Signature> signatures;
  Usage usage = {};
  std::map<const Source*, Id> files = {};
  Id launch_block = Id::none;
  Id records = Id::none;
  uint64_t operations = 0;
  std::optional<DebugInfo> debug = {};
  std::array<Id, 2> globals_types = {};  // as a kernel and as the host has them
  std::map<const Type*, bool> whole_records = {};
};

// An expression's own place is that of its operator or its last name.
Location start_of(const Expr& expr);

// A number or vector, or else a pointer. A struct or an array is the pointer to where it lies.
struct Value {
  Id id = Id::none;
  Pointer pointer = {};
};

class Emitter {
 public:
  // Code for the host reaches all that outlives it through the heap.
  enum class Side : uint8_t { device, host };

  Emitter(Script& script, std::string name, Side side);

  // entries.cpp
  void emit_start();
  void emit_invokable(const Signature& signature);
  void emit_kernel(const Signature& signature);
  enum class Stage : uint8_t { accumulate, combine, finish };
  void emit_reduction(const Signature& signature, Stage stage);

 private:
  // A variable, or a temporary where paths meet.
  struct Local {
    const Type* type = nullptr;
    std::optional<Value> fixed = {};     // if it never changes
    std::optional<Pointer> memory = {};  // if it has an address
    Id variable = Id::none;              // otherwise. Of a pointer, its offset in units of its alignment
    Root* root = nullptr;
    const Variable* origin = nullptr;
    uint32_t region = 0;     // in which it may be pointed at another root
    Id shown_as = Id::none;  // its description, if a debugger is told of each value
  };

  struct Place {
    const Type* type = nullptr;  // of the whole, if it has lanes
    Local* local = nullptr;
    Pointer at = {};
    const Variable* handle = nullptr;  // if it is a global pointer or allocation
    std::vector<uint32_t> lanes = {};
  };

  struct Frame {
    const Function* function = nullptr;
    std::map<const Variable*, Local*> locals = {};
    Local* result = nullptr;
    Id has_returned = Id::none;
    uint32_t enclosing = 0;  // loops and switches
    Position caller = {};
    std::vector<Position> returns = {};
  };

  // One level of the walk, whose depth is limited. With debug information, code has this place while it lasts, and
  // afterwards the place and scope that it had before.
  class Visit {
   public:
    Visit(Emitter& emitter, const Location& place);
    Visit(Emitter& emitter, const Expr& expr);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

   private:
    Emitter& emitter_;
    Position outer_;
  };

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw Refusal{unsupported(here_, format, std::forward<Args>(args)...)};
  }
  Id type_of(const Type& type) { return memory_.type_of(type.scalar, type.count); }
  bool is_host() const { return side_ == Side::host; }
  Pointer heap(uint32_t offset) { return {memory_.buffer(script::globals), {offset}}; }

  // entries.cpp
  Id launch_word(size_t offset);
  Pointer cell_of(uint32_t binding, const Type& type, Id cell, size_t size_offset);
  std::vector<Value> arguments_for(const Signature& signature, Id cell, const std::array<Id, 3>& coordinates,
                                   const Pointer& accumulator);
  void finish(uint32_t width);

  // places.cpp
  Local& make_local(const Type& type, bool is_addressed = false);
  Local& local_of(const Variable& variable);
  void initialize(const Variable& variable);
  Place place(const Expr& expr, bool is_accessed = true);
  Place place_of(const Variable& variable);
  Place place_at(const Type& type, const Pointer& at);
  Pointer address_of(const Place& place);
  Value load(const Place& place);
  Value load_whole(const Place& place);
  void store(const Place& place, const Value& value);
  void store_whole(const Place& place, const Value& value);
  void point(Local& local, const Pointer& target);
  Pointer handle_on_device(const Variable& handle);
  Pointer null() { return {is_host() ? heap(0).root : nullptr, {script::heap::null}}; }
  Pointer aligned(Pointer pointer, const Type& type);
  Id stored_form(const Pointer& pointer);
  void note_cells(const Pointer& pointer, const Type& cells, Evidence evidence);

  // expressions.cpp
  Value value(const Expr& expr);
  Id condition(const Expr& expr);
  Id truth_of(const Value& given, const Type& type);
  Id from_truth(Id truth, const Type& type);
  Id index_of(const Value& given, const Type& type);
  Value convert(const Value& given, const Type& from, const Type& to);
  Id reinterpret(Id given, const Type& from, const Type& to);
  Value operate(Operator op, const Value& left, const Type& left_type, const Value& right, const Type& right_type,
                const Type& result);
  Id compare(Operator op, const Value& left, const Value& right, const Type& type);
  Value choose(const Expr& expr);
  Value update(const Expr& expr);

  // statements.cpp
  void mark(const Location& place);
  spirv::Code in_region(spirv::Code code);
  void statement(const Stmt& stmt);
  void emit_loop(const Stmt& stmt);
  void emit_choice(const Stmt& stmt);
  void leave_after(const Stmt& stmt, const spirv::Code& construct);
  void emit_return(const Stmt& stmt);
  Value call(const Expr& expr);
  Value copy_of(const Value& given, const Type& type);
  Value inline_call(const Function& function, std::span<const Value> arguments);
  Value run_body(const Stmt& body);

  // intrinsics.cpp
  Value intrinsic(const Expr& expr, const std::vector<Value>& arguments);
  std::optional<Id> maths(const Expr& expr, const std::vector<Value>& arguments);
  Id record_word(const Pointer& allocation, uint32_t word);
  Pointer cell(const Expr& expr, const std::vector<Value>& arguments);
  Id atomic(const Expr& expr, const std::vector<Value>& arguments);
  void print(const Expr& expr, const std::vector<Value>& arguments);

  // host_calls.cpp
  void call_host(script::HostCall call, const std::vector<Id>& words);
  void launch(const Expr& expr, const std::vector<Value>& arguments);
  Pointer allocate(const Expr& expr, const std::vector<Value>& arguments);

  // debugging.cpp
  void move_to(const Location& place);
  void enter(const Stmt& stmt);
  void enter(const Function& function, std::span<const Value> arguments);
  void note_return();
  void let_stop_here();
  void describe_local(const Variable& variable, uint32_t parameter = 0);
  void describe_target(const Variable& parameter, const Value& given);
  void show_value(const Local& local, Id value);
  Id globals_type();
  void describe_buffer(uint32_t binding, Id view);
  void finish_debug_info();

  // checks.cpp
  void check_index(std::string_view name, Id index, Id length);
  Place checked_element(const Expr& expr);
  void check_coordinates(const Expr& call, std::span<const Value> arguments);
  bool is_whole_words(const Type& type);
  bool starts_undefined(const Variable& variable, const Place& whole);
  void forget_last_turn(const Place& whole);

  Script& script_;
  spirv::Builder& build_;
  std::string name_;
  Side side_;
  spirv::Function& function_;
  Memory memory_;
  std::set<const Variable*>& handles_read_;
  std::map<const Variable*, Root*> tables_;
  std::map<const Expr*, Root*> strings_;
  std::deque<Local> locals_;
  std::deque<Frame> frames_;
  uint32_t region_ = 1;
  uint32_t regions_ = 1;
  uint32_t depth_ = 0;
  uint32_t loops_ = 0;  // around this code, in any frame
  Location here_;

  DebugInfo* debug_;  // null without debug information
  Marks marks_;
  std::map<uint32_t, const Type*> cell_types_;  // of the launch's buffers, by binding
  std::vector<Position> last_returns_;          // of the call that ended last
};

}  // namespace lanewise::rs
