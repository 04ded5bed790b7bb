// Reads a job.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <vulkan/vulkan.h>

#include "job.h"

namespace vkbench {

namespace {

class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text) {}

  Job parse() {
    try {
      if (!next_raw_line() || raw_.rfind("#!amber", 0) != 0) fail("the first line must be #!amber");
      while (next_line()) {
        statement();
        end_of_line();
      }
    } catch (const std::exception& error) {
      fail("line " + std::to_string(line_) + ": " + error.what());
    }
    return std::move(job_);
  }

 private:
  bool next_raw_line() {
    if (!std::getline(text_, raw_)) return false;
    ++line_;
    return true;
  }

  // Loads the words of the next line that has any, without comments and with continuations joined.
  bool next_line() {
    words_.clear();
    position_ = 0;
    while (next_raw_line()) {
      std::istringstream in(raw_.substr(0, raw_.find('#')));
      for (std::string word; in >> word;) words_.push_back(word);
      if (words_.empty()) continue;
      if (words_.back() != "\\") return true;
      words_.pop_back();
    }
    return !words_.empty();
  }

  bool more() const { return position_ < words_.size(); }
  void end_of_line() {
    if (more()) fail("unsupported '" + words_[position_] + "'");
  }
  // Moves on to the next line of a block if this one is used up, and says whether the block's END is there.
  bool end_of_block() {
    if (!more() && !next_line()) fail("END is missing");
    return accept("END");
  }

  std::string word() {
    if (!more()) fail("the line ends too soon");
    return words_[position_++];
  }
  bool accept(const std::string& keyword) {
    const bool found = more() && words_[position_] == keyword;
    position_ += found;
    return found;
  }
  void require(const std::string& keyword) {
    if (const std::string found = word(); found != keyword) fail("expected " + keyword + ", found '" + found + "'");
  }

  static Number to_number(const std::string& text) {
    char* end;
    const Number value = std::strtold(text.c_str(), &end);
    if (text.empty() || *end) fail("'" + text + "' is not a number");
    return value;
  }
  Number number() { return to_number(word()); }
  uint32_t count() {
    const std::string text = word();
    const Number value = to_number(text);
    if (value < 0 || value > UINT32_MAX || value != std::floor(value)) fail("'" + text + "' is not a count");
    return uint32_t(value);
  }

  template <class Map>
  auto& define(Map& map) {
    auto [entry, is_new] = map.try_emplace(word());
    if (!is_new) fail("'" + entry->first + "' is defined twice");
    return entry->second;
  }
  template <class Map>
  std::string name_in(const Map& map, const std::string& what) {
    const std::string name = word();
    look_up(map, name, what);
    return name;
  }

  void statement() {
    if (accept("DEVICE_FEATURE"))
      job_.features.push_back(word());
    else if (accept("DEVICE_EXTENSION"))
      job_.device_extensions.push_back(word());
    else if (accept("INSTANCE_EXTENSION"))
      job_.instance_extensions.push_back(word());
    else if (accept("SHADER"))
      shader();
    else if (accept("BUFFER"))
      buffer();
    else if (accept("IMAGE"))
      image();
    else if (accept("SAMPLER"))
      sampler();
    else if (accept("PIPELINE"))
      pipeline();
    else if (accept("RUN"))
      job_.commands.push_back(Run{name_in(job_.pipelines, "pipeline"), count(), count(), count()});
    else if (accept("EXPECT"))
      expectation();
    else
      fail("unsupported command '" + word() + "'");
  }

  void shader() {
    require("compute");
    Shader& shader = define(job_.shaders);
    shader.language = word();
    if (shader.language != "GLSL" && shader.language != "SPIRV-ASM")
      fail("unsupported language '" + shader.language + "'");
    if (accept("TARGET_ENV")) shader.target_env = word();
    end_of_line();
    while (next_raw_line()) {
      std::string first;
      if (std::istringstream(raw_) >> first && first == "END") return;
      shader.source += raw_ + '\n';
    }
    fail("END is missing");
  }

  DataType data_type() {
    const std::string name = word();
    const bool is_vector = name.size() > 6 && name.rfind("vec", 0) == 0 && name[3] >= '2' && name[3] <= '4' &&
                           name[4] == '<' && name.back() == '>';
    if (!is_vector) return {look_up(scalar_types, name, "data type"), 1};
    return {look_up(scalar_types, name.substr(5, name.size() - 6), "data type"), size_t(name[3] - '0')};
  }

  template <class ValueAt>
  static void fill(Buffer& buffer, size_t values, ValueAt value_at) {
    const DataType type = buffer.type;
    if (values == 0 || values % type.components) fail("a buffer needs a whole number of elements, at least one");
    buffer.initial.resize(values / type.components * type.stride());
    for (size_t i = 0; i < values; ++i) encode(type.scalar, value_at(i), &buffer.initial[type.offset_of_value(i)]);
  }

  // Encodes one element and copies it, as buffers are large and `Number` is slow.
  static void fill_evenly(Buffer& buffer, size_t values, Number value) {
    fill(buffer, std::min(values, buffer.type.components), [=](size_t) { return value; });
    Bytes& bytes = buffer.initial;
    bytes.resize(values / buffer.type.components * buffer.type.stride());
    for (size_t done = buffer.type.stride(); done < bytes.size(); done *= 2)
      std::copy_n(bytes.data(), std::min(done, bytes.size() - done), &bytes[done]);
  }

