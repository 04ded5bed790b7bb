// A job's buffers and expectations.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace ports {

struct Buffer {
  std::unique_ptr<void, void (*)(void*)> memory{nullptr, std::free};
  size_t words = 0;
  bool holds_floats = false;

  template <class T>
  operator T*() const {
    return static_cast<T*>(memory.get());
  }

  double at(size_t word) const {
    if (word >= words) throw std::runtime_error("a read past the end of a buffer");
    const uint32_t value = static_cast<const uint32_t*>(memory.get())[word];
    return holds_floats ? std::bit_cast<float>(value) : static_cast<double>(value);
  }

  // Sets word i to value(i).
  template <class F>
  void fill(F value) const {
    auto* data = static_cast<decltype(value(0))*>(memory.get());
    for (uint32_t i = 0; i < words; ++i) data[i] = value(i);
  }
};

struct Expectation {
  std::string buffer;
  size_t word = 0;
  double tolerance = 0;
  std::vector<double> values;
};

// Reads the one-line forms of BUFFER and EXPECT that the workloads use.
class Job {
 public:
  explicit Job(const std::filesystem::path& file) {
    std::ifstream text(file);
    if (!text) throw std::runtime_error("cannot read the file");
    for (std::string line; std::getline(text, line);) {
      std::istringstream words(line);
      std::string command;
      words >> command;
      if (command == "BUFFER") read_buffer(words);
      if (command == "EXPECT") read_expectation(words);
    }
    if (expectations_.empty()) throw std::runtime_error("the job expects nothing");
  }

  const Buffer& operator[](const std::string& name) const {
    const auto found = buffers_.find(name);
    if (found == buffers_.end()) throw std::runtime_error("no buffer is named " + name);
    return found->second;
  }

  int size(size_t index = 0) const { return static_cast<int>((*this)["size"].at(index)); }

  void verify() const {
    for (const Expectation& expectation : expectations_) {
      size_t word = expectation.word;
      for (const double wanted : expectation.values) {
        const double actual = (*this)[expectation.buffer].at(word);
        if (!(std::fabs(actual - wanted) <= expectation.tolerance))
          throw std::runtime_error(expectation.buffer + " has " + std::to_string(actual) + " at byte " +
                                   std::to_string(word * 4) + ", expected " + std::to_string(wanted));
        ++word;
      }
    }
  }

 private:
  static std::vector<double> read_numbers(std::istream& words) {
    std::vector<double> numbers;
    for (double number; words >> number;) numbers.push_back(number);
    return numbers;
  }

  void read_buffer(std::istream& words) {
    std::string name, keyword, type, form;
    words >> name >> keyword >> type >> form;
    const std::vector<double> numbers = read_numbers(words);
    if (numbers.empty()) throw std::runtime_error("cannot read the buffer " + name);

    Buffer& buffer = buffers_[name];
    const bool listed = form == "DATA";
    buffer.holds_floats = type.find("float") != std::string::npos;
    buffer.words = listed ? numbers.size() : static_cast<size_t>(numbers[0]) * (type.starts_with("vec4") ? 4 : 1);
    buffer.memory.reset(std::aligned_alloc(64, (buffer.words / 16 + 1) * 64));
    if (!buffer.memory) throw std::runtime_error("no memory for the buffer " + name);
    if (!listed)
      buffer.fill([](uint32_t) { return 0u; });
    else if (buffer.holds_floats)
      buffer.fill([&](uint32_t i) { return static_cast<float>(numbers[i]); });
    else
      buffer.fill([&](uint32_t i) { return static_cast<uint32_t>(numbers[i]); });
  }

  void read_expectation(std::istream& words) {
    Expectation expectation;
    std::string keyword;
    size_t offset = 0;
    words >> expectation.buffer >> keyword >> offset >> keyword;
    if (keyword == "TOLERANCE") words >> expectation.tolerance >> keyword;
    expectation.word = offset / 4;
    expectation.values = read_numbers(words);
    if (keyword != "EQ" || expectation.values.empty())
      throw std::runtime_error("cannot read an expectation of " + expectation.buffer);
    expectations_.push_back(std::move(expectation));
  }

  std::map<std::string, Buffer> buffers_;
  std::vector<Expectation> expectations_;
};

}  // namespace ports
