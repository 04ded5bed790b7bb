// The debugger's engine, which the terminal and DAP both drive.
//
// It is the reference device's tool, so the program calls it and it calls its client at each stop. Inside a dispatch it
// goes back along a timeline. To reach an earlier dispatch, or to run another workgroup first, it runs the whole
// program again, which does the same each time.
#pragma once

#include "debug/run.h"

namespace lanewise::debug {

class Client {
 public:
  virtual ~Client() = default;

  // The session can be looked at until this returns.
  virtual Motion on_stop(const Stop& stop) = 0;
  // Called every few milliseconds while the program runs.
  virtual Surroundings::Interruption poll() = 0;
  virtual void on_message(const std::string& text) = 0;
};

class Session : private reference::Tool {
 public:
  Session(Target target, Client& client);

  // From the start to the end. It fails with Failure::cancelled if the client quits.
  Result<> run(bool stops_at_entry);
  // The same, but it first goes to the last stop before the end.
  Result<> run_back_from_end();

  Breakpoints& breakpoints() { return breakpoints_; }
  const std::optional<Choice>& choice() const { return around_.choice; }
  // From now on only its breakpoints count, or with none, those of all. At a stop, Motion::go_to_choice goes there.
  void choose(std::optional<Choice> choice);

  // The rest is for while it is stopped. Invocations are those of the running workgroup, by their local index.

  bool is_stopped() const { return stopped_ != nullptr; }
  const reference::Program& program() const { return *stopped_->launch.loaded.symbols.program; }
  uint32_t focus() const { return focus_; }
  // Steps are then that one's. If one was chosen, this is now.
  void set_focus(uint32_t invocation);
  View view(uint32_t invocation) const { return {stopped_->scene, invocation}; }
  Result<Variable> evaluate(const std::string& text, uint32_t invocation, size_t frame) const;

  // The expression in each lane of an invocation's subgroup, in the scope of its frame.
  struct InLane {
    symbols::Invocation invocation;
    bool is_active = false;
    Result<Variable> value;
  };
  std::vector<InLane> across_lanes(const std::string& text, uint32_t invocation, size_t frame) const;

 private:
  class DebuggedLaunch;

  // Where a pass through the program is heading, before it lets the user have it.
  struct Goal {
    enum class Kind : uint8_t { reach, look_back, find_choice };

    Kind kind = Kind::reach;
    uint64_t dispatch = 0;
    Stop stop = {};                   // where it came from, and for `reach` where it is going
    std::optional<Motion> then = {};  // in place of telling the client
    uint64_t first_launch = 0;
    Location line = {};
    std::optional<std::pair<uint64_t, Stop>> last_seen = {};
  };

  std::unique_ptr<Launch> open(const std::shared_ptr<const reference::Program>& program, const Bindings& bindings,
                               const StageLanes* stage) override;
  std::optional<Pixel> first_pixel() const override;

  Result<> run_passes();
  Result<> run_pass();
  Result<> drive(const Launched& launch, Dispatch dispatch, uint64_t group_count);
  std::optional<Stop> pursue(Run& run, uint64_t dispatch);
  std::optional<Stop> look_back(Run& run, uint64_t dispatch);
  std::nullopt_t go_to_last_seen();
  std::optional<Stop> find_choice(Run& run, const Location& line);
  Motion tell_client(Run& run, Stop& stop);
  std::optional<Stop> move(Run& run, uint64_t dispatch, const Stop& from, Motion motion);
  std::optional<Stop> move_back(Run& run, uint64_t dispatch, const Stop& from, Motion motion);
  std::optional<Stop> go_to_choice(Run& run, uint64_t dispatch, const Stop& from);
  std::nullopt_t run_again(std::optional<Goal> goal, Aim::Kind aim = Aim::Kind::nothing);
  bool needs_checker() const;

  Target target_;
  Client& client_;
  Breakpoints breakpoints_;
  Surroundings around_;
  std::optional<Goal> goal_;
  bool runs_again_ = false;
  bool is_returning_to_start_ = false;
  std::optional<Choice> last_choice_;  // to go back to, if the new one is nowhere
  std::optional<Choice> last_first_;

  // Of one pass.
  std::optional<check::Findings> findings_;
  std::deque<Loaded> loaded_;
  uint64_t launches_ = 0;
  uint64_t dispatches_ = 0;
  bool has_checker_ = false;
  bool has_met_choice_ = false;

  Run* stopped_ = nullptr;
  uint32_t focus_ = 0;
};

// "invocation (1, 2, 3)" or "pixel (1, 2)".
std::string name_of(const Choice& choice);

}  // namespace lanewise::debug
