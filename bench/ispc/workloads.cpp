// How each port's inputs are filled, and how its kernel is called.
#include "workloads.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "applied.h"
#include "kernels.h"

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

// From -1 to 1, and exact as a half.
float coarse(uint32_t stream, uint32_t i) { return static_cast<float>(bits(stream, i) >> 21) / 1024 - 1; }

void fill_halves(const Buffer& buffer, uint32_t stream) {
  buffer.fill([=](uint32_t i) { return static_cast<uint16_t>(vkbench::half_bits(coarse(stream, i))); });
}

void fill_quantised(const Job& j) {
  j["blocks"].fill([](uint32_t i) -> uint16_t {
    if (i % 9 == 0) return vkbench::half_bits(coarse(0, i / 9) / 8);
    const uint32_t byte = i / 9 * 16 + (i % 9 - 1) * 2;
    return (bits(1, byte) & 255) | bits(1, byte + 1) << 8;
  });
  j["x"].fill([](uint32_t i) { return coarse(2, i); });
}

void fill_attention(const Job& j) {
  j["queries"].fill([](uint32_t i) { return coarse(0, i) * 4; });
  fill_halves(j["keys"], 1);
  fill_halves(j["values"], 2);
}

void fill_sparse(const Job& j) {
  const uint32_t rows = j.size();
  j["starts"].fill([=](uint32_t i) { return 16 * i + (i % rows ? bits(0, i) & 15 : 0); });
  j["columns"].fill([=](uint32_t i) { return (i / 16 + (bits(1, i) & 4095)) % rows; });
  fill_units(j["values"], 2, 2, -1);
  fill_units(j["x"], 3);
}

// A corner of a cell of the landscape. Cells are numbered in Morton order.
std::array<float, 3> corner(uint32_t cell, uint32_t x, uint32_t z) {
  for (int bit = 0; bit < 7; ++bit) {
    x += (cell >> 2 * bit & 1) << bit;
    z += (cell >> (2 * bit + 1) & 1) << bit;
  }
  return {1.0f * x, std::fabs((x % 32 - 16.0f) * (z % 32 - 16.0f)) / 32 + unit(0, z * 129 + x), 1.0f * z};
}

void fill_landscape(const Job& j) {
  constexpr uint32_t cells = 128 * 128, corners[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 1}, {1, 0}};
  j["triangles"].fill([&](uint32_t i) {
    const auto [x, z] = corners[i / 4 % 6];
    return i % 4 == 3 ? 0 : corner(i / 24, x, z)[i % 4];
  });
  const float* vertices = j["triangles"];
  ispc::Node* nodes = j["nodes"];
  for (uint32_t node = 0; node < 2 * cells - 1; ++node) {
    const uint32_t count = cells / std::bit_floor(node + 1), first = (node + 1) * count - cells;
    nodes[node] = {{1e30f, 1e30f, 1e30f}, count == 1 ? 2 * first : 2 * node + 1, {}, count == 1 ? 2u : 0u};
    for (uint32_t vertex = 6 * first; vertex < 6 * (first + count); ++vertex) {
      for (int axis = 0; axis < 3; ++axis) {
        nodes[node].low[axis] = std::min(nodes[node].low[axis], vertices[4 * vertex + axis]);
        nodes[node].high[axis] = std::max(nodes[node].high[axis], vertices[4 * vertex + axis]);
      }
    }
  }
}

void fill_keys(const Job& j) {
  fill_bits(j["src"]);
  const uint32_t count = j["src"].words(), tiles = count / 2048, shift = j.size();
  uint32_t* offsets = j["offsets"];
  for (uint32_t i = 0; i < count; ++i) ++offsets[(bits(0, i) >> shift & 15) * tiles + i / 2048];
  std::exclusive_scan(offsets, offsets + 16 * tiles, offsets, 0u);
}

