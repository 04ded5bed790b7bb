#include "differential/expressions.h"

#include <span>

#include <fmt/format.h>

namespace lanewise::differential {
namespace {

using Patterns = std::span<const std::string_view>;

// What shape analysis has rules or guesses for. They may leave any array, where a load gives zero.
constexpr std::string_view indices[] = {
    "($x + $c)",
    "($x - $c)",
    "($x * $c)",
    "($x + $n)",
    "($x + $x)",
    "($x * k.w)",
    "($x ^ $c)",
    "($x & $c)",
    "($x & ($n - 1u))",
    "($x | $c)",
    "($x >> ($c & 7u))",
    "($x << ($c & 3u))",
    "($x / max($c, 1u))",
    "($x % max($c, 1u))",
    "($x / max($n, 1u))",
    "($x % max($n, 1u))",
    "min($x, $n)",
    "max($x, $n)",
    "($n - $x)",
    "uint(clamp(int($x) - 3, 0, int(T) - 1))",
    "($p ? $x : $x)",
    "(($u ^ u2) & 63u)",
    "($x * $n + $x)",
    "uint(int($x & 0xFFFFu) / 4)",
    "uint((int($x) - 40) / 2)",
    "uint(max(int($x) - int($c), 0))",
    "min($x + $c, k.z - 1u)",
    "($x < k.z ? $x : 0u)",
};
constexpr std::string_view first_indices[] = {
    "gid", "gid", "gid", "lid", "lid", "gl_LocalInvocationID.x", "gl_GlobalInvocationID.x", "gl_GlobalInvocationID.y",
    "u0",  "u1"};

constexpr std::string_view uniforms[] = {"($n + $n)", "($n * $c)",   "($n ^ $n)",
                                         "($n >> 1)", "min($n, $n)", "(words[$n + k.w] & 31u)"};
constexpr std::string_view first_uniforms[] = {"k.x", "k.y", "k.z", "n0", "n1", "group", "N", "T"};

constexpr std::string_view unsigneds[] = {
    "($u + $u)",
    "($u - $u)",
    "($u * $u)",
    "($u & $u)",
    "($u | $u)",
    "($u ^ $u)",
    "($u << ($u & 31u))",
    "($u >> ($u & 31u))",
    "($u / max($u, 1u))",
    "($u % max($u & 255u, 1u))",
    "min($u, $u)",
    "max($u, $u)",
    "(~$u)",
    "($p ? $u : $u)",
    "uint($i)",
    "uint(int($f))",
    "uint(bitCount($u))",
    "uint(findMSB($u))",
    "bitfieldReverse($u)",
    "bitfieldExtract($u, int($u & 15u), 9)",
    "$x",
    "$x",
    "$n",
    "words[$x]",
    "words[$x]",
    "(words[$x] >> 9)",
    "list[$u % 5u]",
    "list[(($x + lid) & 7u)]",
    "$q[$u & 3u]",
    "$q.z",
    "r0.c[$u & 1u]",
    "r0.b.y",
    "records[$x].b.x",
    "records[$x].c[$u & 1u]",
    "rows[gid * 3u + $u % 3u]",
    "columns[$n % 3u * T + gid]",
};
constexpr std::string_view rare_unsigneds[] = {"uint($b)",
                                               "uint($s)",
                                               "uint($w)",
                                               "uint($w >> 29)",
                                               "uint(int($h))",
                                               "uint(int($d))",
                                               "uint(int(int8_t($b)))",
                                               "uint(int(int16_t($s)))"};
constexpr std::string_view shared_reads[] = {"tile[$x % N]", "tile[$x + lid]", "tile[$n % N]", "bins[$x % N]",
                                             "exchange[group * N + $x % N]"};
constexpr std::string_view first_unsigneds[] = {"u0", "u1", "u2", "u3", "gid", "lid", "0xFFFFFFF9u", "0x80000000u"};

constexpr std::string_view signeds[] = {"int($u)",
                                        "int($x)",
                                        "($i + $i)",
                                        "($i * $i)",
                                        "(-$i)",
                                        "abs($i)",
                                        "min($i, $i)",
                                        "max($i, $i)",
                                        "($i >> ($u & 31u))",
                                        "($i / int(($u & 15u) + 2u))",
                                        "sign($i)",
                                        "int($f)",
                                        "(($i & 0xFFFF) % int(($u & 15u) + 1u))"};
constexpr std::string_view first_signeds[] = {"i0", "i1", "(-7)", "3"};

constexpr std::string_view booleans[] = {"($x < $n)",         "($x < $c)",         "($x >= $n)",
                                         "($x <= $x)",        "(lid < $n)",        "(lid >= $c)",
                                         "(lid == $c)",       "($x == $n)",        "($u < $u)",
                                         "(($u & $c) != 0u)", "(($u & 3u) == 1u)", "($i < $i)",
                                         "($i >= 0)",         "($f < $f)",         "($f == $f)",
                                         "($p && $p)",        "($p || $p)",        "(!$p)",
                                         "($p != $p)",        "($n < $n)",         "any(lessThan($q, $q))"};
constexpr std::string_view first_booleans[] = {"p0", "(u2 > 0x70000000u)", "((lid & 1u) == 0u)", "(gid < k.z)"};
constexpr std::string_view uniform_booleans[] = {"($n < $n)", "(($n & 1u) == 0u)", "($n != $c)"};

constexpr std::string_view small_bytes[] = {"uint8_t($u)",
                                            "($b + $b)",
                                            "($b * $b)",
                                            "($b >> uint8_t($u & 7u))",
                                            "max($b, $b)",
                                            "bytes[$x]",
                                            "($b / max($b, uint8_t(1)))"};
constexpr std::string_view short_words[] = {"uint16_t($u)", "($s - $s)",  "($s * $s)",   "($s << uint16_t($u & 15u))",
                                            "min($s, $s)",  "shorts[$x]", "uint16_t($b)"};
constexpr std::string_view long_words[] = {"uint64_t($u)",        "uint64_t($x)", "uint64_t(int64_t($i))",
                                           "($w + $w)",           "($w * $w)",    "($w << ($u & 63u))",
                                           "($w / max($w, 1ul))", "max($w, $w)",  "longs[$x]"};

constexpr std::string_view halves[] = {"float16_t($u & 31u)", "float16_t(clamp($f, -31.0, 31.0))", "(-$h)",
                                       "max($h, $h)", "clamp($h * $h + $h, float16_t(-31.0), float16_t(31.0))"};
constexpr std::string_view floats[] = {"float($u & 255u)",
                                       "float($i >> 23)",
                                       "clamp($f + $f, -999.0, 999.0)",
                                       "clamp($f * $f - $f, -999.0, 999.0)",
                                       "floor($f * 0.25)",
                                       "abs($f)",
                                       "min($f, $f)",
                                       "($p ? $f : $f)",
                                       "clamp(dot($t, $t), -999.0, 999.0)",
                                       "$t[$u % 3u]",
                                       "m0[$u % 3u][$u % 3u]"};
constexpr std::string_view doubles[] = {"double($f)", "clamp($d * $d + $d, -999.0lf, 999.0lf)", "trunc($d * 0.5lf)",
                                        "($p ? $d : $d)"};
constexpr std::string_view first_floats[] = {"f0", "f1", "2.0"};

constexpr std::string_view quads[] = {"quads[$x]",
                                      "quads[$x]",
                                      "($q + $q)",
                                      "($q * $u)",
                                      "$q.wzxy",
                                      "uvec4($u, $u, $q.xy)",
                                      "mix($q, $q, lessThan($q, $q))"};
constexpr std::string_view triples[] = {"vec3($f, $f, $f)",
                                        "vec3($q.xyz & 15u)",
                                        "clamp(m0 * $t, -999.0, 999.0)",
                                        "clamp($t * m0, -999.0, 999.0)",
                                        "clamp(cross($t, $t), -999.0, 999.0)",
                                        "m0[$u % 3u]"};

class Filler {
 public:
  Filler(Dice& dice, const Reach& reach) : dice_(dice), reach_(reach) {}

