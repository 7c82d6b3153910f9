#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/flag_spelling.h"
#include "cli/server_choice.h"
#include "p2o/v1/checkpoint.pb.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

enum class ExitCode : uint8_t { kDone = 0, kRefused = 1, kUsage = 2, kNoVerdict = 3 };

enum class Command : uint8_t { kConvert, kInspect, kVerify, kCheckpoint };

struct Arguments {
  Command command = Command::kConvert;
  std::string model;  // Or the checkpoint to convert.
  std::string params;
  std::string weights;
  std::string output;
  std::string calibration_file;
  bool force = false;
  std::vector<std::string> metadata_files;  // Already read into the options.
  v1::ConvertOptions options;
  v1::CheckpointOptions checkpoint_options;
  std::string bert_config_file;  // Already read into those.
  bool list_tensors = false;
  std::string against;
  bool half = false;
  std::optional<double> tolerance;
  bool json = false;
  Dialect dialect = Dialect::kOwn;
  ServerChoice server;
  std::optional<double> timeout_seconds;
};

// If there is nothing to run, it has printed the help, the version or the mistake, and gives the exit code.
std::expected<Arguments, ExitCode> ParseArguments(std::span<char*> words);

// Prints JSON too, if the words ask for it.
void PrintUsageError(std::span<char*> words, const std::string& message, const std::string& remedy);

}  // namespace p2o::cli
