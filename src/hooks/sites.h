// The places in a module where a hook's code is to go. Each survives lowering as an opaque call, by its number here.
#pragma once

#include <deque>

#include <lanewise/codegen.h>
#include <lanewise/spirv/builder.h>
#include <lanewise/spirv/layout.h>

#include "hooks/forms.h"

namespace lanewise::codegen {

using spirv::Id;
using Scalars = std::vector<spirv::ScalarType>;

struct Site {
  enum class Kind : uint8_t {
    action,
    input,
    output,
    is_live,  // whether a lane has an invocation
    // Of a stock action that a hook has called on.
    operand,
    results,
  };

  Kind kind = Kind::action;
  Location location = {};
  Call call = {};  // without its values and types
  // It gives a TGSI register, which the action may fill with fewer values than it has room for.
  bool repeats = false;
  Port port = {};
  uint32_t operand = 0;

  std::vector<Scalars> operands = {};
  Scalars results = {};
  std::vector<Form> operand_forms = {};
  Form result_form = {};
};

class Sites {
 public:
  // Adds the call at the builder's place, for the lanes of `mask` or else for all that get there.
  Id call(spirv::Builder& build, Site site, Id type, std::vector<Id> operands, Id mask = Id::none);
  // For one that changes memory.
  Id effect(spirv::Builder& build, Site site, Id type, std::vector<Id> operands);

  const Site& operator[](size_t number) const { return sites_[number]; }
  Site& last() { return sites_.back(); }
  std::vector<Port> ports(Site::Kind kind) const;

 private:
  Id add(spirv::Builder& build, std::string_view set, Site site, Id type, std::vector<Id> operands, Id mask);

  std::deque<Site> sites_;
};

// What a value of the type is passed as.
Scalars scalars_in(const spirv::Module& module, Id type);

}  // namespace lanewise::codegen
