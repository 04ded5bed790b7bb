// Random statements. No two invocations write one place unless by an atomic whose order does not matter, and one reads
// what another wrote only across a barrier.
#include <span>

#include <fmt/format.h>

#include "differential/expressions.h"

namespace lanewise::differential {
namespace {

constexpr uint32_t expression_depth = 2;
constexpr uint32_t deepest_nesting = 4;

constexpr std::string_view assignments[] = {
    "u0 = $u;",
    "u0 += $n;",
    "u1 = $x;",
    "u1 += $u;",
    "u2 ^= $u;",
    "u3 = $u;",
    "u3 = $n;",
    "u3 += $c;",
    "i0 = $i;",
    "i1 += $i;",
    "p0 = $p;",
    "f0 = $f;",
    "f1 = $f;",
    "q0 = $q;",
    "q0[$u & 3u] = $u;",
    "t0 = $t;",
    "m0[$u % 3u] = $t;",
    "m0 = transpose(m0);",
    "list[$u % 5u] = $u;",
    "list[($x + lid) & 7u] += $u;",
    "list[$n % 5u] = $u;",
    "r0 = records[$x];",
    "r0.c[$u & 1u] = $u;",
    "rows[gid * 3u + $u % 3u] = $u;",
    "rows[gid * 3u + 1u] += $u;",
    "rows[gid * 3u] = $u; rows[gid * 3u + 2u] = $u;",
    "columns[$n % 3u * T + gid] = $u;",
    "columns[gid] += $u;",
    "out_quads[gid] = $q;",
    "out_quads[gid].yw = $q.xz;",
    "out_records[T - 1u - gid] = r0;",
    "out_records[T - 1u - gid].b = $q.xy;",
    "atomicAdd(sums[$x], $u);",
    "atomicAdd(sums[$n], $u);",
    "atomicMax(peaks[$x], $u);",
    "u3 = atomicExchange(columns[T + gid], $u);",
    "for (uint at = $x, end = at + ($u & 7u); at < end; ++at) u0 = u0 * 3u + words[at];",
    "for (uint at = $n & 15u; at > 0u; --at) u1 = u1 * 3u + words[gid * k.x + at];",
};
constexpr std::string_view rare_assignments[] = {"b0 = $b;",
                                                 "s0 = $s;",
                                                 "w0 = $w;",
                                                 "h0 = $h;",
                                                 "d0 = $d;",
                                                 "out_bytes[gid] = $b;",
                                                 "out_shorts[gid * 2u] = $s;",
                                                 "out_longs[gid] = $w;"};

// A subgroup operation is a statement by itself, so that no compiler has a choice about which lanes reach it.
constexpr std::string_view subgroup_statements[] = {
    "u0 = subgroupAdd($u);",
    "u1 += subgroupInclusiveAdd($u);",
    "u2 ^= subgroupExclusiveMax($u);",
    "i0 = subgroupMin($i);",
    "u3 = subgroupClusteredXor($u, 4u);",
    "u2 += subgroupBallot($p).x;",
    "u1 = subgroupBallot(true).y;",
    "u3 += subgroupBallotExclusiveBitCount(subgroupBallot($p));",
    "u0 = subgroupBroadcastFirst($u);",
    "p0 = subgroupAny($p);",
    "p0 = subgroupAllEqual($u);",
    "p0 = subgroupElect();",
    "u2 = shuffled($u, $x);",
    "u3 = shuffled($u, gl_SubgroupInvocationID ^ $c);",
    "u1 = shuffled($u, $n);",
    "f0 = subgroupMax($f);",
    "q0 = subgroupOr($q);",
    "u3 += gl_SubgroupID * gl_NumSubgroups;",
};

// Each gives every invocation of a workgroup a place of its own, or none.
constexpr std::string_view own_places[] = {"lid", "lid", "N - 1u - lid", "(lid + k.x) % N", "lid + k.w"};

constexpr std::string_view workgroup_algorithms[] = {
    ("barrier();\nfor (uint half_size = N / 2u; half_size > 0u; half_size >>= 1) {\n"
     "if (lid < half_size) tile[lid] += tile[lid + half_size];\nbarrier();\n}"),
    ("for (uint gap = 1u; gap < min(N, $n); gap *= 2u) {\nuint seen = lid >= gap ? tile[lid - gap] : 0u;\nbarrier();\n"
     "tile[lid] += seen;\nbarrier();\n}"),
    "{\nuint gap = $c, seen = lid >= gap ? tile[lid - gap] : 0u;\nbarrier();\ntile[lid] += seen;\nbarrier();\n}",
    "{\nuint seen = tile[$x];\nbarrier();\ntile[lid] ^= seen;\nbarrier();\n}",
    "{\nuint seen = tile[lid + $c];\nbarrier();\ntile[lid] -= seen;\nbarrier();\n}",
    "barrier();\nif ($p) tile[lid] = u2;\nbarrier();",
    "barrier();\nif (lid == $n % N) tile[$c % N] = u2;\nbarrier();",
    ("barrier();\nfor (uint at = lid; at < min($n, 500u); at += N) {\natomicAdd(bins[words[at] % N], "
     "at);\n}\nbarrier();"),
};

// Where a statement stands.
struct Place {
  Reach reach;
  uint32_t nesting = 0;
  bool is_uniform = true;  // all of the workgroup that has not returned is here
  bool can_break = false;
  bool can_continue = false;
  std::string_view own_place;  // in shared memory, between the barriers that allow writing
  std::string_view returning = "{ finish(); return; }";
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : dice_(seed) {}

