// What the built-in functions ask of their arguments, beyond types.
#include <algorithm>
#include <bit>

#include "front/glsl/builtins/functions.h"
#include "front/glsl/builtins/variables.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/check/expressions.h"

namespace lanewise::glsl {
namespace {

using enum spv::Op;

constexpr uint64_t acquire = 0x2;
constexpr uint64_t release = 0x4;
constexpr uint64_t acquire_release = 0x8;
constexpr uint64_t orders = acquire | release | acquire_release;
constexpr uint64_t make_available = 0x2000;
constexpr uint64_t make_visible = 0x4000;
constexpr uint64_t as_volatile = 0x8000;
constexpr uint64_t output_memory = 0x1000;
constexpr uint64_t storage_bits = 0x40 | 0x100 | 0x800 | output_memory;

class BuiltInRules {
 public:
  BuiltInRules(Context& context, const Expr& call)
      : context_(context),
        call_(call),
        built_in_(*call.signature->built_in),
        opcode_{built_in_.code_for(built_in_.form == Form::barrier ? Scalar::f32 : Scalar::u32)} {}

  void check() {
    switch (built_in_.form) {
      case Form::atomic: return check_atomic();
      case Form::barrier: return check_barrier();
      case Form::subgroup: return check_subgroup();
      case Form::interpolate:
      case Form::at_vertex: return check_interpolant();
      case Form::sample: return check_sampling();
      case Form::image_load:
      case Form::image_store:
      case Form::image_atomic: return check_image();
      case Form::amd_ballot:
        if (built_in_.variant != 0) check_range(argument(1), 0, built_in_.variant, "each part of the pattern");
        return;
      default: return;
    }
  }

 private:
  const Expr& argument(size_t index) const { return *call_.operands[index]; }

  void demand(bool holds, const Expr& where, std::string_view message) {
    if (!holds) context_.report.error(where.place, "in '{}', {}", built_in_.name, message);
  }

  void check_range(const Expr& constant, int64_t least, int64_t most, std::string_view what) {
    const auto is_inside = [&](uint64_t value) {
      return static_cast<int64_t>(value) >= least && static_cast<int64_t>(value) <= most;
    };
    demand(std::ranges::all_of(constant.value, is_inside), constant,
           fmt::format("{} must be from {} to {}", what, least, most));
  }

  void check_scope(const Expr& scope) {
    check_range(scope, static_cast<int64_t>(spv::Scope::Device), static_cast<int64_t>(spv::Scope::QueueFamily),
                "a scope");
    demand(spv::Scope(scope.value[0]) != spv::Scope::Workgroup || context_.language.stage == in_compute, scope,
           "only a compute shader has a workgroup");
    context_.unit.uses_vulkan_memory_model |= spv::Scope(scope.value[0]) == spv::Scope::QueueFamily;
  }

  void check_semantics(size_t first, bool only_reads, bool only_writes) {
    const uint64_t storage = argument(first).value[0];
    const Expr& given = argument(first + 1);
    const uint64_t bits = given.value[0];
    demand((storage & ~storage_bits) == 0, argument(first), "the storage is a set of gl_StorageSemantics values");
    demand((bits & ~(orders | make_available | make_visible | as_volatile)) == 0, given,
           "the semantics are a set of gl_Semantics values");
    demand(std::popcount(bits & orders) <= 1, given, "the semantics may have only one of acquire, release and both");
    demand(!only_reads || (bits & (release | acquire_release)) == 0, given, "a load cannot release");
    demand(!only_writes || (bits & (acquire | acquire_release)) == 0, given, "a store cannot acquire");
    demand((bits & make_available) == 0 || (bits & (release | acquire_release)) != 0, given,
           "making available needs a release");
    demand((bits & make_visible) == 0 || (bits & (acquire | acquire_release)) != 0, given,
           "making visible needs an acquire");
    demand((bits & (make_available | make_visible)) == 0 || storage != 0, given,
           "making available or visible needs some storage");
    context_.unit.uses_vulkan_memory_model |= (bits & ~orders) != 0 || (storage & output_memory) != 0;
  }

  void check_atomic_scope() {
    const std::optional<size_t> first = first_scope_argument(*call_.signature);
    if (!first) return;
    context_.require(call_.place, gates::memory_scopes, fmt::format("'{}' with a scope", built_in_.name));
    check_scope(argument(*first));
    check_semantics(*first + 1, opcode_ == OpAtomicLoad, opcode_ == OpAtomicStore);
    demand(spv::Scope(argument(*first).value[0]) != spv::Scope::Invocation || argument(*first + 2).value[0] == 0,
           argument(*first), "one invocation has nothing to order");
    if (opcode_ != OpAtomicCompareExchange) return;
    check_semantics(*first + 3, true, false);
    demand(((argument(*first + 2).value[0] ^ argument(*first + 4).value[0]) & as_volatile) == 0, argument(*first + 4),
           "both semantics must be volatile, or neither");
  }

