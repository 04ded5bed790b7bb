// What a shader can be given, and the names that it goes by.
#pragma once

#include <map>

#include <lanewise/spirv/reflect.h>

namespace lanewise::job {

// One descriptor as the shader declares it, the push constants, or the buffer that a device address points to.
struct Slot {
  // Where that address is kept.
  struct Referrer {
    size_t slot = 0;
    std::vector<uint32_t> path;

    bool operator==(const Referrer&) const = default;
  };

  std::optional<spirv::Resource> resource;  // of a descriptor
  std::optional<Referrer> referrer;
  uint32_t array_index = 0;
  spirv::Layout layout;
  std::string name;     // of its variable or its address; empty for an anonymous block
  size_t storage = 0;   // the first slot with the same binding, whose memory it shares
  bool is_used = true;  // by the entry point; never set behind an address

  bool is(spirv::ResourceKind kind) const { return resource && resource->kind == kind; }
  bool is_buffer() const {
    return !resource || is(spirv::ResourceKind::storage_buffer) || is(spirv::ResourceKind::uniform_buffer);
  }
  // A texel buffer is one too.
  bool is_image() const { return !is_buffer() && !is(spirv::ResourceKind::sampler); }
  bool is_sampled_image() const {
    return is(spirv::ResourceKind::sampled_image) || is(spirv::ResourceKind::combined_image_sampler);
  }
  bool has_sampler() const {
    return is(spirv::ResourceKind::sampler) || is(spirv::ResourceKind::combined_image_sampler);
  }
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
  // Refuses an entry point that uses a multisampled image, or too many descriptors. The module must outlive it.
  // An array of descriptors that has no length reaches as far as its subscripts in `names`, which the user gave.
  static Result<Interface> of(const spirv::Module& module, const spirv::EntryPoint& entry,
                              std::span<const std::string> names);

  const spirv::Module& module() const { return *module_; }
  const std::vector<Slot>& slots() const { return slots_; }

  // A variable, a block, a block's member or SET.BINDING, followed by any of ".member" and "[index]".
  // A block of one member stands for that member, and a device address for what it points to.
  Result<Field> find(std::string_view name) const;

  Field whole(const Slot& slot) const;
  Field part(const Field& field, uint32_t index) const;
  bool is_struct(const Field& field) const;
  // The device address that points to a slot that has a referrer.
  Field address_of(const Slot& slot) const;
  // Null unless the field is a device address. It is null too where a type points to itself.
  const Slot* target_of(const Field& field) const;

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

  explicit Interface(const spirv::Module& module);

  Result<> add_resource(const spirv::Resource& resource, bool is_used);
  void add_targets();
  void find_addresses(const Field& field, std::vector<Field>& addresses) const;
  bool lies_behind(const Slot& slot, spirv::Id type) const;
  std::vector<Root> roots() const;
  std::optional<Field> follow(Field field, std::string_view path) const;
  Error unknown_name(std::string_view name) const;

  const spirv::Module* module_;
  // A pointer with a stride, as Slang has, leads to an array. The module lacks that type, so a copy is given it.
  std::shared_ptr<const spirv::Module> with_arrays_;
  std::map<spirv::Id, spirv::Id> arrays_by_pointer_;
  std::vector<Slot> slots_;
};

}  // namespace lanewise::job
