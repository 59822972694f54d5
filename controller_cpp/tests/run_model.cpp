// Runs the model of test/offline_cores.py once, and prints its outputs. Arguments: libonnxruntime, and the model.
#include <fstream>
#include <iostream>
#include <sstream>

#include "controllers/policy/model.hpp"

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  std::ostringstream bytes;
  bytes << std::ifstream(arguments[2], std::ios::binary).rdbuf();
  go2::Model model(arguments[1], {.bytes = bytes.str(), .inputs = {{"x", {2}}}, .outputs = {{"y", {2}}}});
  model.load(std::array{3.0F, 4.0F});
  for (const float value : model.run()) std::cout << value << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
