// Runs RenderScript. It needs Lanewise::run; docs/renderscript.md has an example.
#pragma once

#include <lanewise/run.h>

namespace lanewise {

// Cells in a script's own memory, with no gaps and x varying fastest. It is a view, which lasts until it is released or
// its script ends.
struct Allocation {
  template <typename Cell>
    requires std::is_trivially_copyable_v<Cell>
  std::span<Cell> as() const {
    return {reinterpret_cast<Cell*>(bytes.data()), bytes.size() / sizeof(Cell)};
  }

  std::span<std::byte> bytes;
  std::array<uint32_t, 3> size = {};  // 0 for a dimension that it lacks
};

using ScriptArgument = std::variant<AnyNumber, Allocation>;

struct LaunchOptions : DispatchOptions {
  std::array<uint32_t, 3> size = {};  // for a kernel that has no input and no output
  std::array<uint32_t, 3> start = {};
  std::array<uint32_t, 3> end = {};  // 0: the whole dimension
  std::span<const std::byte> user_data = {};
};

// A script with its globals. Kernels run on the device of the options, and invokables on the CPU. Each call returns
// when its work is done. One thread may use it at a time.
class Script {
 public:
  // RenderScript, or a module that was compiled from it. It runs init(). The options' entry and constants are unused.
  static Result<Script> load(const std::filesystem::path& path, const ShaderOptions& options = {},
                             const DispatchOptions& for_init = {});

  Script(Script&&) noexcept;
  Script& operator=(Script&&) noexcept;
  ~Script();

  // Zeroed. A vector of three components has the size of one of four.
  Result<Allocation> allocate(uint32_t cell_bytes, uint32_t x, uint32_t y = 0, uint32_t z = 0);
  // Its memory is used again once no global refers to it.
  Result<> release(const Allocation& allocation);

  // A name may be that of a part, as in "lights[1].colour". One that is not a scalar takes each of its scalars, in
  // order.
  Result<> set(std::string_view name, AnyNumber value);
  Result<> set(std::string_view name, std::initializer_list<AnyNumber> values);
  // The global itself, as C lays it out.
  Result<std::span<std::byte>> global(std::string_view name);
  // For an rs_allocation or a pointer.
  Result<> bind(std::string_view name, const Allocation& allocation);
  Result<Allocation> bound(std::string_view name);

  // A vector or a struct takes an argument for each of its scalars.
  Result<> invoke(std::string_view name, const std::vector<ScriptArgument>& arguments = {},
                  const DispatchOptions& options = {});
  // A kernel, or a reduction, whose output is one cell.
  Result<> launch(std::string_view name, const std::vector<Allocation>& inputs, const std::optional<Allocation>& output,
                  const LaunchOptions& options = {});

 private:
  struct State;

  explicit Script(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace lanewise
