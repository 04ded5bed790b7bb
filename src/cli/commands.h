// The commands, each with its arguments as the command line gave them. Each has a file of its own.
#pragma once

#include "cli/options.h"
#include "cli/status.h"

namespace lanewise::cli {

struct RunArguments {
  ShaderFlags shader;
  SourceFlags source;
  DeviceFlags device;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> settings;
  std::vector<std::string> calls;
  std::optional<std::string> size;
  std::optional<std::string> groups;
  std::string compare;
  std::string tolerance;
};
Result<Status> run(const RunArguments& arguments);

struct CheckFlags {
  bool finds_non_finite = false;
  bool tries_all_sizes = false;
  std::string suppressions;
  std::string sarif;
};

struct CheckArguments {
  RunArguments run;
  CheckFlags check;
  bool json = false;
};
Result<Status> check(const CheckArguments& arguments);

struct DebugArguments {
  RunArguments run;
  CheckFlags check;
  bool stops_at_findings = false;
  std::string invocation;
  std::string pixel;
  std::string vertex;
  bool keeps_dispatch_order = false;
};
Result<Status> debug(const DebugArguments& arguments);
Result<Status> dap();

struct TestArguments {
  std::vector<std::string> paths;
  SourceFlags source;
  DeviceFlags device = {.timeout = 300};  // or one endless job would hold up the suite for good
  std::string junit;
  std::string shard = "1/1";
  bool is_checked = false;
  CheckFlags check;
};
Result<Status> test(const TestArguments& arguments);

struct BenchArguments {
  std::vector<std::string> paths;
  SourceFlags source;
  DeviceFlags device;
  uint32_t runs = 10;
  bool json = false;
};
Result<Status> bench(const BenchArguments& arguments);

struct EvalArguments {
  ShaderFlags shader;
  std::string expression;
  std::optional<std::string> expected;
  std::string tolerance;
  SourceFlags source;
  DeviceFlags device;
  std::vector<std::string> inputs;
  std::vector<std::string> settings;
  bool json = false;
};
Result<Status> eval(const EvalArguments& arguments);

struct ReflectArguments {
  ShaderFlags shader;
  SourceFlags source;
  bool json = false;
};
Result<Status> reflect(const ReflectArguments& arguments);

struct CompileArguments {
  ShaderFlags shader;
  SourceFlags source;
  CodeFlags code;
  std::vector<std::string> settings;
  std::string output;
  std::optional<std::string> name;
  bool explain = false;
  double timeout = 0;
};
Result<Status> compile(const CompileArguments& arguments);

struct OptArguments {
  ShaderFlags shader;
  SourceFlags source;
  std::vector<std::string> passes;
  std::string output;
  bool list = false;
  double timeout = 0;
};
Result<Status> opt(const OptArguments& arguments);

Result<Status> devices();

// What is 0, false or empty is left to the environment.
struct ExecArguments {
  std::vector<std::string> program;
  std::string device;
  uint32_t subgroup_size = 0;
  uint32_t jobs = 0;
  bool profiles = false;
  bool checks = false;
  bool finds_non_finite = false;
  uint32_t sample = 0;
  std::string suppressions;
  std::vector<std::string> pipelines;
  std::string dump_folder;
  std::string dispatches;
};
// It returns only if the program does not start.
Result<Status> exec(const ExecArguments& arguments);

}  // namespace lanewise::cli
