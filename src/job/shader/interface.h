// What a shader can be given, and the names that it goes by.
#pragma once

#include <lanewise/spirv/reflect.h>

namespace lanewise::job {

// One buffer or image as the shader declares it, or the push constants.
struct Slot {
  std::optional<spirv::Resource> resource;  // nothing for the push constants
  uint32_t array_index = 0;
  spirv::Layout layout;
  std::string name;     // of its variable; empty for an anonymous block
  size_t storage = 0;   // the first slot with the same binding, whose memory it shares
  bool is_used = true;  // by the entry point

  bool is_image() const { return resource && resource->kind == spirv::ResourceKind::storage_image; }
};

// A slot, or a member or element somewhere inside its block.
struct Field {
  const Slot* slot = nullptr;
  std::vector<uint32_t> path;  // the parts that lead to it
  uint64_t offset = 0;
  spirv::Layout layout;
  std::string name;  // one that finds it

  // Whether `inner` is this field or lies in it.
  bool holds(const Field& inner) const;
};

class Interface {
 public:
  // Refuses an entry point that uses anything but buffers and 2D storage images. The module must outlive it.
  static Result<Interface> of(const spirv::Module& module, const spirv::EntryPoint& entry);

  const spirv::Module& module() const { return *module_; }
  const std::vector<Slot>& slots() const { return slots_; }

  // A variable, a block, a block's member or SET.BINDING, followed by any of ".member" and "[index]".
  // A block of one member stands for that member.
  Result<Field> find(std::string_view name) const;

  Field whole(const Slot& slot) const;
  Field part(const Field& field, uint32_t index) const;
  bool is_struct(const Field& field) const;

  // "'x' (float[])".
  std::string describe(const Field& field) const;
  // With where it is: "'x' (float[]) in the storage buffer at 0.1".
  std::string describe_fully(const Field& field) const;

 private:
  struct Root {
    std::string name;
    Field field;
    bool is_in_scope = false;  // the shader's own code calls it so
  };

  explicit Interface(const spirv::Module& module) : module_(&module) {}

  Result<> add_resource(const spirv::Resource& resource, bool is_used);
  std::vector<Root> roots() const;
  std::optional<Field> follow(Field field, std::string_view path) const;
  Error unknown_name(std::string_view name) const;

  const spirv::Module* module_;
  std::vector<Slot> slots_;
};

}  // namespace lanewise::job
