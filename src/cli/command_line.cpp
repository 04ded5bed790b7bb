// The only file that includes CLI11, which is slow to compile.
#include "cli/command_line.h"

#include <bit>
#include <cmath>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "exec/settings.h"

namespace lanewise::cli {
namespace {

constexpr uint32_t most_lanes = 64;
constexpr uint32_t most_runs = 1'000'000;

// Decimal only: CLI11 alone would read "010" as eight.
template <typename Number>
void add_number(CLI::App& command, const std::string& flag, Number& number, const std::string& help,
                const std::string& wanted, std::function<bool(Number)> is_allowed) {
  const auto read = [&number, flag, wanted, is_allowed = std::move(is_allowed)](const std::string& text) {
    const std::optional<Number> given = whole_text_as<Number>(text);
    if (given && is_allowed(*given)) return void(number = *given);
    throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", flag.substr(flag.find("--")), wanted, text));
  };
  command.add_option_function<std::string>(flag, read, help)->type_name(std::is_integral_v<Number> ? "N" : "SECONDS");
}

void add_count(CLI::App& command, const std::string& flag, uint32_t& count, uint32_t most, const std::string& help) {
  add_number<uint32_t>(command, flag, count, help, fmt::format("a number from 1 to {}", most),
                       [most](uint32_t value) { return value >= 1 && value <= most; });
}

void add_lanes(CLI::App& command, const std::string& flag, uint32_t& lanes, const std::string& help) {
  add_number<uint32_t>(command, flag, lanes, help, fmt::format("a power of two from 1 to {}", most_lanes),
                       [](uint32_t value) { return std::has_single_bit(value) && value <= most_lanes; });
}

void add_timeout(CLI::App& command, double& seconds, const std::string& help) {
  add_number<double>(command, "--timeout", seconds, help, "a number of seconds, or 0 for no limit",
                     [](double value) { return std::isfinite(value) && value >= 0; });
}

void add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& values, const std::string& form,
              const std::string& help) {
  command.add_option(flag, values, help)->option_text(form)->allow_extra_args(false);
}

void add_flags(CLI::App& command, SourceFlags& flags) {
  add_list(command, "-D", flags.defines, "NAME[=VALUE]", "Define a GLSL macro");
  add_list(command, "-I", flags.include_folders, "FOLDER", "Look there for #include files");
  command.add_flag("-g", flags.has_debug_info, "Describe the source's scopes, variables and types for debuggers");
  command.add_option("--target-env", flags.target_env, "Compile for vulkan1.0 to vulkan1.4, or spv1.0 to spv1.6")
      ->type_name("ENV");
}

void add_flags(CLI::App& command, ShaderFlags& flags) {
  command
      .add_option("FILE", flags.file,
                  "A .comp, .vert, .frag, .glsl, .tgsi, .rs, .spv or .spvasm shader, or an .amber job")
      ->required()
      ->option_text(" ");
  command.add_option("--entry", flags.entry, "The entry point or kernel, of several")->type_name("NAME");
  command.add_option("--stage", flags.stage, "The stage of GLSL: comp, vert or frag")->type_name("STAGE");
}

void add_shader_of_job(CLI::App& command, ShaderFlags& flags) {
  command.add_option("--shader", flags.shader, "The shader, of several in a job")->type_name("NAME");
}

void add_flags(CLI::App& command, CodeFlags& flags) {
  add_lanes(command, "--subgroup-size", flags.subgroup_size,
            fmt::format("Invocations in a subgroup (default: {})", DeviceOptions().subgroup_size));
  command.add_option("--target", flags.cpu.target, "x86-64-v2, x86-64-v3, x86-64-v4 or aarch64 (default: native)")
      ->type_name("CPU");
  add_lanes(command, "--width", flags.cpu.width, "Lanes of the vector code (default: by shader and CPU)");
}

void add_flags(CLI::App& command, DeviceFlags& flags) {
  command.add_option("--device", flags.name, "One that 'lanewise devices' lists (default: cpu)")->type_name("NAME");
  add_count(command, "-j,--jobs", flags.jobs, limits::threads, "Cores to use (default: all)");
  const std::string by_default = flags.timeout > 0 ? fmt::format(" (default: {}; 0 for none)", flags.timeout) : "";
  add_timeout(command, flags.timeout, "Stop a job or shader that takes longer" + by_default);
  add_flags(command, flags.code);
}

void add_paths(CLI::App& command, std::vector<std::string>& paths) {
  command.add_option("PATH", paths, "Jobs, and folders to search for .amber files")->required()->option_text("...");
}

// It takes the place of the --subgroup-size that the command has by now.
void add_flags(CLI::App& command, CheckFlags& flags, CodeFlags& code) {
  command.remove_option(command.get_option("--subgroup-size"));
  add_lanes(command, "--subgroup-size", code.subgroup_size,
            "Invocations in a subgroup (default: 32); 'all' reports what depends on it");
  command.get_option("--subgroup-size")->type_name("N|all")->transform([&flags](const std::string& text) {
    flags.tries_all_sizes = text == "all";
    return flags.tries_all_sizes ? std::to_string(DeviceOptions().subgroup_size) : text;
  });
  command.add_flag("--nan", flags.finds_non_finite, "Also report what makes a NaN or an infinity from finite numbers");
  command
      .add_option("--suppress", flags.suppressions, "Leave out the findings that the file's KIND:PATTERN lines match")
      ->type_name("FILE");
  command.add_option("--sarif", flags.sarif, "Also write the findings as SARIF")->type_name("FILE");
}

void add_flags(CLI::App& command, RunArguments& arguments) {
  add_list(command, "--in", arguments.inputs, "NAME=FILE", "Fill a buffer or image from .npy, .png, .jpg or .bin");
  add_list(command, "--out", arguments.outputs, "NAME=FILE[:SHAPE]", "Save one in such a file; - prints its values");
  add_list(command, "--set", arguments.settings, "NAME=VALUE,...",
           "Set a uniform, push constant, specialisation constant or sampler");
  add_list(command, "--invoke", arguments.calls, "'F(ARGS)'",
           "Call a RenderScript's invokable, before its kernel runs");
  const auto add_counts = [&](const char* flag, std::optional<std::string>& counts, const char* help) {
    const auto keep = [&counts](const std::string& text) { counts = text; };
    return command.add_option_function<std::string>(flag, keep, help)->option_text("X[,Y[,Z]]");
  };
  add_counts("--size", arguments.size, "Invocations to run, rounded up to whole workgroups")
      ->excludes(add_counts("--groups", arguments.groups, "Workgroups to run"));
  add_flags(command, arguments.shader);
  add_flags(command, arguments.source);
  add_flags(command, arguments.device);
  CLI::Option* compare =
      command.add_option("--compare", arguments.compare, "Run on that device too, and report where the outputs differ")
          ->type_name("DEVICE");
  command.add_option("--tolerance", arguments.tolerance, "How far apart they may be, such as 0.01 or 1%")
      ->type_name("AMOUNT")
      ->needs(compare);
  command.footer(R"(A NAME is as in the shader's source, or SET.BINDING; 'lanewise reflect FILE' lists them.
A SHAPE is WIDTHxHEIGHT for a picture, and counts the elements of a buffer. By default it is that of --size.

Examples:
  lanewise run sum.amber
  lanewise run plasma.frag --size 1280,720 --set time=1.5 --out color=out.png
  lanewise run reduce.comp --in data=data.npy --out sums=-:2 --groups 2
  lanewise run saxpy.comp --in x=x.npy --in y=y.npy --out y=- --set a=2.5 --size 1000
  lanewise run blur.comp --in src=photo.png --out dst=blurred.png:1024x768 --set radius=3 --size 1024,768)");
}

void add_flags(CLI::App& command, CheckArguments& arguments) {
  add_flags(command, arguments.run);
  add_flags(command, arguments.check, arguments.run.device.code);
  command.get_option("--tolerance")->remove_needs(command.get_option("--compare"));
  command.add_flag("--json", arguments.json, "Print the findings as JSON");
  command.footer(
      R"(It finds data races, accesses out of bounds, uninitialised values, divergent barriers and undefined results.

Examples:
  lanewise check sum.amber
  lanewise check scan.comp --in x=x.npy --out y=- --size 1024 --subgroup-size all
  lanewise check shade.frag --out color=shade.png --size 640,480 --nan --sarif findings.sarif)");
}

void add_flags(CLI::App& command, DebugArguments& arguments) {
  add_flags(command, arguments.run);
  CLI::Option* invocation =
      command.add_option("--invocation", arguments.invocation, "Follow that one, and run its workgroup first")
          ->option_text("X[,Y[,Z]]");
  CLI::Option* pixel = command.add_option("--pixel", arguments.pixel, "Likewise, in a fragment shader")
                           ->option_text("X,Y")
                           ->excludes(invocation);
  command.add_option("--vertex", arguments.vertex, "Likewise, in a vertex shader")
      ->option_text("INDEX[,INSTANCE]")
      ->excludes(invocation, pixel);
  command.add_flag("--dispatch-order", arguments.keeps_dispatch_order,
                   "Run workgroups in order, whichever is followed");
  command.add_flag("--check", arguments.stops_at_findings, "Stop at each finding of the checker");
  command.add_flag("--nan", arguments.check.finds_non_finite, "Stop where a NaN or an infinity is made");
  command.add_option("--suppress", arguments.check.suppressions, "But not at the findings that the file's lines match")
      ->type_name("FILE");
  command.footer(R"(The commands are gdb's; 'help' lists them. They are read from standard input, which may be a pipe.

Examples:
  lanewise debug sum.amber --invocation 70
  lanewise debug shade.frag --out color=shade.png --size 640,480 --pixel 320,240
  printf 'break 12\nrun\nlanes total\n' | lanewise debug sum.amber)");
}

void add_flags(CLI::App& command, TestArguments& arguments) {
  add_paths(command, arguments.paths);
  command.add_option("--junit", arguments.junit, "Also write the results as JUnit XML")->type_name("FILE");
  command.add_option("--shard", arguments.shard, "Run only part I of N, counting from 1")->type_name("I/N");
  add_flags(command, arguments.source);
  add_flags(command, arguments.device);
  command.add_flag("--check", arguments.is_checked, "Run each job under the checker, and fail those with findings");
  add_flags(command, arguments.check, arguments.device.code);
  command.footer(R"(Examples:
  lanewise test shaders/tests
  lanewise test shaders/tests --check --suppress known.txt --sarif findings.sarif
  lanewise test shaders/tests --subgroup-size 64 --timeout 60 --shard 2/4 --junit results.xml)");
}

void add_flags(CLI::App& command, BenchArguments& arguments) {
  add_paths(command, arguments.paths);
  add_count(command, "--runs", arguments.runs, most_runs, fmt::format("Timed repeats (default: {})", arguments.runs));
  command.add_flag("--json", arguments.json, "Print a line of JSON for each job");
  add_flags(command, arguments.source);
  add_flags(command, arguments.device);
  command.footer(R"(Examples:
  lanewise bench blur.amber
  lanewise bench bench/workloads --runs 20 --jobs 1 --json)");
}

void add_flags(CLI::App& command, EvalArguments& arguments) {
  add_flags(command, arguments.shader);
  command.get_option("FILE")->description("GLSL, with or without a main()");
  command.remove_option(command.get_option("--entry"));
  command.add_option("EXPR", arguments.expression, "It may use the file's functions, constants, types and macros")
      ->required()
      ->option_text(" ");
  const auto keep = [&arguments](const std::string& text) { arguments.expected = text; };
  CLI::Option* expect =
      command.add_option_function<std::string>("--expect", keep, "Fail unless it has that value")->type_name("EXPR");
  command.add_option("--tolerance", arguments.tolerance, "How far off it may be (default: 0.001% for floats)")
      ->type_name("AMOUNT")
      ->needs(expect);
  add_list(command, "--in", arguments.inputs, "NAME=FILE", "Fill a buffer or image that it reads");
  add_list(command, "--set", arguments.settings, "NAME=VALUE,...",
           "Set a uniform, push constant, specialisation constant or sampler");
  command.add_flag("--json", arguments.json, "Print JSON");
  add_flags(command, arguments.source);
  add_flags(command, arguments.device);
  command.footer(R"(Put -- before an EXPR that starts with a minus sign and a name.

Examples:
  lanewise eval lib.glsl 'smin(1.0, 2.0, 0.5)'
  lanewise eval lib.glsl 'luma(vec3(1, 0, 0))' --expect 0.2126
  lanewise eval light.frag 'shade(vec3(0, 1, 0))' --set exposure=2 --json)");
}

void add_flags(CLI::App& command, ReflectArguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON");
  add_flags(command, arguments.shader);
  add_shader_of_job(command, arguments.shader);
  add_flags(command, arguments.source);
  command.footer(R"(Examples:
  lanewise reflect blur.comp
  lanewise reflect kernels.spv --entry softmax --json)");
}

void add_flags(CLI::App& command, CompileArguments& arguments) {
  command.add_option("-o,--output", arguments.output, "A .spv, .spvasm, .lane, .ll, .s or .o file")->option_text("OUT");
  command.add_flag("--explain", arguments.explain, "Print what each line became: uniform, vector, gather or divergent");
  add_list(command, "--set", arguments.settings, "NAME=VALUE",
           "Set a specialisation constant, an image's format or a sampler");
  command
      .add_option_function<std::string>(
          "--name", [&arguments](const std::string& name) { arguments.name = name; },
          "What the names in an object's header start with (default: OUT's stem)")
      ->type_name("NAME");
  add_flags(command, arguments.shader);
  add_shader_of_job(command, arguments.shader);
  add_flags(command, arguments.source);
  add_timeout(command, arguments.timeout, "Stop if it takes longer");
  add_flags(command, arguments.code);
  command.footer(R"(An OUT of - prints SPIR-V assembly, and -.lane, -.ll and -.s print those forms.
An object comes with a C header of the same name, and runs without Lanewise.

Examples:
  lanewise compile blur.comp -o blur.spv
  lanewise compile blur.comp --target x86-64-v3 -o blur.o
  lanewise compile blur.comp --explain
  lanewise compile sum.amber -o -.lane)");
}

void add_flags(CLI::App& command, OptArguments& arguments) {
  add_list(command, "--pass", arguments.passes, "A,B=ARGS", "Run these passes, in order");
  command.add_option("-o,--output", arguments.output, "A .spv or .spvasm file; - prints assembly")->option_text("OUT");
  command.add_flag("--list", arguments.list, "List the passes");
  add_flags(command, arguments.shader);
  command.get_option("FILE")->required(false);
  command.remove_option(command.get_option("--entry"));
  add_shader_of_job(command, arguments.shader);
  add_flags(command, arguments.source);
  add_timeout(command, arguments.timeout, "Stop if it takes longer");
  command.footer(R"(Examples:
  lanewise opt --list
  lanewise opt scan.spv --pass lower-amd -o portable.spv
  lanewise opt julia.comp --pass specialize=samples:2,inline,promote-variables,remove-dead-code -o -)");
}

void add_flags(CLI::App& command, ExecArguments& arguments) {
  command.add_option("--device", arguments.device, "cpu or reference (default: cpu)")->type_name("NAME");
  add_lanes(command, "--subgroup-size", arguments.subgroup_size, "The only size offered (default: 32, and 4 to 64)");
  add_count(command, "-j,--jobs", arguments.jobs, limits::threads, "Cores to use (default: all)");
  command.add_flag("--profile", arguments.profiles, "Print each pipeline's time to compile and to run");
  command.add_flag("--check", arguments.checks, "Run each dispatch under the checker; findings make the status 1");
  command.add_flag("--nan", arguments.finds_non_finite, "Also report what makes a NaN or an infinity");
  command.add_option("--suppress", arguments.suppressions, "Leave out the findings that the file's lines match")
      ->type_name("FILE");
  add_count(command, "--sample", arguments.sample, exec::Settings::largest_sample,
            "Check only that many workgroups of each dispatch");
  command.add_option("--dump", arguments.dump_folder, "Save dispatches there as jobs")
      ->type_name("DIR")
      ->check([](const std::string& name) { return name.empty() ? "it needs the name of a folder" : ""; });
  command.add_option("--dispatch", arguments.dispatches, "Which to save of each pipeline: 1,5-8 or all (default: 1)")
      ->type_name("LIST");
  add_list(command, "--pipeline", arguments.pipelines, "GLOB", "Check and save only the pipelines of such names");
  command.footer(R"(The program and its arguments follow a --, as in: lanewise exec [OPTIONS] -- PROGRAM...
Each option is a variable too: --subgroup-size is LANEWISE_SUBGROUP_SIZE, and --check is LANEWISE_CHECK=1.

Examples:
  lanewise exec -- ctest
  lanewise exec --subgroup-size 64 --check --sample 8 -- ./tests
  lanewise exec --dump jobs --pipeline 'matmul*' --dispatch 3 -- ./infer)");
}

using Action = std::function<Result<Status>()>;

template <typename Arguments>
void add_command(CLI::App& program, Action& chosen, const char* name, Result<Status> (*act)(const Arguments&),
                 const char* help, Arguments initial = {}) {
  const auto arguments = std::make_shared<Arguments>(std::move(initial));
  CLI::App& command = *program.add_subcommand(name, help);
  // Setting up every command's flags would take longer than compiling a small shader.
  command.preparse_callback([&command, arguments](size_t) { add_flags(command, *arguments); });
  command.callback([&chosen, act, arguments] { chosen = [act, arguments] { return act(*arguments); }; });
}

void add_commands(CLI::App& program, Action& chosen, const std::vector<std::string>& other_program) {
  program.group("Commands");
  program.require_subcommand(0, 1);
  add_command(program, chosen, "run", run, "Run one shader on your data, or a job with its expectations");
  add_command(program, chosen, "test", test, "Run every job under the paths");
  add_command(program, chosen, "check", check, "Run a shader or a job, and find its races and memory faults");
  add_command(program, chosen, "debug", debug, "Step through a shader or a job, forwards and backwards");
  program.add_subcommand("dap", "Serve the Debug Adapter Protocol on standard input and output, for an editor")
      ->footer("Example:\n  lanewise dap")
      ->callback([&chosen] { chosen = dap; });
  add_command(program, chosen, "bench", bench, "Time the last RUN of each job");
  add_command(program, chosen, "eval", eval, "Print the value of a GLSL expression that may call a file's functions");
  add_command(program, chosen, "reflect", reflect, "List a shader's entry points, bindings and layouts");
  add_command(program, chosen, "compile", compile, "Write a shader as SPIR-V, an object file, or its code as text");
  add_command(program, chosen, "opt", opt, "Run SPIR-V passes on a shader");
  add_command(program, chosen, "exec", exec, "Run a Vulkan program on the Lanewise driver", {other_program});
  program.add_subcommand("devices", "List the devices that can run shaders")
      ->footer("Example:\n  lanewise devices")
      ->callback([&chosen] { chosen = devices; });
  program.footer(R"(Examples:
  lanewise run saxpy.comp --in x=x.npy --in y=y.npy --out y=- --set a=2.5 --size 1000
  lanewise run blur.comp --in src=photo.png --out dst=blurred.png:1024x768 --set radius=3 --size 1024,768
  lanewise test shaders/tests --junit results.xml
  lanewise run --help

Exit status: 0 success; 1 a failed expectation or a finding; 2 bad input or usage; 3 not supported; 4 timed out.)");
}

Error usage_error(const CLI::App& program, const CLI::ParseError& problem) {
  const std::vector<CLI::App*> commands = program.get_subcommands();
  std::string message = problem.what();
  if (const std::vector<std::string> extra = program.remaining(/*recurse=*/true); !extra.empty()) {
    const std::string_view what = extra[0].starts_with('-') ? "option" : commands.empty() ? "command" : "argument";
    message = fmt::format("{} {} '{}'", what == "argument" ? "unexpected" : "unknown", what, extra[0]);
  }
  if (message.starts_with("unexpected") && commands[0]->get_name() == "exec") message += "; put -- before the program";
  return error({}, "{}", message)
      .note({}, "'lanewise {}--help' lists what it takes", commands.empty() ? "" : commands[0]->get_name() + " ");
}

}  // namespace

