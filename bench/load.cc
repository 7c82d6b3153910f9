// Keeps a server busy: each caller sends the model again as soon as it has the reply, until the time is up.
// It prints, as JSON, how long each call took and how much of that it awaited a worker.
//
//   bench-load ADDRESS GRAPH WEIGHTS CALLERS SECONDS

#include <malloc.h>

#include <future>
#include <iostream>

#include "open_model.h"
#include "remote/remote_converter.h"

namespace p2o::bench {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The client has checked each reply's size and checksum by the time that it succeeds.
class DiscardingSink final : public ByteSink {
 public:
  void Write(std::span<const std::byte> /*bytes*/) override {}
};

std::string CallFor(double seconds, const std::string& address, const OpenModel& model) {
  const std::unique_ptr<cli::Converter> converter(P2oNewRemoteConverter(
      {.address = address}, {.on_progress = [](const v1::Progress&) {}, .on_transfer = [](auto...) {}}));
  DiscardingSink sink;
  std::string calls;
  for (const Clock::time_point first = Clock::now(); calls.empty() || SecondsSince(first) < seconds;) {
    const Clock::time_point start = Clock::now();
    const v1::Report report =
        converter->Convert(model.source(), {}, [&](const v1::Artifact&) -> ByteSink& { return sink; });
    const auto queued = std::ranges::find(report.stage_times(), v1::STAGE_QUEUE, &v1::StageTime::stage);
    calls += Format("{}[{},{}]", calls.empty() ? "" : ",", SecondsSince(start), queued->seconds());
  }
  return calls;
}

void Load(const std::string& address, const OpenModel& model, int count, double seconds) {
  const Clock::time_point start = Clock::now();
  std::vector<std::future<std::string>> callers(count);
  for (auto& caller : callers)
    caller = std::async(std::launch::async, [&] { return CallFor(seconds, address, model); });
  std::string calls;
  for (auto& caller : callers) calls += (calls.empty() ? "" : ",") + caller.get();
  std::cout << Format(R"({{"seconds":{},"calls":[{}]}})", SecondsSince(start), calls) << '\n';
}

}  // namespace
}  // namespace p2o::bench

int main(int argc, char** argv) try {
  if (argc != 6) throw std::invalid_argument("usage: bench-load ADDRESS GRAPH WEIGHTS CALLERS SECONDS");
  // As in p2o-client.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  p2o::bench::Load(argv[1], {argv[2], argv[3]}, std::stoi(argv[4]), std::stod(argv[5]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
