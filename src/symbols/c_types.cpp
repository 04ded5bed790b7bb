#include "symbols/c_types.h"

#include <algorithm>
#include <bit>

#include "base/limits.h"

namespace lanewise::symbols {
namespace {

using spirv::ValueLayout;

class TypeReader {
 public:
  // With the bytes that it takes in an array.
  std::pair<ValueLayout, uint64_t> read(const spirv::DebugRecord& type, uint32_t depth) {
    if (depth > limits::script_type_depth || ++parts_ > limits::script_parts) return {{"?"}, 0};
    if (type.is(NonSemanticShaderDebugInfo100DebugTypeBasic)) return {basic(type), type.number(1) / 8};
    if (type.is(NonSemanticShaderDebugInfo100DebugTypeComposite)) return {composite(type, depth), type.number(7) / 8};
    const bool is_vector = type.is(NonSemanticShaderDebugInfo100DebugTypeVector);
    if (!is_vector && !type.is(NonSemanticShaderDebugInfo100DebugTypeArray)) return {{"?"}, 0};

    auto [element, bytes] = read(type.record(0), depth + 1);
    const uint32_t count = type.number(1);
    if (is_vector && (count == 0 || count > 16 || !element.scalar)) return {{"?"}, 0};
    ValueLayout list = {.type = element.type, .count = count, .stride = bytes};
    const std::string length = count != 0 ? std::to_string(count) : "";
    list.type.insert(std::min(list.type.find('['), list.type.size()), is_vector ? length : "[" + length + "]");
    list.parts.push_back(std::move(element));
    return {std::move(list), std::min(bytes, limits::buffer_bytes) * (is_vector ? std::bit_ceil(count) : count)};
  }

 private:
  static ValueLayout basic(const spirv::DebugRecord& type) {
    using enum spirv::ScalarKind;
    const uint32_t bits = type.number(1);
    const uint32_t encoding = type.number(2);
    const bool is_signed =
        encoding == NonSemanticShaderDebugInfo100Signed || encoding == NonSemanticShaderDebugInfo100SignedChar;
    const spirv::ScalarKind kind = encoding == NonSemanticShaderDebugInfo100Float     ? floating_point
                                   : encoding == NonSemanticShaderDebugInfo100Boolean ? boolean
                                   : is_signed                                        ? signed_integer
                                                                                      : unsigned_integer;
    if (!std::has_single_bit(bits) || bits < (kind == floating_point ? 16 : 8) || bits > 64 ||
        type.text(0).ends_with(']'))
      return {"?"};
    return {.type = type.text(0), .scalar = spirv::ScalarType{kind, static_cast<uint8_t>(bits)}};
  }

  ValueLayout composite(const spirv::DebugRecord& type, uint32_t depth) {
    ValueLayout whole = {type.text(0).empty() || type.text(0).ends_with(']') ? "struct" : type.text(0)};
    for (size_t index = 9; index < type.size(); ++index) {
      const spirv::DebugRecord member = type.record(index);
      if (!member.is(NonSemanticShaderDebugInfo100DebugTypeMember)) continue;
      ValueLayout& part = whole.parts.emplace_back(read(member.record(1), depth + 1).first);
      part.name = member.text(0);
      part.offset = member.number(5) / 8;
    }
    return whole;
  }

  uint32_t parts_ = 0;
};

}  // namespace

ValueLayout described_layout(const spirv::DebugRecord& type) { return TypeReader().read(type, 0).first; }

}  // namespace lanewise::symbols
