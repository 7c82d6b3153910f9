// Servers under load. These take longer than the rest, so only `./dev test --full` runs them.

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <thread>

#include "engine/base/error.h"
#include "tests/client/cli/client.h"
#include "tests/server/service/harness/archives.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

struct Sample {
  Files files;
  Requests requests;
  std::string expected;
};

std::vector<Sample> Samples() {
  std::vector<Sample> samples;
  v1::ConvertOptions options;
  for (const Files& files : {TinyCnn(), TinyCnn("pdmodel"), TinyCnn("fluid"), TinyCnn("fluid-combined"),
                             AddModel(50'000), AddModel(1'000'000)}) {
    options.set_opset(11 + static_cast<int>(samples.size()));
    samples.push_back({files, ConvertRequests(files, options), EngineBytes(files, options)});
  }
  const Files zipped = {{"model.zip", MakeArchive(".zip", Entries(TinyCnn()))}};
  samples.push_back({zipped, ConvertRequests(zipped), EngineBytes(TinyCnn())});
  return samples;
}

// Sends a corrupt request, or abandons a sound one.
void Misbehave(const Caller& caller, const Sample& sample, int way) {
  Requests requests = sample.requests;
  if (way == 0) {
    for (v1::ConvertRequest& request : requests) {
      if (!request.has_chunk()) continue;
      std::string data(request.chunk().data());
      std::ranges::reverse(data);
      request.mutable_chunk()->set_data(data);
    }
    EXPECT_EQ(caller.Convert(requests).code, "INVALID_ARGUMENT");
  } else if (way == 1) {
    requests.back().mutable_chunk()->set_crc32c(0);
    EXPECT_EQ(caller.Convert(requests).code, "DATA_LOSS");
  } else if (way == 2) {
    requests.pop_back();
    EXPECT_EQ(caller.Convert(requests).code, "INVALID_ARGUMENT");
  } else {  // During the upload, in the queue, or later.
    Caller::Call call(caller);
    call.Send(requests);
    if (way > 3) call.CloseUpload();
    if (way > 4) usleep(way * 20'000);
    call.Cancel();
  }
}

void SendMixedRequests(const ServerProcess& server, const std::vector<Sample>& samples, int total) {
  constexpr int kClients = 64;
  std::atomic<int> next = 0;
  std::vector<std::jthread> clients;
  clients.reserve(kClients);
  for (int i = 0; i < kClients; ++i) {
    clients.emplace_back([&] {
      const Caller caller(server.address());
      for (int n = next++; n < total; n = next++) {
        const Sample& sample = samples[n % samples.size()];
        if (n % 10 == 0) {
          Misbehave(caller, sample, n / 10 % 8);
        } else if (n % 10 == 1) {
          EXPECT_EQ(caller.Inspect(sample.files).inspection.inputs_size(), 1) << n;
        } else {
          const Outcome outcome = caller.Convert(sample.requests);
          EXPECT_TRUE(outcome.code == "OK" && outcome.model == sample.expected)
              << n << ": " << outcome.message;
        }
      }
    });
  }
}

struct Holdings {
  double mebibytes;
  size_t descriptors;
};

Holdings AtRest(const ServerProcess& server) {
  EXPECT_TRUE(server.BecomesIdle());
  sleep(3);  // An idle server returns its memory once a second.
  const size_t descriptors = OpenFiles(server.pid()).size();  // First, as a scrape has one of its own.
  const double mebibytes = server.Metric("p2o_process_resident_memory_bytes") / (1 << 20);
  std::cout << Format("at rest: {:.1f} MiB, {} descriptors\n", mebibytes, descriptors);
  return {.mebibytes = mebibytes, .descriptors = descriptors};
}

TEST(Endurance, SixtyFourClientsLeaveTheServerAsItWas) {
  const std::vector<Sample> samples = Samples();
  // An abandoned call keeps its place until the server hears, when its client has already begun the next.
  ServerProcess server({"--max-queue=128"});
  const Holdings cold = AtRest(server);
  SendMixedRequests(server, samples, 200);  // The first calls load code and ONNX's schemas.
  const Holdings before = AtRest(server);
  const char* rounds = std::getenv("P2O_ROUNDS");  // More of them tell a leak from the heap's slack.
  for (int left = rounds != nullptr ? std::stoi(rounds) : 1; left > 0; --left) {
    SendMixedRequests(server, samples, 2000);
    const Holdings after = AtRest(server);
    EXPECT_LT(after.mebibytes, before.mebibytes + 12);  // A heap may keep 8 MiB at its top.
    // The second worker starts on demand, and has a socket to itself and one to its fork.
    EXPECT_LE(after.descriptors, cold.descriptors + (IsolatesProcesses() ? 2 : 0));
  }
  EXPECT_EQ(server.Metric("p2o_worker_crashes_total"), 0);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait(), 0);
}

TEST(Endurance, NoClientFailsWhileServersRestartAndOneIsKilled) {
  std::array<std::optional<ServerProcess>, 3> servers;
  // Clients connect from 127.0.0.1, and there one of them could take a port while its server restarts.
  for (std::optional<ServerProcess>& server : servers)
    server.emplace(std::vector<std::string>{"--listen", "127.0.0.2:0"});
  const std::string addresses =
      Format("ipv4:{},{},{}", servers[0]->address(), servers[1]->address(), servers[2]->address());
  const Files files = AddModel(4'000'000);
  const std::string expected = EngineBytes(files);
  const TempFolder model;
  WriteFolder(model.path(), files);

  std::atomic<int> conversions = 0;
  std::vector<std::jthread> clients(8);
  for (std::jthread& client : clients) {
    client = std::jthread([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++conversions) {
        const TempFolder out;
        const Result result =
            RunToEnd(ClientLaunch(out, {"convert", model.path(), "-o", "model.onnx", "--server", addresses}));
        ASSERT_EQ(result.code, 0) << result.err;
        ASSERT_TRUE(ReadFile(out / "model.onnx") == expected);
      }
    });
  }

  int turn = 0;
  for (const int signal : {SIGTERM, SIGTERM, SIGTERM, SIGKILL}) {
    std::optional<ServerProcess>& server = servers.at(turn++ % servers.size());
    ASSERT_TRUE(
        Eventually([&] { return server->Logged("request").size() >= 10 && server->OpenSpools() > 0; }));
    server->Signal(signal);
    EXPECT_EQ(server->Wait(), signal == SIGTERM ? 0 : 128 + signal);
    const std::string address = server->address();
    server.emplace(std::vector<std::string>{"--listen", address});
  }
  EXPECT_TRUE(Eventually([&] { return servers[0]->Logged("request").size() >= 10; }));
  clients.clear();
  std::cout << conversions << " conversions\n";
}

}  // namespace
}  // namespace p2o::test
