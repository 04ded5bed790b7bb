#include "differential/shrink.h"

#include <utility>

namespace lanewise::differential {
namespace {

class Shrinker {
 public:
  Shrinker(Program& program, const std::function<bool(const Program&)>& fails) : program_(program), fails_(fails) {}

  // Statements go first, since each takes many expressions with it.
  bool run_round() {
    changed_ = false;
    for (const bool in_expressions : {false, true}) {
      visit(program_.body, in_expressions);
      visit(program_.functions, in_expressions);
    }
    attempt(program_.groups, {1, 1, 1});
    return changed_;
  }

 private:
  template <typename T>
  bool attempt(T& place, T simpler) {
    if (is_same(place, simpler)) return false;
    std::swap(place, simpler);
    if (fails_(program_)) return changed_ = true;
    place = std::move(simpler);
    return false;
  }

  static bool is_same(const Piece& a, const Piece& b) {
    return a.text == b.text && a.parts.size() == b.parts.size() && a.parts.empty();
  }
  static bool is_same(const std::array<uint32_t, 3>& a, const std::array<uint32_t, 3>& b) { return a == b; }

  void drop_statements(Piece& block) {
    for (size_t index = block.parts.size(); index-- > 0;) {
      Piece without = block;
      without.parts.erase(without.parts.begin() + static_cast<ptrdiff_t>(index));
      attempt(block, std::move(without));
    }
  }

  void hoist_part(Piece& piece, Sort wanted) {
    for (size_t index = 0; index < piece.parts.size(); ++index) {
      if (piece.parts[index].sort == wanted && attempt(piece, piece.parts[index])) return;
    }
  }

  void visit(Piece& piece, bool in_expressions) {
    if (piece.sort == Sort::block && !in_expressions) drop_statements(piece);
    if (piece.sort == Sort::statement && !in_expressions) hoist_part(piece, Sort::block);
    if (piece.sort < Sort::statement && in_expressions && !attempt(piece, zero_of(piece.sort)))
      hoist_part(piece, piece.sort);
    for (Piece& part : piece.parts) visit(part, in_expressions);
  }

  Program& program_;
  const std::function<bool(const Program&)>& fails_;
  bool changed_ = false;
};

}  // namespace

Program shrink(Program program, const std::function<bool(const Program&)>& fails) {
  Shrinker shrinker(program, fails);
  while (shrinker.run_round()) {
  }
  return program;
}

}  // namespace lanewise::differential