Result<DebugArguments> parse_debug_arguments(const std::string& file, const std::vector<std::string>& rest) {
  DebugArguments arguments;
  CLI::App command("", "debug");
  add_flags(command, arguments);
  command.set_help_flag();
  // CLI11 takes them from the back.
  std::vector<std::string> words = {file, "--"};
  words.insert(words.end(), rest.rbegin(), rest.rend());
  try {
    command.parse(words);
  } catch (const CLI::ParseError& problem) {
    return usage_error(command, problem);
  }
  return arguments;
}

Status run_command_line(int argc, const char* const* argv) {
  CLI::App program("Lanewise runs GPU shaders on a CPU, as vector code on all cores.", "lanewise");
  program.set_version_flag("--version", "lanewise " LANEWISE_VERSION, "Print the version and exit");
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  Action chosen;
  // CLI11 must not see another program's words: it would take "[a,b]" for a list.
  const char* const* const end = argv + argc;
  const bool is_exec = argc > 1 && argv[1] == std::string_view("exec");
  const char* const* const dashes = is_exec ? std::find(argv, end, std::string_view("--")) : end;
  add_commands(program, chosen, {dashes == end ? end : dashes + 1, end});

  return finish([&]() -> Result<Status> {
    try {
      std::vector<const char*> words(argv, dashes);
      if (argc > 1 && argv[1] == std::string_view("help")) {
        words.erase(words.begin() + 1);
        words.push_back("--help");
      }
      program.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::CallForVersion& version) {
      print(fmt::format("{}\n", version.what()));
      return Status::success;
    } catch (const CLI::CallForHelp&) {
      print(program.help());
      return Status::success;
    } catch (const CLI::ParseError& problem) {
      return usage_error(program, problem);
    }
    if (chosen) return chosen();
    print_error(program.help());
    return Status::bad_input;
  });
}

}  // namespace lanewise::cli
