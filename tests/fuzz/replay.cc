// Runs a target on some inputs and on seeded mutants of them, without libFuzzer. Each runs in a process of
// its own, under caps on memory and time.

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/sanitized.h"
#include "tests/fuzz/targets.h"

namespace p2o::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr rlim_t kMostBytes = kSanitized ? RLIM_INFINITY : rlim_t{1} << 30;
constexpr rlim_t kMostCpuSeconds = kSanitized ? 120 : 10;
constexpr unsigned kMostSeconds = 600;  // For a hang that uses no CPU.

std::string ReadFile(const fs::path& file) {
  std::string bytes(fs::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::vector<std::string> ReadInputs(std::span<char*> paths) {
  std::vector<fs::path> files;
  for (const fs::path path : paths) {
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    for (const auto& entry : fs::directory_iterator(path)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  std::vector<std::string> inputs(files.size());
  std::ranges::transform(files, inputs.begin(), ReadFile);
  if (inputs.empty()) throw std::invalid_argument("there are no inputs");
  return inputs;
}

class Runner {
 public:
  Runner(const Target& target, fs::path findings) : target_(target), findings_(std::move(findings)) {}

  void Run(const std::string& name, std::string_view input) {
    verdict_[0] = '\0';
    const pid_t child = fork();
    if (child == 0) RunHere(input);
    int status = 0;
    rusage usage{};
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) throw IoError("run an input");
    peak_kib_ = std::max(peak_kib_, usage.ru_maxrss);
    longest_ms_ = std::max(longest_ms_, ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000) +
                                            ((usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000));
    if (status == 0) {
      ++verdicts_[verdict_.data()];
      return;
    }
    ++failures_;
    const fs::path file = findings_ / Format("{}-{}", target_.name, name);
    fs::create_directories(findings_);
    std::ofstream(file, std::ios::binary) << input;
    const char* cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : verdict_.data();
    std::cout << Format("FAILED {}: {}\n", file.native(), cause) << std::flush;
  }

  bool Report() const {
    int64_t total = failures_;
    for (const auto& [verdict, count] : verdicts_) {
      std::cout << Format("{:8} {}\n", count, verdict);
      total += count;
    }
    std::cout << Format("{}: {} of {} inputs failed. The most that one took: {} MiB, {} ms of CPU\n",
                        target_.name, failures_, total, peak_kib_ / 1024, longest_ms_);
    return failures_ == 0;
  }

 private:
  [[noreturn]] void RunHere(std::string_view input) const {
    const auto cap = [](auto resource, rlim_t soft, rlim_t hard) {
      const rlimit limit{soft, hard};
      if (soft != RLIM_INFINITY && setrlimit(resource, &limit) != 0) throw IoError("set a limit");
    };
    const auto end = [&](int code, std::string_view verdict) {
      verdict_[verdict.copy(verdict_.data(), verdict_.size() - 1)] = '\0';
      _exit(code);
    };
    try {
      cap(RLIMIT_AS, kMostBytes, kMostBytes);
      cap(RLIMIT_CPU, kMostCpuSeconds, kMostCpuSeconds + 1);
      cap(RLIMIT_CORE, 0, 0);
      alarm(kMostSeconds);
      end(0, target_.run(input));
    } catch (const std::exception& error) {
      end(1, error.what());
    }
    std::unreachable();
  }

  static std::span<char> SharedMemory(size_t size) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw IoError("map memory");
    return {static_cast<char*>(memory), size};
  }

  const Target& target_;
  fs::path findings_;
  std::span<char> verdict_ = SharedMemory(1024);  // What the child says.
  std::map<std::string, int64_t> verdicts_;
  int64_t failures_ = 0;
  int64_t peak_kib_ = 0;
  int64_t longest_ms_ = 0;
};

bool Replay(std::span<char*> arguments) {
  if (arguments.size() < 6)
    throw std::invalid_argument("usage: fuzz_replay TARGET MUTANTS FIRST_SEED FINDINGS_FOLDER INPUT...");
  const Target& target = TargetNamed(arguments[1]);
  const uint64_t mutants = std::stoull(arguments[2]);
  const uint64_t first_seed = std::stoull(arguments[3]);
  const std::vector<std::string> inputs = ReadInputs(arguments.subspan(5));
  // Builds the engine's tables, which would otherwise cost each child more than its input does.
  TargetNamed("pipeline").run(ReadFile(P2O_SOURCE_DIR "/examples/tiny-cnn/inference.json"));
  Runner runner(target, arguments[4]);
  for (size_t i = 0; i < inputs.size(); ++i) runner.Run(Format("input-{}", i), inputs[i]);
  for (uint64_t seed = first_seed; seed < first_seed + mutants; ++seed) {
    Random random(seed);
    const std::string& input = random.Pick(inputs);
    const std::string& donor = random.Pick(inputs);
    const bool changes_bytes = !target.mutate || random.OneIn(8);
    runner.Run(Format("mutant-{}", seed),
               changes_bytes ? MutateBytes(input, random) : target.mutate(input, donor, random));
  }
  return runner.Report();
}

}  // namespace
}  // namespace p2o::fuzz

int main(int argc, char** argv) {
  try {
    return p2o::fuzz::Replay({argv, static_cast<size_t>(argc)}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
