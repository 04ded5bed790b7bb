// The debugger as an adapter of the Debug Adapter Protocol.
#pragma once

#include "debug/target.h"

namespace lanewise::debug {

struct AdapterHost {
  using Output = std::function<void(std::string_view)>;

  int input = 0;
  int output = 1;
  // From a file and the rest of a command line of `lanewise debug`. What the program prints goes to the output.
  std::function<Result<Target>(const std::string& program, const std::vector<std::string>& arguments,
                               const Output& output)>
      load;
  std::function<int(Failure)> exit_code;
};

// Until the client disconnects. It fails only if the input is not the protocol.
Result<> serve_dap(const AdapterHost& host);

}  // namespace lanewise::debug
