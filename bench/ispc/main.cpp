// Times the ISPC port of a workload. The file's stem selects the kernel; buffer sizes, parameters and expected values
// are read from the file. Each port does what its job's fill shader does, then makes the call that is timed.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "job.h"
#include "kernels.h"
#include "pool.h"
#include "report.h"

namespace ports {

namespace {

uint32_t bits(uint32_t stream, uint32_t i) {
  uint32_t x = i + stream * 0x10000000u + 1u;
  x = (x ^ (x >> 16)) * 0x9e3779b1u;
  x = (x ^ (x >> 15)) * 0x6c8e9cf5u;
  return x ^ (x >> 16);
}

float unit(uint32_t stream, uint32_t i) { return static_cast<float>(bits(stream, i) >> 8) / 16777216.0f; }

void fill_bits(const Buffer& buffer, uint32_t mask = ~0u) {
  buffer.fill([=](uint32_t i) { return bits(0, i) & mask; });
}

void fill_units(const Buffer& buffer, uint32_t stream = 0, float scale = 1, float offset = 0) {
  buffer.fill([=](uint32_t i) { return unit(stream, i) * scale + offset; });
}

// Fills records of floats; each field has a stream of its own and a {scale, offset}.
void fill_records(const Buffer& buffer, uint32_t first_stream, const std::vector<std::pair<float, float>>& fields) {
  buffer.fill([&](uint32_t i) {
    const uint32_t count = fields.size(), field = i % count;
    return unit(first_stream + field, i / count) * fields[field].first + fields[field].second;
  });
}

void fill_matrices(const Job& j) {
  fill_units(j["a"], 0, 2, -1);
  fill_units(j["b"], 1, 2, -1);
}

void fill_bodies(const Job& j) {
  fill_records(j["positions"], 0, {{2, -1}, {2, -1}, {2, -1}, {1.0f / 4096, 0.5f / 4096}});
  fill_records(j["velocities"], 4, {{1, -0.5f}, {1, -0.5f}, {1, -0.5f}, {0, 0}});
}

void fill_options(const Job& j) {
  fill_units(j["spots"], 0, 64, 32);
  fill_units(j["strikes"], 1, 64, 32);
  fill_units(j["years"], 2, 4, 0.25f);
}

void fill_blocks(const Job& j) {
  j["blocks"].fill(
      [](uint32_t i) { return i % 5 ? bits(i % 5, i / 5) : (bits(0, i / 5) & 0x07ff07ffu) | 0xb0002000u; });
}

void fill_particles(const Job& j) {
  fill_records(j["src"], 0, {{8, -4}, {2, 0}, {8, -4}, {2, 0}, {8, -4}, {8, -4}, {8, -4}, {1, 0}});
}

struct Workload {
  void (*fill)(const Job&);
  void (*run)(const Job&);
};

const std::map<std::string, Workload> workloads = {
    {"saxpy",
     {[](const Job& j) {
        fill_units(j["x"], 0);
        fill_units(j["y"], 1);
      },
      [](const Job& j) { ispc::saxpy(j["x"], j["y"], j["scale"].at(0), j.size()); }}},
    {"matmul_naive",
     {fill_matrices, [](const Job& j) { ispc::matmulNaive(j["a"], j["b"], j["c"], j.size(0), j.size(1), j.size(2)); }}},
    {"matmul_tiled",
     {fill_matrices, [](const Job& j) { ispc::matmulTiled(j["a"], j["b"], j["c"], j.size(0), j.size(1), j.size(2)); }}},
    {"reduce",
     {[](const Job& j) { fill_units(j["src"]); }, [](const Job& j) { ispc::reduce(j["src"], j["sums"], j.size()); }}},
    {"scan",
     {[](const Job& j) { fill_bits(j["src"], 1023); },
      [](const Job& j) { ispc::scan(j["src"], j["dst"], j["totals"], j["src"].words); }}},
    {"histogram",
     {[](const Job& j) { fill_bits(j["pixels"]); },
      [](const Job& j) { ispc::histogram(j["pixels"], j["bins"], j.size()); }}},
    {"transpose",
     {[](const Job& j) { fill_units(j["src"]); },
      [](const Job& j) { ispc::transpose(j["src"], j["dst"], j.size(0), j.size(1)); }}},
    {"blur",
     {[](const Job& j) { fill_units(j["src"]); },
      [](const Job& j) { ispc::blur(j["src"], j["dst"], j["weights"], j.size(0), j.size(1), j.size(2)); }}},
    {"mandelbrot",
     {[](const Job&) {},
      [](const Job& j) { ispc::mandelbrot(j["counts"], j["view"], j.size(0), j.size(1), j.size(2)); }}},
    {"raymarch", {[](const Job&) {}, [](const Job& j) { ispc::raymarch(j["picture"], j.size(0), j.size(1)); }}},
    {"nbody",
     {fill_bodies,
      [](const Job& j) {
        ispc::nbody(j["positions"], j["velocities"], j["new_positions"], j["new_velocities"], j["physics"].at(0),
                    j["physics"].at(1), j.size());
      }}},
    {"blackscholes",
     {fill_options,
      [](const Job& j) {
        ispc::blackscholes(j["spots"], j["strikes"], j["years"], j["calls"], j["puts"], j["market"].at(0),
                           j["market"].at(1), j.size());
      }}},
    {"sha256",
     {[](const Job& j) { fill_bits(j["messages"]); },
      [](const Job& j) { ispc::sha256(j["messages"], j["digests"], j.size()); }}},
    {"bitonic",
     {[](const Job& j) { fill_bits(j["src"]); },
      [](const Job& j) { ispc::bitonic(j["src"], j["dst"], j["src"].words); }}},
    {"dequant", {fill_blocks, [](const Job& j) { ispc::dequant(j["blocks"], j["weights"], j.size()); }}},
    {"particles", {fill_particles, [](const Job& j) { ispc::particles(j["src"], j["dst"], j["world"], j.size()); }}},
};

bool benchmark(const std::filesystem::path& file, int runs) {
  Report report;
  report.device = "ISPC (" TARGET ")";
  try {
    const auto found = workloads.find(file.stem());
    if (found == workloads.end()) throw std::runtime_error("there is no ISPC port of this job");
    const Job job(file);
    const auto run = [&] { found->second.run(job); };
    found->second.fill(job);
    const double first = milliseconds(run);
    job.verify();

    std::vector<double> times(runs);
    for (double& time : times) time = milliseconds(run);
    report.record(times);
    report.startup = std::max(0.0, first - *report.median);
    report.ok = true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", file.c_str(), error.what());
  }
  print_report(file, report);
  return report.ok;
}

}  // namespace

}  // namespace ports

