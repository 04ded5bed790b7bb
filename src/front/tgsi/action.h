// What an opcode takes and does. The translator owns registers, swizzles, modifiers and masks, so an action sees
// values.
#pragma once

#include <functional>
#include <unordered_map>

#include "front/tgsi/vocabulary.h"

namespace lanewise::tgsi {

class Translator;
using spirv::Id;

// How operands become an action's arguments, and its results go to channels.
enum class Form : uint8_t {
  each,    // once for each channel, or 64-bit pair, of the mask: scalars to a scalar
  packed,  // once for each pair of the source; the results go to the mask's first two channels
  first,   // once, with each source's x; the result is repeated to fill the register
  whole,   // once, with vectors; the result is repeated likewise
};

struct Call {
  Id type = Id::none;  // of one scalar of the result
  std::vector<Id> arguments;

  Id operator[](size_t index) const { return arguments[index]; }
};

// A boolean result becomes 1.0 or 0.0 for a float destination, and else all bits or none. Two results are a struct.
using Emit = std::function<Id(Translator&, const Call&)>;

struct Action {
  std::string_view name;
  Form form = Form::each;
  // A letter for each operand:
  //   f i u  32-bit float, signed and unsigned      F I U  64-bit ones
  //   e      signed, from x or z beside a 64-bit pair
  //   r s v  a buffer, image or memory; a sampler; a sampler view
  //   n      an input, not yet read
  // The last four have no value as an argument: the action finds them in the translator's instruction.
  std::string_view destinations;
  std::string_view sources;
  Emit emit;                   // empty for an opcode that only marks a place, such as ENDIF
  std::optional<Stage> stage;  // the only one that may use it

  // Whether it gives a value, and takes nothing else.
  bool is_of_values() const;
};

// None for a letter that stands for no value.
std::optional<Scalar> scalar_of(char letter);

class Actions {
 public:
  explicit Actions(std::vector<Action> rows);
  static const Actions& stock();

  const Action* find(std::string_view name) const;
  void replace(std::string_view name, Emit emit) { by_name_.at(name).emit = std::move(emit); }

 private:
  std::unordered_map<std::string_view, Action> by_name_;
};

}  // namespace lanewise::tgsi
