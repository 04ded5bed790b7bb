// The variables behind buffers, images, samplers and shared memory. Each is made when it is first used.
#pragma once

#include "front/tgsi/emit/writer.h"

namespace lanewise::tgsi {

struct Image {
  Id variable = Id::none;
  Id type = Id::none;  // without any sampler
  const Target* target = nullptr;
  Format format;
};

class Resources {
 public:
  Resources(Writer& build, const Program& program) : build_(build), program_(program) {}

  // A register. Past the declared ones it is zero, however long the buffer that is bound.
  Id constant(uint32_t buffer, Id index);
  // A pointer to a word of a buffer, of counters or of shared memory.
  Id word(File file, uint32_t slot, Id index, const Instruction& access);
  Id bytes_in(File file, uint32_t slot);

  Image storage_image(uint32_t slot, const Instruction& access);
  // SAMP[n] as an image with its sampler. Null if it is declared, or has been used, as something else.
  const Image* texture(uint32_t slot, const Target& target);
  // The two apart. The sampler is none if it has been used as a texture.
  Image view(uint32_t slot);
  Id sampler(uint32_t slot);

 private:
  using Key = std::pair<File, uint32_t>;

  Id words(File file, uint32_t slot);
  Id block(File file, uint32_t slot, Id array);
  Id opaque(File file, uint32_t slot, Id type);
  Image image_type(const Target& target, Format format, bool is_sampled);
  void qualify(Id variable, const Instruction& access);

  Writer& build_;
  const Program& program_;
  std::map<Key, Id> variables_;
  std::map<Key, Image> images_;
};

}  // namespace lanewise::tgsi