  void buffer() {
    Buffer& buffer = define(job_.buffers);
    require("DATA_TYPE");
    buffer.type = data_type();
    if (accept("DATA")) {
      std::vector<Number> values;
      while (!end_of_block()) values.push_back(number());
      return fill(buffer, values.size(), [&](size_t i) { return values[i]; });
    }
    require("SIZE");
    const size_t values = count() * buffer.type.components;
    if (accept("FILL")) return fill_evenly(buffer, values, number());
    require("SERIES_FROM");
    const Number from = number();
    require("INC_BY");
    fill(buffer, values, [from, step = number()](size_t i) { return from + step * i; });
  }

  void image() {
    Buffer& buffer = define(job_.buffers);
    for (const char* keyword : {"FORMAT", "R8G8B8A8_UNORM", "DIM_2D", "WIDTH"}) require(keyword);
    const uint32_t width = count();
    require("HEIGHT");
    buffer.image = {width, count(), 1};
    buffer.type = {scalar_types.at("uint8"), 4};
    require("FILL");
    fill_evenly(buffer, size_t{4} * width * buffer.image->height, number());
  }

  void sampler() {
    static const std::map<std::string, VkFilter> filters = {{"nearest", VK_FILTER_NEAREST},
                                                            {"linear", VK_FILTER_LINEAR}};
    static const std::map<std::string, VkSamplerAddressMode> modes = {
        {"repeat", VK_SAMPLER_ADDRESS_MODE_REPEAT}, {"clamp_to_edge", VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE}};
    VkSamplerCreateInfo& sampler = define(job_.samplers);
    sampler.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
    if (accept("MAG_FILTER")) sampler.magFilter = look_up(filters, word(), "filter");
    if (accept("MIN_FILTER")) sampler.minFilter = look_up(filters, word(), "filter");
    if (accept("ADDRESS_MODE_U")) sampler.addressModeU = look_up(modes, word(), "address mode");
    if (accept("ADDRESS_MODE_V")) sampler.addressModeV = look_up(modes, word(), "address mode");
  }

  void pipeline() {
    require("compute");
    Pipeline& pipeline = define(job_.pipelines);
    for (end_of_line(); !end_of_block(); end_of_line()) {
      if (accept("ATTACH"))
        attach(pipeline);
      else if (accept("BIND"))
        bind(pipeline);
    }
    if (pipeline.shader.empty()) fail("the pipeline has no shader");
  }

  void attach(Pipeline& pipeline) {
    pipeline.shader = name_in(job_.shaders, "shader");
    while (accept("SPECIALIZE")) {
      const uint32_t id = count(), offset = pipeline.constant_data.size();
      require("AS");
      const Scalar type = look_up(scalar_types, word(), "data type");
      pipeline.constants.push_back({id, offset, type.size});
      pipeline.constant_data.resize(offset + type.size);
      encode(type, number(), &pipeline.constant_data[offset]);
    }
  }

  void bind(Pipeline& pipeline) {
    static const std::map<std::string, VkDescriptorType> types = {
        {"storage", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        {"uniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
        {"storage_image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
        {"combined_image_sampler", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}};
    require("BUFFER");
    const std::string buffer = name_in(job_.buffers, "buffer");
    require("AS");
    if (accept("push_constant")) {
      pipeline.push_constants = job_.buffers.at(buffer).initial;
      pipeline.push_constants.resize((pipeline.push_constants.size() + 3) / 4 * 4);
      return;
    }
    const VkDescriptorType type = look_up(types, word(), "kind of binding");
    const bool sampled = type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    if (job_.buffers.at(buffer).image.has_value() != (sampled || type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE))
      fail("'" + buffer + "' cannot be bound in that way");
    if (sampled) require("SAMPLER");
    const std::string sampler = sampled ? name_in(job_.samplers, "sampler") : "";
    require("DESCRIPTOR_SET");
    const uint32_t set = count();
    require("BINDING");
    pipeline.bindings.push_back({buffer, type, set, count(), sampler});
  }

  void expectation() {
    const std::string name = name_in(job_.buffers, "buffer");
    if (accept("EQ_BUFFER"))
      return job_.commands.push_back(ExpectSameBuffer{line_, name, name_in(job_.buffers, "buffer")});
    const Buffer& buffer = job_.buffers.at(name);
    ExpectValues expect;
    expect.line = line_;
    expect.buffer = name;
    require("IDX");
    expect.offset = count();
    if (accept("TOLERANCE")) {
      std::string text = word();
      expect.percent = text.back() == '%';
      expect.tolerance = to_number(text.substr(0, text.size() - expect.percent));
    } else if (buffer.type.scalar.kind != Scalar::Float) {
      expect.tolerance = 0;
    }
    require("EQ");
    do expect.values.push_back(number());
    while (more());
    const size_t end = expect.offset + buffer.type.offset_of_value(expect.values.size() - 1) + buffer.type.scalar.size;
    if (end > buffer.initial.size()) fail("the expectation reaches past the end of '" + name + "'");
    job_.commands.push_back(std::move(expect));
  }

  std::istringstream text_;
  std::string raw_;
  int line_ = 0;
  std::vector<std::string> words_;
  size_t position_ = 0;
  Job job_;
};

}  // namespace

Job parse_job(const std::string& text) { return Parser(text).parse(); }

}  // namespace vkbench
