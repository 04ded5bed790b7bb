// Where a user has asked to stop.
#pragma once

#include <list>
#include <set>

#include "debug/known_buffers.h"
#include "debug/target.h"

namespace lanewise::debug {

// A variable or a part of one, in terms that hold when the program is run again.
struct Watched {
  std::string path;
  Storage storage = Storage::buffer;
  BufferId buffer = {};

  // Anything else is of one shader, and of one invocation or its workgroup.
  std::string shader = {};
  spirv::Id variable = spirv::Id::none;

  uint64_t offset = 0;
  spirv::ValueLayout layout = {};
  symbols::Invocation owner = {};
};

struct Breakpoint {
  enum class Kind : uint8_t { line, function, watch, finding, non_finite };

  static constexpr uint32_t waypoint_number = UINT32_MAX;

  std::string description() const;

  Kind kind = Kind::line;
  Location location = {};  // of a function too
  std::string function = {};
  Watched watched = {};
  std::string condition = {};
  std::string log = {};  // said in place of stopping, with the value of each {EXPRESSION}
  bool is_temporary = false;
  bool is_waypoint = false;  // it has no number of its own, and any stop removes it
  bool is_enabled = true;
  uint32_t ignored_hits = 0;  // still to pass over
  uint32_t number = 0;
  uint32_t hits = 0;
};

class Breakpoints {
 public:
  explicit Breakpoints(const Target& target);

  // These make one to add. A line with no code moves to the next in its function that has some. The file may be the
  // end of a path.
  Result<Breakpoint> at_line(std::string_view file, uint32_t line) const;
  Result<Breakpoint> at_function(std::string_view name) const;

  Breakpoint& add(Breakpoint breakpoint);
  std::list<Breakpoint>& all() { return all_; }
  const std::list<Breakpoint>& all() const { return all_; }
  bool has(Breakpoint::Kind kind) const;

  // The files that have code, the main one first.
  std::vector<std::shared_ptr<const Source>> files() const;
  std::shared_ptr<const Source> file_named(std::string_view name) const;
  // Code that is made up around the user's has no file of its own.
  bool is_users(const Source& file) const;
  std::vector<std::string> function_names() const;
  std::set<uint32_t> lines_with_code(const Source& file) const;

 private:
  struct File {
    std::shared_ptr<const Source> source;
    std::set<uint32_t> lines = {};
    bool is_users = true;
  };

  void add_code_of(const Target::Shader& shader);

  std::vector<File> files_;
  std::map<std::string, Location, std::less<>> functions_;
  std::list<Breakpoint> all_;
  uint32_t last_number_ = 0;
};

}  // namespace lanewise::debug