  void check_atomic() {
    const Expr& memory = argument(0);
    const bool is_shared = memory.storage == Storage::buffer || memory.storage == Storage::shared;
    demand(is_shared, memory, "the first argument must be in a buffer or be shared");
    if (is_shared && opcode_ != OpAtomicLoad) check_writable(context_, memory);
    check_atomic_scope();
  }

  void check_barrier() {
    demand(
        opcode_ != OpControlBarrier || context_.language.stage == in_compute || context_.language.env.spirv_minor >= 3,
        call_, "this stage can meet only from SPIR-V 1.3 on");
    if (call_.operands.empty()) return;
    const size_t first = call_.operands.size() - 2;
    const uint64_t bits = argument(first + 1).value[0];
    for (size_t index = 0; index < first; ++index) check_scope(argument(index));
    check_semantics(first, false, false);
    const spv::Scope meeting(static_cast<spv::Scope>(argument(0).value[0]));
    demand(opcode_ != OpControlBarrier || meeting == spv::Scope::Workgroup || meeting == spv::Scope::Subgroup,
           argument(0), "only a workgroup or a subgroup can meet");
    demand((bits & as_volatile) == 0, argument(first + 1), "a barrier cannot be volatile");
    demand(opcode_ != OpMemoryBarrier || (bits & orders) != 0, argument(first + 1),
           "the semantics must acquire or release");
    demand(bits == 0 || argument(first).value[0] != 0, argument(first), "the semantics need some storage to order");
    demand(bits == 0 || spv::Scope(argument(first - 1).value[0]) != spv::Scope::Invocation, argument(first - 1),
           "one invocation has nothing to order");
  }

  void check_subgroup() {
    demand(context_.language.env.spirv_minor >= 3, call_,
           "a subgroup operation needs SPIR-V 1.3, which '--target-env vulkan1.1' gives");
    if (call_.operands.empty()) return;
    const Expr& last = *call_.operands.back();
    if (call_.signature->parameters.back().passing == Parameter::Passing::constant) {
      demand(std::has_single_bit(last.value[0]), last, "the size of a cluster must be a power of two");
    } else if (opcode_ == OpGroupNonUniformBroadcast || opcode_ == OpGroupNonUniformQuadBroadcast) {
      demand(last.has_value() || context_.language.env.spirv_minor >= 5, last,
             "the invocation must be a constant before SPIR-V 1.5");
    }
  }

  void check_interpolant() {
    const Expr& input = argument(0);
    const bool is_explicit = (input.flags & flag::explicit_vertex) != 0;
    demand(input.storage == Storage::in, input, "the first argument must be an input, or a part of one");
    if (built_in_.form == Form::interpolate) {
      demand((input.flags & flag::per_vertex) == 0, input, "the input cannot be pervertexEXT");
      return demand(!is_explicit, input, "the input cannot be __explicitInterpAMD");
    }
    demand(is_explicit, input, "the input must be __explicitInterpAMD");
    check_range(argument(1), 0, 2, "the vertex");
  }

  void check_sampling() {
    const bool gathers = (built_in_.variant & by_gathering) != 0;
    for (size_t index = 0; index < call_.operands.size(); ++index) {
      const Role role = call_.signature->parameters[index].role;
      const Expr& given = argument(index);
      if (role == Role::component) check_range(given, 0, 3, "the component");
      if (role != Role::offset) continue;
      if (gathers && !given.has_value())
        context_.require(given.place, gates::late_shader5, "an offset that is not a constant");
      demand(gathers || given.has_value(), given, "the offset must be a constant");
      if (!gathers && given.is_known())
        check_range(given, built_in_limit("gl_MinProgramTexelOffset"), built_in_limit("gl_MaxProgramTexelOffset"),
                    "the offset");
    }
  }

  void check_image() {
    const Expr& image = argument(0);
    const bool is_atomic = built_in_.form == Form::image_atomic;
    demand(built_in_.form == Form::image_store || opcode_ == OpAtomicStore || (image.flags & flag::writeonly) == 0,
           image, "the image cannot be writeonly");
    demand(built_in_.form == Form::image_load || opcode_ == OpAtomicLoad || (image.flags & flag::readonly) == 0, image,
           "the image cannot be readonly");
    if (!is_atomic) return;
    check_atomic_scope();
    if (image.variable == nullptr) return demand(false, image, "the image must be a variable");
    using enum spv::ImageFormat;
    const auto format = static_cast<spv::ImageFormat>(image.variable->qualifiers.get(LayoutId::format).value_or(0));
    const bool is_one_word = format == R32i || format == R32ui || format == R32f || format == R64i || format == R64ui;
    demand(is_one_word || (format == Unknown && !image.variable->is_global), image,
           "the image's format must be r32i, r32ui, r32f, r64i or r64ui");
  }

  Context& context_;
  const Expr& call_;
  const BuiltIn& built_in_;
  spv::Op opcode_;
};

}  // namespace

void check_built_in_call(Context& context, const Expr& call) { BuiltInRules(context, call).check(); }

}  // namespace lanewise::glsl
