#pragma once

// Paddle2ONNX's command line, from 1.0.6 to 2.1.0, in our own words. docs/migrating.md has the table.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace p2o::cli {

struct Paddle2OnnxRequest {
  enum class Action : uint8_t { kConvert, kHelp, kVersion };

  Action action = Action::kConvert;
  std::vector<std::string> words;  // What follows `p2o-client`.
  std::vector<std::string> notes;  // One for each flag that has nothing left to do.

  // These can be put in our words only once the graph has been read.
  std::vector<std::string> output_names;  // By position.
  bool paddle_fallback = false;
  std::string calibration_file;  // For a quantized model.
};

// `words` start with the program's name, here and below.
bool IsPaddle2OnnxCommand(std::span<char*> words);
// Flags that Paddle2ONNX lacks are passed on. Throws std::invalid_argument.
Paddle2OnnxRequest TranslatePaddle2Onnx(std::span<char*> words);
std::string Paddle2OnnxHelp();

}  // namespace p2o::cli
