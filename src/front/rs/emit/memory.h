// C's memory on logical SPIR-V. A pointer is a root, which is known while compiling, and a byte offset.
#pragma once

#include <map>
#include <set>

#include <lanewise/spirv/builder.h>

#include "front/rs/tree.h"

namespace lanewise::rs {

using spirv::Id;

// A buffer is read through an array of whichever type an access has. The others are arrays of words.
struct Root {
  enum class Kind : uint8_t { buffer, local, table };

  Kind kind = Kind::buffer;
  uint32_t binding = 0;
  uint32_t size = 0;                  // of the others
  std::vector<std::byte> image = {};  // a table's first bytes
  Id variable = Id::none;             // made when it is first needed
  bool has_partial_words = false;     // some hold padding, or are written a part at a time
};

// index * scale + constant, which keeps what is known of its alignment.
struct Offset {
  bool is_known() const { return index == Id::none; }
  uint32_t alignment() const;

  uint32_t constant = 0;
  Id index = Id::none;
  uint32_t scale = 0;
};

struct Pointer {
  Pointer plus(uint32_t bytes) const { return {root, {offset.constant + bytes, offset.index, offset.scale}, origin}; }

  Root* root = nullptr;  // none for null
  Offset offset = {};
  const Variable* origin = nullptr;  // the allocation or bound pointer that it came from
};

// For one entry point.
class Memory {
 public:
  Memory(spirv::Builder& build, spirv::Function& function) : build_(build), function_(function) {}

  Root* buffer(uint32_t binding);
  Root* local(uint32_t size);
  Root* table(uint32_t size, std::vector<std::byte> image);
  void name_buffer(uint32_t binding, std::string name) { names_[binding] = std::move(name); }
  const std::string& name_of_buffer(uint32_t binding) { return names_[binding]; }
  const std::map<std::pair<uint32_t, Id>, Id>& views() const { return views_; }
  // Of a local or a table.
  Id variable_of(Root& root);
  // A checker knows only whether a whole word has a value, so it would find fault with these locals.
  void zero_partial_words();
  // Says which buffers are only read.
  void finish();

  // `count` is a uint.
  Pointer advance(Pointer pointer, Id count, uint32_t stride);
  // The offset in units of a power of two, rounded down.
  Id in_units(const Offset& offset, uint32_t unit);

  // Of numbers and vectors. A bool is a byte.
  Id type_of(spirv::ScalarType scalar, uint32_t count = 1);
  Id constant(spirv::ScalarType scalar, std::span<const uint64_t> bits);
  Id load(const Pointer& at, spirv::ScalarType scalar, uint32_t count = 1);
  void store(const Pointer& at, spirv::ScalarType scalar, uint32_t count, Id value);
  // With no source, it stores zeros.
  void copy(const Pointer& to, const std::optional<Pointer>& from, uint32_t size);
  // A SPIR-V pointer to a scalar of a buffer, for an atomic.
  Id element(const Pointer& at, spirv::ScalarType scalar, uint32_t count, bool is_written);

 private:
  Id word(const Pointer& at);
  Id load_bits(const Pointer& at, uint32_t bytes);
  void store_bits(const Pointer& at, uint32_t bytes, Id bits);
  Id reinterpret(Id type, Id value);

  spirv::Builder& build_;
  spirv::Function& function_;
  std::deque<Root> roots_;
  std::map<uint32_t, Root*> buffers_;
  std::map<uint32_t, std::string> names_;
  std::map<std::pair<uint32_t, Id>, Id> views_;  // by binding and type
  std::set<uint32_t> written_;
};

constexpr spirv::ScalarType word_type = {spirv::ScalarKind::unsigned_integer, 32};

}  // namespace lanewise::rs