  Piece fill(Sort sort, std::string_view pattern, uint32_t depth) {
    Piece piece = {sort};
    for (size_t at = 0; at < pattern.size(); ++at) {
      piece.text += pattern[at];
      if (pattern[at] == '$') piece.parts.push_back(hole(pattern[++at], depth));
    }
    return piece;
  }

 private:
  Piece one_of(Sort sort, Patterns patterns, uint32_t depth) {
    return fill(sort, patterns[dice_.below(patterns.size())], depth == 0 ? 0 : depth - 1);
  }

  Piece grow(Sort sort, Patterns leaves, Patterns branches, uint32_t depth) {
    return one_of(sort, depth == 0 || dice_.percent(20) ? leaves : branches, depth);
  }

  Piece grow(Sort sort, std::string_view leaf, Patterns branches, uint32_t depth) {
    return grow(sort, Patterns(&leaf, 1), branches, depth);
  }

  Piece counter(const std::vector<std::string>& names) { return {Sort::u32, names[dice_.below(names.size())]}; }

  Piece constant() {
    return {Sort::u32, fmt::format("{}u", dice_.among({0, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 15, 16, 17, 31, 32, 64}))};
  }

  Piece uniform(uint32_t depth) {
    if (!reach_.uniform_counters.empty() && dice_.percent(40)) return counter(reach_.uniform_counters);
    return dice_.percent(15) ? constant() : grow(Sort::u32, first_uniforms, uniforms, depth / 2);
  }

