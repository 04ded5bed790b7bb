// What the parse_*.cpp files share. Each parse function starts after its statement's keyword.
#pragma once

#include <set>

#include "amber/words.h"

namespace lanewise::amber {

// The names of one kind of thing, and the list that the things go to.
template <typename T>
class Names {
 public:
  Names(std::string_view kind, std::vector<T>& list) : kind_(kind), list_(list) {}

  // A T that has only its name so far. Nothing can refer to it until it is added.
  Result<T> take_new(Words& words) const {
    T item;
    item.location = words.location();
    item.name = LW_TRY(words.take_name(fmt::format("a name for the {}", kind_)));
    if (const std::optional<Ref<T>> first = find(item.name)) {
      return error(item.location, "there is already a {} named '{}'", kind_, item.name)
          .note(list_[first->index].location, "it is declared here");
    }
    return item;
  }

  void add(T item) {
    refs_.emplace(item.name, Ref<T>{static_cast<uint32_t>(list_.size())});
    list_.push_back(std::move(item));
  }

  std::optional<Ref<T>> find(std::string_view name) const {
    const auto found = refs_.find(name);
    return found == refs_.end() ? std::nullopt : std::optional(found->second);
  }

  Result<Ref<T>> take_known(Words& words) const {
    const Location location = words.location();
    const std::string name = LW_TRY(words.take_name(fmt::format("the name of a {}", kind_)));
    if (const std::optional<Ref<T>> found = find(name)) return *found;
    return error(location, "no {} named '{}' is declared before this line", kind_, name);
  }

 private:
  std::string_view kind_;
  std::vector<T>& list_;
  std::map<std::string, Ref<T>, std::less<>> refs_;
};

struct VirtualFile : Declaration {
  TextBlock text;
};

struct Parser {
  explicit Parser(const std::shared_ptr<const Source>& source) : words(source), script{.source = source} {}
  Parser(const Parser&) = delete;

  Words words;
  Location statement;  // where the current one begins
  Script script;
  std::vector<VirtualFile> virtual_file_list;
  std::set<Ref<Buffer>> sized_as_targets;

  Names<VirtualFile> virtual_files{"virtual file", virtual_file_list};
  Names<Shader> shaders{"shader", script.shaders};
  Names<Struct> structs{"struct", script.structs};
  Names<Buffer> buffers{"buffer", script.buffers};
  Names<Sampler> samplers{"sampler", script.samplers};
  Names<Pipeline> pipelines{"pipeline", script.pipelines};
};

Result<> parse_virtual_file(Parser& parser);
Result<> parse_shader(Parser& parser);
Result<Stage> take_stage(Words& words);
Result<FileName> take_file_name(Words& words);

Result<> parse_struct(Parser& parser);
Result<Scalar> take_scalar_type(Words& words);
Result<DataType> take_data_type(Parser& parser);

Result<> parse_buffer(Parser& parser);
Result<> parse_image(Parser& parser);
Result<> parse_sampler(Parser& parser);

Result<> parse_pipeline(Parser& parser);
Result<> parse_derived_pipeline(Parser& parser);
// False, with no word taken, unless a statement that only a graphics pipeline has is next.
Result<bool> accept_graphics_statement(Parser& parser, Graphics& graphics);
// After "BIND BUFFER name AS", and likewise.
Result<bool> accept_target(Parser& parser, Ref<Buffer> buffer, Pipeline& pipeline);
// Gives the pipeline's targets their size, and makes a colour target if it has none.
Result<> settle_targets(Parser& parser, Pipeline& pipeline);
Result<> take_draw(Parser& parser, Run& run);
Result<CompareOp> take_compare_op(Words& words);

Result<> parse_repeat(Parser& parser);
// Nothing, with no word taken, unless a command is next.
Result<std::optional<Command>> accept_command(Parser& parser);

}  // namespace lanewise::amber
