// Sends a model again and again as a polite caller, which never retries, beside one rude caller that has many
// calls open. It prints, as JSON, what became of the polite calls. The server needs the tokens "polite" and
// "rude".
//
//   bench-fairness ADDRESS GRAPH WEIGHTS none|idles|trickles|floods|never-reads POLITE_CALLS

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <atomic>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <thread>

#include "open_model.h"
#include "p2o/v1/converter_service.grpc.pb.h"
#include "service/chunks/chunks.h"
#include "service/jobs/clock.h"

namespace p2o::bench {
namespace {

using service::Clock;
using service::Seconds;
using Requests = std::vector<v1::ConvertRequest>;
using Stub = v1::ConverterService::Stub;

constexpr int kRudeCalls = 300;  // More than a server allows by default.
constexpr int kRudeConnections = 4;
constexpr std::chrono::seconds kLongestRun{120};

Requests RequestsFor(const FileSet& files, int64_t chunk_bytes) {
  Requests requests(1);
  for (const std::string& name : files.Names()) {
    const SharedBytes bytes = files.Find(name);
    v1::FileInfo& file = *requests[0].mutable_header()->add_files();
    file.set_name(name);
    file.set_size(bytes->size());
    for (int64_t offset = 0; offset < bytes->size(); offset += chunk_bytes) {
      v1::Chunk& chunk = *requests.emplace_back().mutable_chunk();
      chunk.set_file_name(name);
      chunk.set_offset(offset);
      chunk.set_data(service::ReadChunk(*bytes, offset, std::min(chunk_bytes, bytes->size() - offset)));
    }
  }
  return requests;
}

std::unique_ptr<Stub> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);  // Or gRPC would take in a reply that is never read.
  return v1::ConverterService::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
}

// Returns false if `stop` came first.
bool Pause(Seconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

// Gives the report, or nothing if the call failed.
std::optional<v1::Report> Call(Stub& stub, const Requests& requests, std::string_view manner,
                               const std::stop_token& stop) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kLongestRun);
  context.AddMetadata("authorization", manner == "polite" ? "Bearer polite" : "Bearer rude");
  const auto stream = stub.Convert(&context);
  const std::stop_callback on_stop(stop, [&] { context.TryCancel(); });
  bool is_open = true;
  for (const v1::ConvertRequest& request : requests) {
    is_open =
        stream->Write(request) && manner != "idles" && (manner != "trickles" || Pause(Seconds(1), stop));
    if (!is_open) break;
  }
  if (is_open) stream->WritesDone();
  v1::ConvertResponse response;
  std::optional<v1::Report> report;
  while (stream->Read(&response)) {
    if (response.has_report()) report = response.report();
    if (response.has_artifact() && manner == "never-reads") Pause(kLongestRun, stop);
  }
  return stream->Finish().ok() ? report : std::nullopt;
}

void Compete(const std::string& address, const OpenModel& model, const std::string& manner,
             int polite_calls) {
  const Requests requests = RequestsFor(*model.source().files, service::kChunkBytes);
  const Requests crumbs = RequestsFor(*model.source().files, 64 << 10);
  std::vector<std::unique_ptr<Stub>> connections(kRudeConnections);
  for (auto& connection : connections) connection = Connect(address);

  std::mutex mutex;
  double longest_job = 0;
  std::atomic<int> refusals = 0;
  const auto note = [&](const v1::Report& report) {
    double seconds = 0;
    for (const v1::StageTime& time : report.stage_times())
      seconds += time.stage() == v1::STAGE_QUEUE ? 0 : time.seconds();
    const std::scoped_lock lock(mutex);
    longest_job = std::max(longest_job, seconds);
  };
  std::vector<std::jthread> rude(manner == "none" ? 0 : kRudeCalls);
  for (size_t i = 0; i < rude.size(); ++i) {
    rude[i] = std::jthread([&, i](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const auto report =
            Call(*connections[i % kRudeConnections], manner == "trickles" ? crumbs : requests, manner, stop);
        if (report) {
          note(*report);
        } else {
          ++refusals;
          Pause(Seconds(1), stop);
        }
      }
    });
  }
  // Unread replies take longest to fill a server, as each needs a job first.
  if (!rude.empty()) std::this_thread::sleep_for(Seconds(manner == "never-reads" ? 20 : 3));

  const std::unique_ptr<Stub> stub = Connect(address);
  std::string calls;
  for (int i = 0; i < polite_calls; ++i) {
    const Clock::time_point start = Clock::now();
    const std::optional<v1::Report> report = Call(*stub, requests, "polite", {});
    if (!report) continue;
    note(*report);
    calls += Format("{}[{},{}]", calls.empty() ? "" : ",", service::SecondsSince(start),
                    report->stage_times(0).seconds());
  }
  const int refused = refusals;
  for (std::jthread& thread : rude) thread.request_stop();
  rude.clear();
  std::cout << Format(R"({{"served":[{}],"longest_job":{},"rude_refusals":{}}})", calls, longest_job, refused)
            << '\n';
}

}  // namespace
}  // namespace p2o::bench

int main(int argc, char** argv) try {
  if (argc != 6)
    throw std::invalid_argument("usage: bench-fairness ADDRESS GRAPH WEIGHTS MANNER POLITE_CALLS");
  p2o::bench::Compete(argv[1], {argv[2], argv[3]}, argv[4], std::stoi(argv[5]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
