// What the host needs to know of a script.
#pragma once

#include <set>

#include "front/rs/globals.h"
#include "front/rs/signatures.h"

namespace lanewise::rs {

// From the weakest. Bytes may be read through any pointer, but a launch takes only the right cells.
enum class Evidence : uint8_t { none, cast, access, launch };

// An allocation has no type, so files are converted to the one that it is used as.
struct CellGuess {
  // Gives whether the other is better.
  bool consider(const CellGuess& other) {
    if (other.evidence <= evidence) return false;
    *this = other;
    return true;
  }

  const Type* type = nullptr;
  Evidence evidence = Evidence::none;
};

// What is learned of allocations and pointers as they are used.
struct Usage {
  std::map<const Variable*, CellGuess> cells;
  std::vector<std::pair<const Variable*, const Variable*>> aliases;
  std::set<const Variable*> assigned;
  std::map<std::string, std::set<const Variable*>> read_by;  // each routine
  std::set<const Variable*> tested;                          // against null, so they need not be bound
};

script::Description describe(const Unit& unit, const Globals& globals, std::span<const Signature> signatures,
                             Usage usage);

// The notes that Android's own Vulkan driver reads.
std::vector<std::string> android_notes(const Unit& unit, const Globals& globals, const Usage& usage);

}  // namespace lanewise::rs