void fill_planes(const Job& j) {
  j["luma"].fill([](uint32_t i) -> uint8_t { return bits(0, i); });
  j["chroma"].fill([](uint32_t i) -> uint8_t { return 64 + (bits(1, i) & 127); });
}

void fill_frames(const Job& j) {
  const uint32_t width = j.size();
  j["previous"].fill([](uint32_t i) -> uint8_t { return bits(0, i); });
  j["current"].fill([=](uint32_t i) -> uint8_t {
    const uint32_t way = bits(1, i / width / 16 * (width / 16) + i % width / 16);
    return bits(0, i + ((way >> 4 & 15) - 8) * width + (way & 15) - 8) ^ (bits(2, i) & 7);
  });
}

const std::map<std::string, Workload> by_name = {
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
      [](const Job& j) { ispc::scan(j["src"], j["dst"], j["totals"], j["src"].words()); }}},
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
      [](const Job& j) { ispc::bitonic(j["src"], j["dst"], j["src"].words()); }}},
    {"dequant", {fill_blocks, [](const Job& j) { ispc::dequant(j["blocks"], j["weights"], j.size()); }}},
    {"particles", {fill_particles, [](const Job& j) { ispc::particles(j["src"], j["dst"], j["world"], j.size()); }}},

    {"matvec_q4",
     {fill_quantised, [](const Job& j) { ispc::matvecQ4(j["blocks"], j["x"], j["y"], j["y"].words(), j.size()); }}},
    {"rmsnorm",
     {[](const Job& j) {
        fill_units(j["src"], 0, 4, -2);
        fill_units(j["gains"], 1, 1, 0.5f);
      },
      [](const Job& j) { ispc::rmsnorm(j["src"], j["gains"], j["dst"], j["src"].words() / j.size(), j.size()); }}},
    {"rope",
     {[](const Job& j) { fill_halves(j["src"], 0); },
      [](const Job& j) {
        ispc::rope(j["src"], j["positions"], j["dst"], j.size(0), j.size(1), j.size(2), j.size(3));
      }}},
    {"attention",
     {fill_attention,
      [](const Job& j) {
        ispc::attention(j["queries"], j["keys"], j["values"], j["dst"], j["dst"].words() / 64 / j.size(), j.size());
      }}},
    {"fft",
     {[](const Job& j) { fill_units(j["src"], 0, 2, -1); },
      [](const Job& j) { ispc::fft(j["src"], j["dst"], j["src"].words() / 2048); }}},
    {"spmv",
     {fill_sparse, [](const Job& j) { ispc::spmv(j["starts"], j["columns"], j["values"], j["x"], j["y"], j.size()); }}},
    {"bvh",
     {fill_landscape, [](const Job& j) { ispc::bvh(j["nodes"], j["triangles"], j["depths"], j.size(0), j.size(1)); }}},
    {"radix",
     {fill_keys,
      [](const Job& j) { ispc::radix(j["src"], j["offsets"], j["dst"], j["src"].words() / 2048, j.size()); }}},
    {"stencil3d",
     {[](const Job& j) { fill_units(j["src"]); },
      [](const Job& j) { ispc::stencil3d(j["src"], j["dst"], j.size(0), j.size(1), j.size(2)); }}},
    {"yuv",
     {fill_planes,
      [](const Job& j) { ispc::yuv(j["luma"], j["chroma"], j["picture"], j["picture"].width, j["picture"].height); }}},
    {"motion",
     {fill_frames, [](const Job& j) { ispc::motion(j["previous"], j["current"], j["best"], j.size(0), j.size(1)); }}},
    {"scale",
     {[](const Job& j) { fill_bits(j["src"]); },
      [](const Job& j) {
        ispc::scale(j["src"], j["src"].width, j["src"].height, j["dst"], j["dst"].width, j["dst"].height);
      }}},
};

}  // namespace

const std::map<std::string, Workload>& workloads() { return by_name; }

}  // namespace ports