  Program run() {
    Program program;
    using Size = std::array<uint32_t, 3>;
    program.workgroup_size = dice_.among<Size>({{1, 1, 1},
                                                {3, 1, 1},
                                                {8, 1, 1},
                                                {24, 1, 1},
                                                {32, 1, 1},
                                                {37, 1, 1},
                                                {64, 1, 1},
                                                {64, 1, 1},
                                                {128, 1, 1},
                                                {256, 1, 1},
                                                {8, 8, 1},
                                                {16, 4, 1},
                                                {4, 4, 2},
                                                {5, 3, 2},
                                                {32, 2, 1}});
    program.groups = dice_.among<Size>({{1, 1, 1}, {2, 1, 1}, {3, 1, 1}, {5, 1, 1}, {2, 2, 1}, {11, 1, 1}, {5, 3, 1}});
    // A whole number of every kind of element.
    program.input_words = 12 * (program.invocations() * dice_.among({1, 2, 8, 40}) / 12 + 1);
    program.input_step = dice_.word() | 1;
    program.parameters = {dice_.below(9), dice_.among({4U, 16U, 33U, 64U}),
                          program.invocations() - dice_.below(2) * dice_.below(program.invocations()),
                          dice_.among({1U, 1U, 0U, 2U})};

    has_subgroups_ = dice_.percent(35);
    has_barriers_ = dice_.percent(45);
    Place top = {.reach = {.reads_shared = has_barriers_, .has_rare_types = dice_.percent(30)}};
    for (uint32_t count = dice_.among({0, 0, 1, 2}); count > 0; --count)
      program.functions.parts.push_back(function(top));
    if (!has_barriers_ && dice_.percent(40)) program.body.parts.push_back(simple(top, "if (gid >= k.z) return;"));
    budget_ = 4 + dice_.below(12);
    while (budget_ > 0) program.body.parts.push_back(statement(top));
    return program;
  }

 private:
  Piece simple(const Place& place, std::string_view pattern, Sort sort = Sort::statement) {
    return fill(dice_, place.reach, sort, pattern, expression_depth);
  }

  Piece any_of(const Place& place, std::span<const std::string_view> patterns) {
    return simple(place, patterns[dice_.below(patterns.size())]);
  }

  Piece block(Place place) {
    ++place.nesting;
    Piece made;
    for (uint32_t count = 1 + dice_.below(3); count > 0 && (budget_ > 0 || made.parts.empty()); --count) {
      made.parts.push_back(statement(place));
    }
    if (dice_.percent(25)) add_jump(place, made);
    return made;
  }

  void add_jump(const Place& place, Piece& to) {
    const uint32_t kind = dice_.below(5);
    if (kind < 2 && place.can_break) to.parts.push_back({Sort::statement, "break;"});
    if (kind / 2 == 1 && place.can_continue) to.parts.push_back({Sort::statement, "continue;"});
    if (kind == 4 && !place.returning.empty()) to.parts.push_back(simple(place, place.returning));
  }

  // Appends a block to a statement, and the text after it.
  void add_block(Piece& to, const Place& inside, std::string_view closing) {
    to.parts.push_back(block(inside));
    to.text += fmt::format("${}", closing);
  }

  Piece function(Place place) {
    place.is_uniform = false;
    place.reach.reads_shared = false;
    place.reach.counters = {"a", "b"};
    place.returning = "return $u;";
    budget_ = 2 + dice_.below(4);
    Piece made = {Sort::sealed, fmt::format("uint function{}(uint a, inout uint b) {{\nb += a;\n", function_count_)};
    add_block(made, place, "return a ^ b;\n}");
    ++function_count_;
    return made;
  }

  // Starts a construct whose head decides for the whole workgroup, or else for each invocation.
  Piece head(const Place& place, Place& inside, std::string_view pattern) {
    Place deciding = place;
    deciding.reach.uniform_only = dice_.percent(has_barriers_ && place.is_uniform ? 55 : 25);
    inside = place;
    if (place.is_uniform && !deciding.reach.uniform_only) {
      inside.is_uniform = false;
      // Some lanes would miss the barriers further on.
      if (has_barriers_) inside.can_break = inside.can_continue = false;
    }
    return simple(deciding, pattern);
  }

  Piece choice(const Place& place) {
    Place inside;
    Piece made = head(place, inside, "if ($p) {\n");
    if (!inside.is_uniform && dice_.percent(25)) {
      made = simple(place,
                    dice_.among<std::string_view>({"if (lid == $c % N) {\n", "if (gl_LocalInvocationID.y != 1u) {\n",
                                                   "if (gl_LocalInvocationID.x + 1u == 3u && $p) {\n"}));
    }
    if (dice_.percent(40)) add_block(made, inside, "} else {\n");
    add_block(made, inside, "}");
    return made;
  }

