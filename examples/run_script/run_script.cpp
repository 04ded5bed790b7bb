// Runs normalize.rs on a few numbers: run_script normalize.rs [DEVICE]
#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <lanewise/script.h>

template <typename T>
T checked(lanewise::Result<T> result) {
  if (result) return std::move(result).value();
  std::cerr << result.error().to_string();
  std::exit(1);
}

int main(int count, char** arguments) {
  if (count < 2) return 2;
  const std::array<float, 3> values = {1, -8, 4};

  auto script = checked(lanewise::Script::load(arguments[1], {.device = count > 2 ? arguments[2] : "cpu"}));
  const lanewise::Allocation from = checked(script.allocate(sizeof(float), values.size()));
  const lanewise::Allocation to = checked(script.allocate(sizeof(float), values.size()));
  std::ranges::copy(values, from.as<float>().begin());
  checked(script.invoke("normalise", {from, to}));
  checked(script.launch("apply", {to}, to));

  for (const float value : to.as<float>()) std::cout << value << "\n";
}
