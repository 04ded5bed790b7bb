// The ports, by the names of their jobs.
#pragma once

#include <map>
#include <string>

#include "job.h"

namespace ports {

struct Workload {
  void (*fill)(const Job&);  // does what the job's earlier RUNs do
  void (*run)(const Job&);
};

const std::map<std::string, Workload>& workloads();

}  // namespace ports
