// Runs a compute shader on the caller's own memory. It needs Lanewise::run; docs/library.md has an example.
#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <filesystem>
#include <functional>
#include <map>
#include <ranges>
#include <span>

#include <lanewise/spirv/reflect.h>

namespace lanewise {

// A number of any C++ type. The shader's type decides how it is stored, and one that does not fit is refused.
struct AnyNumber {
  template <std::signed_integral T>
  AnyNumber(T from) : value(int64_t{from}) {}
  template <std::unsigned_integral T>
  AnyNumber(T from) : value(uint64_t{from}) {}
  template <std::floating_point T>
  AnyNumber(T from) : value(static_cast<double>(from)) {}

  std::variant<int64_t, uint64_t, double> value;
};

// A view of a vector, an array or a span. Nothing is copied, so the elements must outlive each dispatch on them.
struct MemoryView {
  template <std::ranges::contiguous_range Range>
    requires(std::ranges::borrowed_range<Range> && std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>)
  MemoryView(Range&& elements)
      : bytes(std::as_bytes(std::span(elements))),
        is_const(std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>>) {}

  std::span<const std::byte> bytes;
  bool is_const;
};

struct ShaderOptions {
  std::string device = {};  // "cpu", which is the default, "reference", "vulkan" or "vulkan:NAME"
  std::string entry = {};   // empty: the only one, or else "main"
  // Specialisation constants, each by its name or by its SpecId in decimal.
  std::map<std::string, AnyNumber> constants = {};
  uint32_t subgroup_size = 32;  // where a Vulkan device lacks 32, that means its own size
  uint32_t threads = 0;         // 0: one for each core

  // For a GLSL file.
  std::vector<std::string> defines = {};  // "NAME" or "NAME=VALUE"
  std::vector<std::filesystem::path> include_folders = {};
};

struct DispatchOptions {
  std::chrono::duration<double> timeout = {};  // zero: none
  // Receives each debugPrintfEXT message, one call at a time and on any thread.
  std::function<void(std::string_view)> print = {};
};

// A shader on a device, with what is bound to it. Bindings and push constants last until they are replaced.
// One thread may use it at a time. A shader that uses images or samplers is refused.
class Shader {
 public:
  // GLSL, SPIR-V or assembly, by the file's ending.
  static Result<Shader> load(const std::filesystem::path& path, const ShaderOptions& options = {});
  // Validates the module, and keeps no reference to it.
  static Result<Shader> create(const spirv::Module& module, const ShaderOptions& options = {});

  Shader(Shader&&) noexcept;
  Shader& operator=(Shader&&) noexcept;
  ~Shader();

  // As specialised.
  const spirv::Module& module() const;
  const spirv::EntryPoint& entry_point() const;

  // Binds a whole storage or uniform buffer. Its name is that of its variable, its block or the block's only member.
  // The memory must be aligned to the block's largest scalar, and may be const only if the shader cannot write to it.
  // `index` is for an array of buffers.
  Result<> bind(std::string_view name, MemoryView memory, uint32_t index = 0);
  Result<> bind(uint32_t set, uint32_t binding, MemoryView memory, uint32_t index = 0);
  // Lets the shader reach the memory by device address, for as long as this object lasts. Gives that address.
  Result<uint64_t> expose(MemoryView memory);

  // Sets a push constant by its name. One that is not a scalar takes each of its scalars, in order.
  Result<> set(std::string_view name, AnyNumber value);
  Result<> set(std::string_view name, std::initializer_list<AnyNumber> values);
  // Copies the whole block, laid out as the shader has it.
  Result<> set_push_constants(std::span<const std::byte> bytes);

  // Runs that many workgroups, and returns when all have ended. Anything left unbound or unset is an error.
  Result<> dispatch(uint32_t x, uint32_t y = 1, uint32_t z = 1, const DispatchOptions& options = {});

 private:
  struct State;

  explicit Shader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace lanewise