  Piece index(uint32_t depth) {
    if (!reach_.counters.empty() && dice_.percent(25)) return counter(reach_.counters);
    return grow(Sort::u32, first_indices, indices, depth + (dice_.percent(25) ? 1 : 0));
  }

  Piece word(uint32_t depth) {
    if (reach_.reads_shared && dice_.percent(20)) return one_of(Sort::u32, shared_reads, depth);
    if (depth > 0 && reach_.has_rare_types && dice_.percent(25)) return one_of(Sort::u32, rare_unsigneds, depth);
    return dice_.percent(8) ? constant() : grow(Sort::u32, first_unsigneds, unsigneds, depth);
  }

  Piece hole(char letter, uint32_t depth) {
    switch (letter) {
      case 'c': return constant();
      case 'n': return uniform(depth);
      case 'x': return index(depth);
      case 'u': return reach_.uniform_only ? uniform(depth) : word(depth);
      case 'p':
        if (reach_.uniform_only) return one_of(Sort::boolean, uniform_booleans, depth);
        return grow(Sort::boolean, first_booleans, booleans, depth);
      case 'i': return grow(Sort::i32, first_signeds, signeds, depth);
      case 'b': return grow(Sort::u8, "b0", small_bytes, depth);
      case 's': return grow(Sort::u16, "s0", short_words, depth);
      case 'w': return grow(Sort::u64, "w0", long_words, depth);
      case 'h': return grow(Sort::f16, "h0", halves, depth);
      case 'f': return grow(Sort::f32, first_floats, floats, depth);
      case 'd': return grow(Sort::f64, "d0", doubles, depth);
      case 'q': return grow(Sort::quad, "q0", quads, depth);
      default: return grow(Sort::triple, "t0", triples, depth);
    }
  }

  Dice& dice_;
  const Reach& reach_;
};

}  // namespace

Piece fill(Dice& dice, const Reach& reach, Sort sort, std::string_view pattern, uint32_t depth) {
  return Filler(dice, reach).fill(sort, pattern, depth);
}

}  // namespace lanewise::differential
