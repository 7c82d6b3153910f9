#include <malloc.h>

#include <csignal>
#include <iostream>
#include <tuple>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/paddle2onnx_command.h"
#include "cli/paddle2onnx_flags.h"

namespace p2o::cli {
namespace {

ExitCode RunWords(std::span<char*> words) {
  if (IsPaddle2OnnxCommand(words)) return RunPaddle2Onnx(words);
  const auto arguments = ParseArguments(words);
  return arguments ? Run(*arguments) : arguments.error();
}

}  // namespace
}  // namespace p2o::cli

int main(int argc, char** argv) {
  using p2o::cli::ExitCode;
  // A limit on file size then fails the write, and the partial file is removed.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // Otherwise glibc returns each chunk's buffer to the kernel, and a transfer faults it in again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  // Each heap keeps such buffers, and each of gRPC's threads would get a heap of its own.
  mallopt(M_ARENA_MAX, 2);

  const ExitCode code = p2o::cli::RunWords({argv, static_cast<size_t>(argc)});
  if (!std::cout.flush()) {
    std::cerr << "error: cannot write to standard output\n";
    return static_cast<int>(ExitCode::kNoVerdict);
  }
  return static_cast<int>(code);
}
