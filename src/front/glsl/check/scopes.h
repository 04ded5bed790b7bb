// What each name means where the parser stands.
#pragma once

#include <unordered_map>

#include "front/glsl/text/report.h"
#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

// At most one of the three is set. With none, it is the name of a block, which is taken but cannot be used.
struct Symbol {
  Place place;
  Variable* variable = nullptr;
  const Type* type = nullptr;
  std::vector<Function*> functions;
  std::optional<uint32_t> member;  // of a block with no instance name
  size_t depth = 0;
};

class Scopes {
 public:
  // A scope, for as long as it lives.
  class Inner {
   public:
    explicit Inner(Scopes& scopes) : scopes_(scopes), outer_names_(scopes.declared_.size()) { ++scopes.depth_; }
    Inner(const Inner&) = delete;
    ~Inner() {
      for (; scopes_.declared_.size() > outer_names_; scopes_.declared_.pop_back())
        scopes_.declared_.back()->pop_back();
      --scopes_.depth_;
    }

   private:
    Scopes& scopes_;
    size_t outer_names_;
  };

  bool is_global() const { return depth_ == 0; }

  Symbol* find(std::string_view name) {
    const auto found = symbols_.find(name);
    return found != symbols_.end() && !found->second.empty() ? &found->second.back() : nullptr;
  }

  Symbol* find_innermost(std::string_view name) {
    Symbol* symbol = find(name);
    return symbol != nullptr && symbol->depth == depth_ ? symbol : nullptr;
  }

  Symbol* find_global(std::string_view name) {
    return find(name) != nullptr && symbols_[name].front().depth == 0 ? &symbols_[name].front() : nullptr;
  }

  Symbol& add(std::string_view name, Symbol symbol) {
    symbol.depth = depth_;
    declared_.push_back(&symbols_[name]);
    return declared_.back()->emplace_back(std::move(symbol));
  }

  Symbol& add_global(std::string_view name, Symbol symbol) {
    return *symbols_[name].insert(symbols_[name].begin(), std::move(symbol));
  }

  template <typename Wanted>
  void suggest(Suggestion& suggestion, const Wanted& is_wanted) const {
    for (const auto& [name, meanings] : symbols_) {
      if (!meanings.empty() && is_wanted(meanings.back())) suggestion.consider(name);
    }
  }

 private:
  std::unordered_map<std::string_view, std::vector<Symbol>> symbols_;  // the innermost last
  std::vector<std::vector<Symbol>*> declared_;
  size_t depth_ = 0;
};

}  // namespace lanewise::glsl
