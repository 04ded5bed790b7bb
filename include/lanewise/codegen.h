// Translates a shader to LLVM IR, with the parts that a driver or an emulator wants to supply itself.
// It needs Lanewise::codegen; docs/codegen.md has an example.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <lanewise/spirv/module.h>

namespace lanewise::codegen {

// Each is one scalar of the shader: a vector with an element for each lane, or in scalar form just the scalar.
using Values = std::vector<llvm::Value*>;

// One use of an opcode, with its operands fetched.
struct Call {
  std::string opcode;
  std::vector<Values> operands = {};      // the scalars of each, after any swizzle and modifier
  std::vector<llvm::Type*> results = {};  // of each value that the action must give

  std::vector<uint32_t> literals = {};  // SPIR-V's operands that are not ids
  // Of a TGSI instruction that names a resource.
  std::string file = {};    // "BUFFER", "SAMP", …
  std::string target = {};  // "2D", "SHADOWCUBE", …
  uint32_t channels = 0;    // its write mask, with x as bit 0

  llvm::Value* operator[](size_t operand) const { return operands[operand].front(); }
};

// Up to four 32-bit channels that come into a vertex or fragment shader, or leave it.
struct Port {
  enum class Interpolation : uint8_t { smooth, linear, flat, vertex0, vertex1, vertex2 };

  std::string name;  // of the variable; in TGSI, the semantic
  std::optional<spv::BuiltIn> built_in;
  uint32_t index = 0;     // TGSI's register, or SPIR-V's location; in a built-in, which four of its words
  uint32_t channels = 0;  // those that the shader has, with x as bit 0
  Interpolation interpolation = Interpolation::smooth;
  uint32_t blend_source = 0;
};
// Floats that hold the channels' bits. One that is not in Port::channels is null.
using Channels = std::array<llvm::Value*, 4>;

// A word of a uniform buffer, or of the push constants. TGSI's CONST[b] is set 1, binding b.
struct Constant {
  static constexpr uint32_t push_constants = UINT32_MAX;  // as the set

  uint32_t set = 0;
  uint32_t binding = 0;
  llvm::Value* index = nullptr;  // one i32, which counts words and is within the declared size
};

// Where a hook adds its code. A hook may add blocks, and must leave the builder at the end of an open one.
class Emitter {
 public:
  virtual llvm::IRBuilderBase& ir() = 0;
  virtual uint32_t width() const = 0;
  // The type that holds one such scalar for each lane.
  virtual llvm::Type* lanes_of(llvm::Type* scalar) const = 0;

  virtual llvm::Value* data() const = 0;  // the function's last argument
  virtual llvm::Value* mask() const = 0;  // an i1 for each lane: whether the hook is for it
  // An i32 for each axis: the workgroup of a compute shader, or else, in x, the invocation in the first lane.
  virtual llvm::Value* position(uint32_t axis = 0) const = 0;

  // Runs the action of an opcode that takes values and gives values. An opcode whose replacement is running already
  // has its stock action. If a SPIR-V call names no results, they are like its last operand.
  virtual Values emit(const Call& call) = 0;
  // The same from scalars to a scalar.
  llvm::Value* apply(std::string opcode, const Values& operands);

  // Makes the translation fail. Until it ends, emit() gives values that mean nothing.
  virtual void fail(std::string message) = 0;

 protected:
  ~Emitter() = default;
};

using Action = std::function<Values(Emitter&, const Call&)>;
using LoadInput = std::function<Channels(Emitter&, const Port&)>;
using StoreOutput = std::function<void(Emitter&, const Port&, const Channels&)>;
// Gives one 32-bit scalar, in vector form too.
using FetchConstant = std::function<llvm::Value*(Emitter&, const Constant&)>;

// Hooks that call a function by its name. The guide gives the signatures.
Action call_to(std::string function_or_intrinsic);
LoadInput load_with(std::string function);
StoreOutput store_with(std::string function);
FetchConstant fetch_with(std::string function);

struct Hooks {
  // By the name of a TGSI opcode ("LRP"), a SPIR-V opcode ("OpFMul") or an instruction of GLSL.std.450 ("Sin").
  std::map<std::string, Action, std::less<>> actions = {};
  // Before and after each batch of vertices or fragments, or each workgroup. All hooks may use the prologue's values,
  // and the epilogue may use those of inputs and outputs.
  std::function<void(Emitter&)> prologue = {};
  std::function<void(Emitter&)> epilogue = {};
  LoadInput load_input = load_with("lanewise_load_input");
  StoreOutput store_output = store_with("lanewise_store_output");
  FetchConstant fetch_constant = {};  // if empty, constants are read from the launch's buffers
};

struct Options {
  uint32_t width = 8;                           // lanes, a power of two up to 64; 1 is the scalar form
  std::string function = "shader";              // the name of the one that is made
  std::string target = "native";                // as --target takes it, or "generic" for code that suits any
  std::string entry = {};                       // empty: the only one, or else "main"
  std::map<uint32_t, uint64_t> constants = {};  // the bits of specialisation constants, by SpecId
};

// Runs the workgroups, vertices or fragments [first, end). A Launch has the first two arguments.
using Function = void(const void* arguments, void* scratch, uint64_t first, uint64_t end, void* data);

struct Interface;

struct Translation {
  std::unique_ptr<llvm::Module> module;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::shared_ptr<const Interface> interface;  // for a Launch
};

// Validates the module, and keeps no reference to it.
Result<Translation> translate(const spirv::Module& module, llvm::LLVMContext& context, const Hooks& hooks = {},
                              const Options& options = {});
Result<Translation> translate_tgsi(Source program, llvm::LLVMContext& context, const Hooks& hooks = {},
                                   const Options& options = {});

// What the shader uses without a hook. Nothing is copied but the push constants.
struct Resources {
  struct Buffer {
    uint32_t set = 0;
    uint32_t binding = 0;
    std::span<std::byte> bytes;
    uint32_t index = 0;  // in an array of buffers
  };

  std::vector<Buffer> buffers = {};
  std::span<std::byte> push_constants = {};
  std::vector<std::span<std::byte>> addressable = {};  // what device addresses may reach
  std::array<uint32_t, 3> workgroups = {1, 1, 1};      // they are numbered with x changing fastest
  std::function<void(std::string_view)> print = {};    // receives each debugPrintfEXT message
};

// What one thread needs to call a translated function. Threads that each have their own may run different ranges.
class Launch {
 public:
  static Result<Launch> create(const Translation& translation, const Resources& resources = {});

  Launch(Launch&&) noexcept;
  Launch& operator=(Launch&&) noexcept;
  ~Launch();

  const void* arguments() const;
  void* scratch() const;
  void run(Function* function, uint64_t first, uint64_t end, void* data = nullptr) const {
    function(arguments(), scratch(), first, end, data);
  }

 private:
  struct State;

  explicit Launch(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace lanewise::codegen
