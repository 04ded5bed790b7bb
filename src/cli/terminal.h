// Standard output and error, and a line of progress that gets out of their way. Any thread may call these.
#pragma once

#include <functional>
#include <string_view>

namespace lanewise::cli {

void print(std::string_view text);
void print_error(std::string_view text);
bool output_was_lost();

// While it lasts, print() gives its text to the receiver.
class DivertedOutput {
 public:
  using Receiver = std::function<void(std::string_view)>;

  explicit DivertedOutput(Receiver receiver);
  ~DivertedOutput();
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;

 private:
  Receiver previous_;
};

// Whether standard error is a terminal that can redraw a line.
bool can_show_progress();
// Replaces the line of progress, which an empty text removes.
void show_progress(std::string_view text);

}  // namespace lanewise::cli
