// The header, properties and instructions.
#include "front/tgsi/parse/parser.h"

#include <algorithm>

#include "base/limits.h"

namespace lanewise::tgsi {
namespace {

constexpr std::string_view other_stages[] = {"GEOM", "TESS_CTRL", "TESS_EVAL", "TASK", "MESH"};

constexpr std::string_view refused_opcodes[] = {"EMIT",     "ENDPRIM",    "FBFETCH",  "IMG2HND",
                                                "SAMP2HND", "SAMPLE_POS", "F16TOF32", "F32TOF16"};

// Hints to a driver, which change no result.
constexpr std::string_view ignored_properties[] = {"NEXT_SHADER", "SEPARABLE_PROGRAM", "FS_DEPTH_LAYOUT",
                                                   "VS_PROHIBIT_UCPS"};

constexpr std::string_view refused_properties[] = {"VS_WINDOW_SPACE_POSITION",    "FS_POST_DEPTH_COVERAGE",
                                                   "FS_BLEND_EQUATION_ADVANCED",  "VS_BLIT_SGPRS_AMD",
                                                   "CS_USER_DATA_COMPONENTS_AMD", "LAYER_VIEWPORT_RELATIVE"};

constexpr std::string_view block_sides[] = {"CS_FIXED_BLOCK_WIDTH", "CS_FIXED_BLOCK_HEIGHT", "CS_FIXED_BLOCK_DEPTH"};

constexpr uint32_t most_distances = 8;

struct Flag {
  std::string_view name;
  bool Properties::* member;
  std::string_view off = "0";
  std::string_view on = "1";
};

constexpr Flag flags[] = {
    {"FS_COORD_ORIGIN", &Properties::has_lower_left_origin, "UPPER_LEFT", "LOWER_LEFT"},
    {"FS_COORD_PIXEL_CENTER", &Properties::has_integer_centres, "HALF_INTEGER", "INTEGER"},
    {"FS_COLOR0_WRITES_ALL_CBUFS", &Properties::writes_all_targets},
    {"FS_EARLY_DEPTH_STENCIL", &Properties::tests_early},
    {"LEGACY_MATH_RULES", &Properties::has_legacy_maths},
    {"MUL_ZERO_WINS", &Properties::has_legacy_maths},
};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool remove_ending(std::string_view& name, std::string_view ending) {
  if (!name.ends_with(ending)) return false;
  name.remove_suffix(ending.size());
  return true;
}

bool takes(const Action& action, char letter) {
  return action.destinations.find(letter) != std::string_view::npos ||
         action.sources.find(letter) != std::string_view::npos;
}

}  // namespace

Result<Program> Parser::parse(std::optional<Stage> wanted) && {
  LW_TRY(parse_stage(wanted));
  while (!scanner_.peek().empty()) {
    if (scanner_.accept("PROPERTY")) {
      LW_TRY(parse_property());
    } else if (scanner_.accept("DCL")) {
      LW_TRY(parse_declaration());
    } else {
      LW_TRY(scanner_.peek() == "IMM" ? parse_immediate() : parse_instruction());
    }
  }
  LW_TRY(find_structure(program_, scanner_.place()));
  return std::move(program_);
}

Result<> Parser::parse_stage(std::optional<Stage> wanted) {
  program_.start = scanner_.place();
  if (is_among(other_stages, scanner_.peek())) {
    return unsupported(at(program_.start), "{} programs are not supported, only COMP, VERT and FRAG ones",
                       scanner_.peek());
  }
  if (scanner_.accept("VERT")) {
    program_.stage = Stage::Vertex;
  } else if (scanner_.accept("FRAG")) {
    program_.stage = Stage::Fragment;
  } else if (!scanner_.accept("COMP")) {
    return scanner_.expected("COMP, VERT or FRAG");
  }
  if (!wanted || *wanted == program_.stage) return {};
  return error(at(program_.start), "this is a {} program, where a {} one is wanted", name_of(program_.stage),
               name_of(*wanted));
}

Result<> Parser::parse_property() {
  Properties& properties = program_.properties;
  const Location location = at(scanner_.place());
  if (scanner_.peek().empty()) return scanner_.expected("a property");
  const std::string name = scanner_.take();

  if (const Flag* flag = std::ranges::find(flags, name, &Flag::name); flag != std::end(flags)) {
    properties.*flag->member = scanner_.accept(flag->on);
    if (properties.*flag->member || scanner_.accept(flag->off)) return {};
    return scanner_.expected(fmt::format("{} or {}", flag->off, flag->on));
  }
  if (const auto* side = std::ranges::find(block_sides, name); side != std::end(block_sides)) {
    auto& size = properties.block_size;
    size[side - block_sides] = LW_TRY(scanner_.take_number("a side of a block", limits::workgroup_invocations));
    const uint32_t threads = size[0] * size[1] * size[2];
    if (threads >= 1 && threads <= limits::workgroup_invocations) return {};
    return error(location, "a block must have from 1 to {} threads, not {}", limits::workgroup_invocations, threads);
  }
  if (name == "NUM_CLIPDIST_ENABLED") {
    properties.clip_distances =
        LW_TRY(scanner_.take_number("a count of distances", most_distances - properties.cull_distances));
  } else if (name == "NUM_CULLDIST_ENABLED") {
    properties.cull_distances =
        LW_TRY(scanner_.take_number("a count of distances", most_distances - properties.clip_distances.value_or(0)));
  } else if (is_among(ignored_properties, name)) {
    scanner_.take();
  } else if (!is_among(refused_properties, name)) {
    return error(location, "unknown property {}", quoted_token(name));
  } else if (!scanner_.accept("0")) {
    return unsupported(location, "the property {} is not supported", name);
  }
  return {};
}

Result<> Parser::parse_instruction() {
  if (scanner_.is_at_number()) {
    scanner_.take();
    LW_TRY(scanner_.require(":"));
  }
  Instruction instruction = {.place = scanner_.place()};
  if (program_.instructions.size() == limits::tgsi_instructions) {
    return error(at(instruction.place), "the program has more than the limit of {} instructions",
                 limits::tgsi_instructions);
  }
  LW_TRY(parse_opcode(instruction));

  const Action& action = *instruction.action;
  const size_t wanted = action.destinations.size() + action.sources.size();
  const auto wrong_count = [&](std::string_view found) {
    return error(at(instruction.place), "{} takes {} operand{}, but has {}", action.name, wanted,
                 wanted == 1 ? "" : "s", found);
  };
  for (size_t count = 0; count < wanted; ++count) {
    if (count > 0 && !scanner_.accept(",")) {
      if (file_named(scanner_.peek())) return scanner_.expected("','");
      return wrong_count(std::to_string(count));
    }
    if (count < action.destinations.size()) {
      instruction.destinations.push_back(LW_TRY(parse_destination(action.destinations[count])));
    } else {
      instruction.sources.push_back(LW_TRY(parse_source(action.sources[instruction.sources.size()])));
    }
  }
  while (scanner_.accept(",")) {
    if (!takes(action, 'r') && !takes(action, 's') && !takes(action, 'v')) return wrong_count("more");
    LW_TRY(parse_extra(instruction));
  }
  if (takes(action, 's') && !takes(action, 'v') && instruction.target == nullptr) {
    return error(at(instruction.place), "{} needs a texture target, such as 2D, after its sampler", action.name);
  }

  if (scanner_.accept(":")) {
    instruction.callee = LW_TRY(scanner_.take_number("a label", UINT32_MAX));
  } else if (action.name == "CAL") {
    return scanner_.expected("':' and the position of a BGNSUB");
  }
  program_.instructions.push_back(std::move(instruction));
  return {};
}

Result<> Parser::parse_opcode(Instruction& instruction) {
  const Location location = at(instruction.place);
  if (scanner_.peek().empty() || scanner_.peek() < "A" || scanner_.peek().front() > 'Z') {
    return scanner_.expected("an opcode");
  }
  const std::string word = scanner_.take();
  std::string_view name = word;
  instruction.is_precise = remove_ending(name, "_PRECISE");
  instruction.saturates = remove_ending(name, "_SAT");
  if (is_among(refused_opcodes, name)) return unsupported(location, "the opcode {} is not supported", name);

  const Action* action = instruction.action = actions_.find(name);
  if (action == nullptr) return error(location, "unknown opcode {}", quoted_token(word));
  if (action->stage && *action->stage != program_.stage) {
    return error(location, "{} is only for {} programs", name, name_of(*action->stage));
  }
  if (instruction.saturates && action->destinations.find_first_of("fiuF") != 0) {
    return error(location, "{} has no result that _SAT could clamp", name);
  }
  return {};
}

Result<> Parser::parse_extra(Instruction& instruction) {
  const std::string& word = scanner_.peek();
  if (const Target* target = target_named(word)) {
    instruction.target = target;
  } else if (takes(*instruction.action, 'r')) {
    if (word == "COHERENT") {
      instruction.is_coherent = true;
    } else if (word == "VOLATILE") {
      instruction.is_volatile = true;
    } else if (const std::optional<Format> format = format_named(word)) {
      instruction.format = format;
    } else if (word != "RESTRICT" && word != "STREAM_CACHE_POLICY") {
      return scanner_.expected("a memory qualifier, a target or a format");
    }
  } else {
    if (!file_named(word)) return scanner_.expected("a texture target or an offset");
    if (instruction.offsets.size() == 4) return error(at(scanner_.place()), "an instruction has at most 4 offsets");
    instruction.offsets.push_back(LW_TRY(parse_source('i', 3)));
    return {};
  }
  scanner_.take();
  return {};
}

}  // namespace lanewise::tgsi
