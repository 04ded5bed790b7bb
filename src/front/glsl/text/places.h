// Where a token came from: its file, the #include that read the file, and the macros that brought it.
#pragma once

#include <deque>
#include <map>

#include <lanewise/spirv/io.h>

namespace lanewise::glsl {

struct Place {
  uint32_t file = 0;       // one reading of a source; 0 for nowhere
  uint32_t offset = 0;     // where the token is spelled, in Places::text()
  uint32_t expansion = 0;  // 0 unless that is in a macro's definition
};

class Places {
 public:
  struct Expansion {
    std::string_view macro;
    Place use;
  };
  struct Line {
    std::string_view file;
    uint32_t number = 0;
    uint32_t column = 0;
  };

  Places();

  uint32_t open(const std::shared_ptr<const Source>& source, Place included_at = {}, spirv::LineRange lines = {});
  // With each backslash and line break taken out.
  std::string_view text(uint32_t file) const { return files_[file].text->spliced; }
  const std::shared_ptr<const Source>& source(uint32_t file) const { return files_[file].text->source; }
  Place included_at(uint32_t file) const { return files_[file].included_at; }

  uint32_t add_expansion(std::string_view macro, Place use);
  const Expansion& expansion(uint32_t number) const { return expansions_[number]; }
  // The use of the outermost macro, or else the place itself.
  Place outside_macros(Place place) const;

  // For #line: from the line after `place` on. An empty name keeps the file's.
  void renumber(Place place, uint32_t number, std::string name);
  // As the user counts: by #line, or else in the whole of the source.
  Line line_of(Place place) const;
  // As __LINE__ counts, which in a job is from the start of the shader.
  uint32_t line_in_shader(Place place) const;
  Location location_of(Place place) const;

 private:
  struct Text {
    std::shared_ptr<const Source> source;
    uint32_t first_line = 1;
    std::string copy;  // only if something had to be taken out
    std::string_view spliced;
    std::vector<uint32_t> line_starts;
  };
  struct Renumbering {
    uint32_t line_index = 0;
    uint32_t number = 0;
    std::string name;
  };
  struct File {
    const Text* text = nullptr;
    Place included_at;
    std::deque<Renumbering> renumberings;
  };

  uint32_t line_index(Place place) const;
  const Renumbering* renumbering_at(Place place) const;

  std::map<const Source*, Text> texts_;
  std::deque<File> files_;
  std::vector<Expansion> expansions_;
};

}  // namespace lanewise::glsl