// What ISPC's `launch` calls. Each kernel launches once, and the launch returns when its tasks are done.

extern "C" void* ISPCAlloc(void** handle, int64_t size, int32_t) {
  return *handle = std::aligned_alloc(64, (size / 64 + 1) * 64);
}

extern "C" void ISPCLaunch(void**, void* function, void* arguments, int count_x, int count_y, int count_z) {
  const auto task = reinterpret_cast<void (*)(void*, int, int, int, int, int, int, int, int, int, int)>(function);
  const int count = count_x * count_y * count_z, threads = ports::pool().size();
  ports::pool().for_each(count, [&](int thread, int i) {
    task(arguments, thread, threads, i, count, i % count_x, i / count_x % count_y, i / count_x / count_y, count_x,
         count_y, count_z);
  });
}

extern "C" void ISPCSync(void* handle) { std::free(handle); }

int main(int argc, char** argv) {
  int runs = 10;
  std::vector<std::filesystem::path> files;
  bool understood = true;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--runs" && i + 1 < argc)
      runs = std::atoi(argv[++i]);
    else if (argument.starts_with('-'))
      understood = false;
    else
      files.push_back(argument);
  }
  if (!understood || runs < 1 || files.empty()) {
    std::fputs("usage: ispc-ports [--runs N] FILE.amber...\n", stderr);
    return 2;
  }
  bool ok = true;
  for (const auto& file : files) ok = ports::benchmark(file, runs) && ok;
  return ok ? 0 : 1;
}