  Piece cases(const Place& place) {
    Place inside;
    Piece made = head(place, inside, "switch ($u % 5u) {\n");
    inside.can_break = true;
    const uint32_t default_at = dice_.below(4);
    for (uint32_t label = 0; label < 3; ++label) {
      made.text += label == default_at ? "default: {\n" : fmt::format("case {}u: {{\n", label);
      add_block(made, inside, dice_.percent(65) ? "} break;\n" : "}\n");
    }
    made.text += "}";
    return made;
  }

  Piece loop(const Place& place) {
    const std::string counter = fmt::format("j{}", loop_count_++);
    const auto with_counter = [&](std::string_view pattern) { return fmt::format(fmt::runtime(pattern), counter); };
    Place inside = place;
    Piece made;
    if (dice_.percent(30)) {
      inside.is_uniform = false;
      made = simple(place, with_counter(dice_.among<std::string_view>(
                               {"for (uint {0} = lid; {0} < min($n, 3u * N + 2u); {0} += N) {{\n",
                                "for (uint {0} = $x & 255u, end = {0} + ($n & 3u); {0} < end; ++{0}) {{\n",
                                "for (uint {0} = lid / 4u + ($n & 7u); {0} <= ($n & 255u); {0} += 16u) {{\n",
                                "for (uint {0} = 2u * lid; {0} + 1u < 5u * N; {0} += 2u * N) {{\n",
                                "for (uint {0} = lid - 3u; int({0}) < int($n & 511u) - 9; {0} += N + k.y) {{\n",
                                "for (uint {0} = gid; {0} < min($n, 300u); {0} += T + 40u) {{\n"})));
    } else {
      made = head(place, inside,
                  with_counter(dice_.among<std::string_view>(
                      {"for (uint {0} = 0u; {0} < $u % 5u; ++{0}) {{\n", "for (uint {0} = 0u; {0} < k.x; ++{0}) {{\n",
                       "for (uint {0} = -k.w; int({0}) <= int(k.w); ++{0}) {{\n",
                       "for (uint {0} = k.y; {0} > 7u; {0} -= 7u) {{\n", "for (uint {0} = 0u; {0} < 3u; ++{0}) {{\n",
                       "for (uint {0} = $u & 15u; {0} > 0u; {0} >>= 1) {{\n",
                       "for (uint {0} = 0u; {0} < 4u && $p; ++{0}) {{\n"})));
    }
    inside.can_break = inside.can_continue = true;
    (inside.is_uniform ? inside.reach.uniform_counters : inside.reach.counters).push_back(counter);
    add_block(made, inside, "}");
    return made;
  }

  Piece writing_phase(Place place) {
    place.is_uniform = place.can_break = place.can_continue = place.reach.reads_shared = false;
    place.own_place = own_places[dice_.below(std::size(own_places))];
    Piece made = {Sort::sealed, "memoryBarrierBuffer();\nbarrier();\n"};
    made.parts.push_back(shared_write(place));
    made.text += "$\n";
    add_block(made, place, "memoryBarrierBuffer();\nbarrier();");
    return made;
  }

  Piece shared_write(const Place& place) {
    const auto pattern =
        dice_.among<std::string_view>({"tile[{0}] = $u;", "tile[{0}] += $u;", "atomicAdd(bins[$x % N], $u);",
                                       "exchange[group * N + ({0}) % N] = $u;"});
    return simple(place, fmt::format(fmt::runtime(pattern), place.own_place));
  }

  Piece statement(const Place& place) {
    budget_ -= std::min(budget_, 1U);
    if (has_barriers_ && place.is_uniform && dice_.percent(35)) {
      return dice_.percent(75) ? writing_phase(place) : any_of(place, workgroup_algorithms);
    }
    if (budget_ > 0 && place.nesting < deepest_nesting && dice_.percent(45)) {
      const uint32_t kind = dice_.below(10);
      return kind < 5 ? choice(place) : kind < 9 ? loop(place) : cases(place);
    }
    if (!place.own_place.empty() && dice_.percent(40)) return shared_write(place);
    if (has_subgroups_ && dice_.percent(35)) return any_of(place, subgroup_statements);
    if (place.is_uniform && has_barriers_ && dice_.percent(10))
      return simple(place, dice_.among({"n0 = $n;", "n1 += $n;"}));
    if (function_count_ > 0 && dice_.percent(20)) {
      return simple(place, fmt::format("{{ uint both = $u, got = function{}($x, both); u3 = got + both; }}",
                                       dice_.below(function_count_)));
    }
    if (place.reach.has_rare_types && dice_.percent(35)) return any_of(place, rare_assignments);
    return any_of(place, assignments);
  }

  Dice dice_;
  bool has_subgroups_ = false;
  bool has_barriers_ = false;
  uint32_t budget_ = 0;  // of statements
  uint32_t function_count_ = 0;
  uint32_t loop_count_ = 0;
};

}  // namespace

Program generate(uint64_t seed) { return Generator(seed).run(); }

}  // namespace lanewise::differential
