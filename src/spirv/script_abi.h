// What a module made from RenderScript and its host agree on. docs/renderscript.md describes the format.
#pragma once

#include <lanewise/spirv/layout.h>

namespace lanewise::script {

// A C type, and where a value of it lies in whatever holds it.
struct Part {
  enum class Kind : uint8_t { number, list, record, handle, unknown };

  std::string name;
  std::string type;  // as the script spells it
  Kind kind = Kind::unknown;
  uint32_t offset = 0;
  uint32_t size = 0;
  spirv::ScalarType scalar = {};  // a bool is a byte
  uint32_t count = 0;             // in a vector or an array
  // A list's element, a record's members, or the cells behind a pointer or an allocation.
  std::vector<Part> parts = {};
};

// A pointer or an allocation, which is bound rather than set.
struct Handle {
  Part value;
  bool is_pointer = false;
  bool is_exported = false;
};

struct Routine {
  enum class Kind : uint8_t { kernel, reduction, invokable };

  std::string name;
  Kind kind = Kind::kernel;
  std::vector<Part> inputs = {};  // an invokable's lie at their offsets in one block
  std::vector<Part> result = {};  // these two have one, or none
  std::vector<Part> user_data = {};
  uint32_t accumulator_bytes = 0;
  std::vector<uint32_t> handles = {};  // those that must be bound first
};

struct Description {
  uint32_t global_bytes = 0;
  std::vector<Part> variables;  // that are exported
  std::vector<Part> constants;  // likewise; they follow the buffer's end
  std::vector<Handle> handles;
  std::vector<Routine> routines;
  std::vector<std::byte> image;  // what the variables and constants start as. The rest is zero
};

// In set 0.
enum Binding : uint32_t { globals = 0, records = 1, output = 2, first_input = 3, user_data = 11, first_handle = 12 };
constexpr uint32_t most_inputs = user_data - first_input;

// One for each handle, in a uniform buffer. A dimension that an allocation lacks is 0.
struct Record {
  uint32_t cell_bytes = 0;  // for a pointer, its offset in what is bound
  std::array<uint32_t, 3> dimensions = {};
};

// The push constants of every entry point.
struct LaunchBlock {
  std::array<uint32_t, 3> dimensions = {};
  std::array<uint32_t, 3> start = {};  // the first workgroup begins at the multiple of its width at or before this
  uint32_t end_x = 0;
  uint32_t input_cell_bytes = 0;  // these two for a kernel that takes a void*
  uint32_t output_cell_bytes = 0;
  uint32_t cells = 0;  // these two for a reduction
  uint32_t cells_per_group = 0;
  uint32_t arguments = 0;  // where an invokable's lie in the heap
  uint32_t user_data = 0;  // heap::null if there is none
};
constexpr uint32_t group_width = 64;

// Entry points that no C function can be named as.
constexpr std::string_view start_entry = ".start";
constexpr std::string_view combine_suffix = ".combine";
constexpr std::string_view finish_suffix = ".finish";

// An invokable has one buffer, the heap, so that any pointer to what outlives it is an offset. The heap holds the
// host's reply, the globals, the handles and then allocations, each just after its Record.
namespace heap {
constexpr uint32_t alignment = 256;
constexpr uint32_t reply = 0;
constexpr uint32_t globals = alignment;
constexpr uint32_t handle_bytes = 8;
// Also its size, so nothing lies there. In memory it is flipped to 0, as C has it.
constexpr uint32_t null = 1U << 31;
constexpr uint32_t aligned(uint32_t offset) { return (offset + alignment - 1) / alignment * alignment; }
constexpr uint32_t handle(uint32_t global_bytes, uint32_t index) {
  return globals + aligned(global_bytes) + index * handle_bytes;
}
}  // namespace heap

// Their operands are words.
constexpr std::string_view host_instructions = "NonSemantic.Lanewise.Host";
enum class HostCall : uint32_t {
  launch = 1,    // routine or ~0; start and end of x, y and z; output; the number of inputs; each; user data
  allocate = 2,  // a Record; it replies with the allocation
  clock = 3,     // it replies with nanoseconds, in two words
};

}  // namespace lanewise::script
