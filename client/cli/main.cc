#include <malloc.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <string>
#include <tuple>
#include <vector>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/paddle2onnx_command.h"
#include "cli/paddle2onnx_flags.h"

namespace p2o::cli {
namespace {

// The flags of the well-known BERT script come without a command.
bool IsBertScript(std::span<char*> words) {
  return words.size() > 1 && words[1][0] == '-' && std::ranges::any_of(words, [](std::string_view word) {
           return word.starts_with("--tf_checkpoint_path") || word.starts_with("--pytorch_dump_path");
         });
}

ExitCode RunWords(std::span<char*> words) {
  if (IsBertScript(words)) {
    std::string command = "checkpoint";
    std::vector with_command(words.begin(), words.end());
    with_command.insert(with_command.begin() + 1, command.data());
    return RunWords(with_command);
  }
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
  // gRPC's threads outlive main(), so OpenSSL must not free its state at exit.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

  const ExitCode code = p2o::cli::RunWords({argv, static_cast<size_t>(argc)});
  if (!std::cout.flush()) {
    std::cerr << "error: cannot write to standard output\n";
    return static_cast<int>(ExitCode::kNoVerdict);
  }
  return static_cast<int>(code);
}
