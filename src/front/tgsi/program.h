// A TGSI program, as the parser leaves it.
//
// - Every register that is named by a plain number is declared, and each operand is of a file that its opcode takes.
// - Constructs nest, and no subroutine reaches itself.
#pragma once

#include <array>
#include <map>

#include <lanewise/result.h>

#include "front/tgsi/vocabulary.h"

namespace lanewise::tgsi {

struct Action;

struct Place {
  uint32_t line = 0;
  uint32_t column = 0;
};

// One channel of a private register.
struct Channel {
  File file = File::address;
  uint32_t index = 0;
  uint8_t channel = 0;
};

struct Index {
  uint32_t offset = 0;  // a negative one has wrapped
  std::optional<Channel> base;
};

struct Operand {
  Place place;
  File file = File::temporary;
  Index index;         // of the register or resource; with two indices, of the buffer
  Index element;       // the second of two indices
  uint32_t array = 0;  // within which the index promises to stay, if not 0
  std::array<uint8_t, 4> swizzle = {0, 1, 2, 3};
  uint8_t mask = 0b1111;
  bool is_absolute = false;
  bool is_negated = false;

  bool writes(uint32_t channel) const { return (mask >> channel & 1) != 0; }
};

struct Instruction {
  Place place;
  const Action* action = nullptr;
  bool saturates = false;
  bool is_precise = false;
  std::vector<Operand> destinations;
  std::vector<Operand> sources;

  const Target* target = nullptr;
  std::vector<Operand> offsets;
  std::optional<Format> format;
  bool is_coherent = false;
  bool is_volatile = false;

  // Positions in the program.
  uint32_t callee = 0;
  uint32_t last = 0;            // of the construct that this opens; else its own
  std::vector<uint32_t> parts;  // that construct's ELSE, or each CASE and DEFAULT, and then `last`
};

enum class Interpolation : uint8_t { flat, linear, perspective };

// Of one register or resource.
struct Declaration {
  Place place;
  uint32_t elements = 0;  // of a buffer of constants or counters

  const Semantic* semantic = nullptr;
  uint32_t semantic_index = 0;
  Interpolation interpolation = Interpolation::flat;
  bool is_at_centroid = false;
  bool is_per_sample = false;
  bool is_invariant = false;

  const Target* target = nullptr;
  Format format;

  std::array<uint32_t, 4> bits = {};  // of an immediate
};

struct Range {
  uint32_t first = 0;
  uint32_t count = 0;
};

struct Properties {
  std::array<uint32_t, 3> block_size = {1, 1, 1};
  std::optional<uint32_t> clip_distances;
  uint32_t cull_distances = 0;
  bool has_lower_left_origin = false;
  bool has_integer_centres = false;
  bool writes_all_targets = false;
  bool tests_early = false;
  bool has_legacy_maths = false;
};

struct Program {
  std::shared_ptr<const Source> source;
  Place start;
  Stage stage = Stage::GLCompute;
  Properties properties;
  bool locates_by_register = false;
  bool has_debug_info = false;
  std::array<std::map<uint32_t, Declaration>, file_count> files;
  std::map<std::pair<File, uint32_t>, Range> arrays;  // by id
  std::vector<Instruction> instructions;
  uint32_t end = 0;                   // the position of END
  std::vector<uint32_t> subroutines;  // the position of each, after those that it calls

  const std::map<uint32_t, Declaration>& declared(File file) const { return files[static_cast<size_t>(file)]; }
  std::map<uint32_t, Declaration>& declared(File file) { return files[static_cast<size_t>(file)]; }
  Location locate(Place place) const { return {source, place.line, place.column}; }

  // A channel of an integer operand, if it is known while compiling.
  std::optional<uint32_t> literal(const Operand& operand, uint32_t channel = 0) const {
    if (operand.file != File::immediate || operand.index.base) return std::nullopt;
    uint32_t bits = declared(File::immediate).at(operand.index.offset).bits[operand.swizzle[channel]];
    if (operand.is_absolute && static_cast<int32_t>(bits) < 0) bits = -bits;
    return operand.is_negated ? -bits : bits;
  }
};

}  // namespace lanewise::tgsi
