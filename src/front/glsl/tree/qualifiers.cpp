#include "front/glsl/tree/qualifiers.h"

#include <algorithm>

namespace lanewise::glsl {
namespace {

constexpr QualifierWord flag_word(std::string_view word, Flags flag, Gate gate = {}) {
  return {word, flag, {}, {}, gate};
}

constexpr QualifierWord qualifier_words[] = {
    {"in", 0, Storage::in},
    {"out", 0, Storage::out},
    {"inout", 0, Storage::inout},
    {"uniform", 0, Storage::uniform},
    {"buffer", 0, Storage::buffer, {}, gates::buffers},
    {"shared", 0, Storage::shared},
    {"lowp", 0, {}, Precision::low},
    {"mediump", 0, {}, Precision::medium},
    {"highp", 0, {}, Precision::high},
    flag_word("const", flag::constant),
    flag_word("precise", flag::precise, gates::late_shader5),
    flag_word("invariant", flag::invariant),
    flag_word("nonuniformEXT", flag::nonuniform, only_with(Extension::EXT_nonuniform_qualifier)),
    flag_word("smooth", flag::smooth),
    flag_word("flat", flag::flat),
    flag_word("noperspective", flag::noperspective,
              {0, Gate::never, {Extension::NV_shader_noperspective_interpolation}}),
    flag_word("__explicitInterpAMD", flag::explicit_vertex, gates::explicit_vertex),
    flag_word("pervertexEXT", flag::per_vertex, gates::barycentric),
    flag_word("centroid", flag::centroid),
    flag_word("sample", flag::sample, gates::interpolation),
    flag_word("readonly", flag::readonly),
    flag_word("writeonly", flag::writeonly),
    flag_word("restrict", flag::restricted),
    flag_word("volatile", flag::is_volatile),
    flag_word("coherent", flag::coherent),
    flag_word("devicecoherent", flag::device_coherent, gates::memory_scopes),
    flag_word("queuefamilycoherent", flag::queue_family_coherent, gates::memory_scopes),
    flag_word("workgroupcoherent", flag::workgroup_coherent, gates::memory_scopes),
    flag_word("subgroupcoherent", flag::subgroup_coherent, gates::memory_scopes),
    flag_word("nonprivate", flag::nonprivate, gates::memory_scopes),
    flag_word("spirv_by_reference", flag::by_reference, gates::intrinsics),
    flag_word("spirv_literal", flag::literal, gates::intrinsics),
};

}  // namespace

const QualifierWord* qualifier_word(std::string_view word) {
  const QualifierWord* found = std::ranges::find(qualifier_words, word, &QualifierWord::word);
  return found != std::end(qualifier_words) ? found : nullptr;
}

std::string_view word_for(Flags flags) {
  return std::ranges::find(qualifier_words, flags & (0 - flags), &QualifierWord::flag)->word;
}
std::string_view word_for(Storage storage) {
  return std::ranges::find(qualifier_words, storage, &QualifierWord::storage)->word;
}

const LayoutItem* Qualifiers::item(LayoutId id) const {
  const auto found = std::ranges::find(layout.rbegin(), layout.rend(), id, &LayoutItem::id);
  return found != layout.rend() ? &*found : nullptr;
}

std::optional<uint32_t> Qualifiers::get(LayoutId id) const {
  const LayoutItem* found = item(id);
  return found != nullptr ? std::optional(found->value) : std::nullopt;
}

}  // namespace lanewise::glsl
