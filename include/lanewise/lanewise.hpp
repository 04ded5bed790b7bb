// The C API for C++17: objects that free themselves, containers in place of pointers, and failures as exceptions.
#pragma once

#include <array>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <lanewise/lanewise.h>

namespace lanewise::embed {

class Error : public std::runtime_error {
 public:
  // Takes over the error, if there is one.
  static void throw_if(lanewise_error* error) {
    if (error != nullptr) throw Error(std::shared_ptr<lanewise_error>(error, lanewise_error_free));
  }

  lanewise_failure failure() const { return lanewise_error_failure(error_.get()); }
  // Their texts last as long as this does.
  std::vector<lanewise_diagnostic> diagnostics() const {
    std::vector<lanewise_diagnostic> all;
    while (const lanewise_diagnostic* next = lanewise_error_diagnostic(error_.get(), all.size())) all.push_back(*next);
    return all;
  }

 private:
  explicit Error(const std::shared_ptr<lanewise_error>& error)
      : runtime_error(lanewise_error_text(error.get())), error_(error) {}

  std::shared_ptr<lanewise_error> error_;
};

using Texts = std::vector<std::string>;

namespace detail {

template <typename Object, void (*free_object)(Object*)>
class Owner {
 public:
  // For the functions of the C API.
  Object* get() const { return object_.get(); }

 protected:
  template <typename Create, typename... Arguments>
  explicit Owner(Create* create, Arguments... arguments) {
    Object* made = nullptr;
    Error::throw_if(create(arguments..., &made));
    object_.reset(made);
  }

 private:
  std::unique_ptr<Object, void (*)(Object*)> object_ = {nullptr, free_object};
};

inline std::vector<const char*> list_of(const Texts& texts) {
  std::vector<const char*> list(texts.size() + 1);
  for (size_t index = 0; index < texts.size(); ++index) list[index] = texts[index].c_str();
  return list;
}

}  // namespace detail

class Module : public detail::Owner<lanewise_module, lanewise_module_free> {
 public:
  static Module from_file(const std::string& path, const Texts& options = {}) {
    return Module(lanewise_compile_file, path.c_str(), detail::list_of(options).data());
  }
  static Module from_text(const std::string& name, const std::string& text, const Texts& options = {}) {
    return Module(lanewise_compile_text, name.c_str(), text.c_str(), detail::list_of(options).data());
  }
  static Module from_words(const std::vector<uint32_t>& words) {
    return Module(lanewise_compile_words, words.data(), words.size());
  }

  std::vector<uint32_t> words() const {
    size_t count = 0;
    const uint32_t* first = lanewise_module_words(get(), &count);
    return {first, first + count};
  }

 private:
  template <typename Create, typename... Arguments>
  explicit Module(Create* create, Arguments... arguments) : Owner(create, arguments...) {}
};

class Device : public detail::Owner<lanewise_device, lanewise_device_free> {
 public:
  explicit Device(const std::string& name = "cpu", uint32_t threads = 0, uint32_t subgroup_size = 0)
      : Owner(lanewise_device_open, name.c_str(), threads, subgroup_size) {}
};

class Stop : public detail::Owner<lanewise_stop, lanewise_stop_free> {
 public:
  Stop() : Owner(lanewise_stop_create) {}

  void cancel() const { lanewise_cancel(get()); }
};

class Kernel : public detail::Owner<lanewise_kernel, lanewise_kernel_free> {
 public:
  Kernel(const Device& device, const Module& module, const std::string& entry = "", const Texts& constants = {})
      : Owner(lanewise_kernel_create, device.get(), module.get(), entry.c_str(), detail::list_of(constants).data()) {}

  std::array<uint32_t, 3> workgroup_size() const {
    std::array<uint32_t, 3> size = {};
    lanewise_kernel_workgroup_size(get(), size.data());
    return size;
  }

  // A vector, an array or a span, whose elements must outlive each dispatch on them.
  template <typename Container>
  void bind(const std::string& name, Container& elements) {
    auto* first = std::data(elements);
    static_assert(std::is_trivially_copyable_v<std::remove_pointer_t<decltype(first)>>);
    if constexpr (std::is_const_v<std::remove_pointer_t<decltype(first)>>) {
      Error::throw_if(lanewise_bind_const(get(), name.c_str(), first, std::size(elements) * sizeof *first));
    } else {
      Error::throw_if(lanewise_bind(get(), name.c_str(), first, std::size(elements) * sizeof *first));
    }
  }
  void bind_image(const std::string& name, const lanewise_image& image, uint32_t sampler = 0) {
    Error::throw_if(lanewise_bind_image(get(), name.c_str(), &image, sampler));
  }

  template <typename Number>
  void set(const std::string& name, std::initializer_list<Number> values) {
    if constexpr (std::is_floating_point_v<Number>) {
      const std::vector<double> wide(values.begin(), values.end());
      Error::throw_if(lanewise_set_floats(get(), name.c_str(), wide.data(), wide.size()));
    } else {
      const std::vector<int64_t> wide(values.begin(), values.end());
      Error::throw_if(lanewise_set_integers(get(), name.c_str(), wide.data(), wide.size()));
    }
  }
  template <typename Number>
  void set(const std::string& name, Number value) {
    set(name, {value});
  }

  void dispatch(uint32_t x, uint32_t y = 1, uint32_t z = 1, const Stop* stop = nullptr) {
    Error::throw_if(lanewise_dispatch(get(), x, y, z, stop != nullptr ? stop->get() : nullptr));
  }
};

}  // namespace lanewise::embed
