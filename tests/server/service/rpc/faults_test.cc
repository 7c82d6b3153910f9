// Disks that fail and processes that die.

#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "engine/base/error.h"
#include "engine/base/sanitized.h"
#include "tests/client/cli/client.h"
#include "tests/server/service/harness/archives.h"
#include "tests/server/service/harness/faulty_disk.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

auto NamesTheDisksError() { return AnyOf(HasSubstr("Input/output error"), HasSubstr("No space left")); }

// Leaves the call's job running, inside its first read.
void StartHeldJob(const FaultyDisk& disk, Caller::Call& call) {
  disk.Hold();
  call.Send(ConvertRequests(TinyCnn()));
  call.CloseUpload();
  ASSERT_TRUE(Eventually([&] { return disk.is_holding_a_job(); }));
}

TEST(Faults, EachReadAndWriteOfTheServerMayFail) {
  const FaultyDisk disk;
  const ServerProcess server({}, disk.environment());
  const Caller caller(server.address());
  for (const Files& files : {TinyCnn(), Files{{"model", MakeArchive(".zip", Entries(TinyCnn()))}}}) {
    for (int nth = 1;; ++nth) {
      disk.Fail(nth);
      const Outcome outcome = caller.Convert(ConvertRequests(files));
      if (!disk.has_failed()) {
        EXPECT_TRUE(outcome.model == EngineBytes(TinyCnn()));
        EXPECT_GT(nth, 10);
        break;
      }
      ASSERT_EQ(outcome.verdict(), "UNAVAILABLE IO_ERROR") << nth << ": " << outcome.message;
      EXPECT_THAT(outcome.message, NamesTheDisksError());
    }
  }
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(RealClient, EachOfItsReadsAndWritesMayFail) {
  const FaultyDisk disk;
  const ServerProcess server;
  const TempFolder folder;
  WriteFolder(folder / "model", AddModel(4));
  for (const std::string& address : {std::string(), server.address()}) {
    WriteFile(folder / "out/model.onnx", "old");
    for (int nth = 1;; ++nth) {
      disk.Fail(nth);
      const Result result = RunToEnd(ClientLaunch(
          folder, {"convert", "model", "-o", "out/model.onnx", "--server", address}, disk.environment()));
      if (!disk.has_failed()) {
        EXPECT_TRUE(ReadFolder(folder / "out") == (Files{{"model.onnx", EngineBytes(AddModel(4))}}));
        EXPECT_GT(nth, 3);
        break;
      }
      ASSERT_EQ(result.code, 3) << nth << ": " << result.err;
      EXPECT_THAT(result.err, NamesTheDisksError());
      ASSERT_EQ(ReadFolder(folder / "out"), (Files{{"model.onnx", "old"}})) << nth;
    }
  }
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Faults, AServerThatIsKilledLeavesNothing) {
  const FaultyDisk disk;
  const TempFolder spool;
  ServerProcess server({"--spool-dir", spool.path()}, disk.environment());
  const Caller caller(server.address());
  Caller::Call call(caller);
  StartHeldJob(disk, call);
  std::vector<pid_t> children = server.Workers();
  children.append_range(server.Forks());
  server.Signal(SIGKILL);
  server.Wait();
  EXPECT_EQ(ReadFolder(spool.path()), Files());
  for (const pid_t child : children) EXPECT_TRUE(Eventually([&] { return OpenFiles(child).empty(); }));
}

TEST(Faults, ACancelledJobFreesItsWorker) {
  const FaultyDisk disk;
  const ServerProcess server({"--workers=1"}, disk.environment());
  const Caller caller(server.address());
  Caller::Call call(caller);
  StartHeldJob(disk, call);
  call.Cancel();
  ASSERT_TRUE(Eventually([&] { return !server.Logged("request").empty(); }));
  if (!IsolatesProcesses()) disk.Release();  // A thread cannot be stopped inside a read.
  EXPECT_TRUE(server.BecomesIdle());
  disk.Release();
  EXPECT_EQ(caller.Convert(ConvertRequests(TinyCnn())).verdict(), "OK");
  EXPECT_EQ(server.Metric("p2o_worker_crashes_total"), 0);
}

TEST(Faults, ARunningJobOutlivesItsConnectionsAge) {
  const FaultyDisk disk;
  const ServerProcess server({"--max-connection-age=0.5"}, disk.environment());
  const Caller caller(server.address());
  Caller::Call call(caller);
  StartHeldJob(disk, call);
  // A call's line may reach the log after its reply.
  caller.GetCapabilities();
  ASSERT_TRUE(Eventually([&] { return !server.Logged("request").empty(); }));
  const auto peer_of_a_new_call = [&] {
    caller.GetCapabilities();
    return server.Logged("request").back().at("peer");
  };
  const std::string first = server.Logged("request").front().at("peer");
  EXPECT_TRUE(Eventually([&] { return peer_of_a_new_call() != first; }));
  disk.Release();
  EXPECT_EQ(call.Finish().verdict(), "OK");
}

TEST(Faults, ARunningJobOutlivesASignalToTheWholeService) {
  const FaultyDisk disk;
  ServerProcess server({"--shutdown-timeout=120"}, disk.environment());
  const Caller caller(server.address());
  Caller::Call call(caller);
  StartHeldJob(disk, call);
  for (const pid_t worker : server.Workers()) kill(-worker, SIGTERM);  // Its fork too.
  server.Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return !server.Logged("draining").empty(); }));
  disk.Release();
  EXPECT_TRUE(call.Finish().model == EngineBytes(TinyCnn()));
  EXPECT_EQ(server.Wait(), 0) << server.err();
}

TEST(Faults, TheServerStopsThoughAJobDoesNot) {
  const FaultyDisk disk;
  ServerProcess server({"--shutdown-timeout=0.1"}, disk.environment());
  const Caller caller(server.address());
  Caller::Call call(caller);
  StartHeldJob(disk, call);
  server.Signal(SIGTERM);
  EXPECT_EQ(call.Finish().verdict(), "UNAVAILABLE SERVER_STOPPING");
  EXPECT_EQ(server.Wait(), 0) << server.err();
}

TEST(Isolation, ADeadForkOrWorkerFailsOnlyItsOwnCall) {
  for (const bool kills_worker : {false, true}) {
    const FaultyDisk disk;
    const ServerProcess server({}, disk.environment());
    const Caller caller(server.address());
    Caller::Call doomed(caller);
    StartHeldJob(disk, doomed);
    const pid_t victim = (kills_worker ? server.Workers() : server.Forks()).at(0);
    Caller::Call bystander(caller);
    StartHeldJob(disk, bystander);

    kill(victim, SIGKILL);
    const Outcome outcome = doomed.Finish();
    EXPECT_EQ(outcome.verdict(), "INTERNAL WORKER_DIED");
    EXPECT_THAT(outcome.message, HasSubstr("signal 9"));
    disk.Release();
    EXPECT_TRUE(bystander.Finish().model == EngineBytes(TinyCnn()));
    for (int i = 0; i < 2; ++i) EXPECT_EQ(caller.Convert(ConvertRequests(TinyCnn())).verdict(), "OK");
    EXPECT_EQ(server.Metric("p2o_worker_crashes_total"), 1);
    EXPECT_TRUE(server.BecomesIdle());
  }
}

TEST(Isolation, NoProcessServesTwoCalls) {
  const FaultyDisk disk;
  const ServerProcess server({"--workers=1"}, disk.environment());
  const Caller caller(server.address());
  std::set<pid_t> forks;
  for (int i = 0; i < 3; ++i) {
    Caller::Call call(caller);
    StartHeldJob(disk, call);
    const pid_t fork = server.Forks().at(0);
    EXPECT_TRUE(forks.insert(fork).second);
    EXPECT_THAT(OpenFiles(server.Workers().at(0)), testing::Not(testing::Contains(HasSubstr("p2o-spool-"))));
    EXPECT_THAT(ReadFile(Format("/proc/{}/maps", fork)),
                testing::AllOf(HasSubstr("libonnx"), testing::Not(HasSubstr("grpc"))));
    disk.Release();
    EXPECT_EQ(call.Finish().verdict(), "OK");
    EXPECT_TRUE(Eventually([&] { return kill(fork, 0) != 0; }));
  }
}

TEST(Isolation, ADeathWhileIdleFailsNoCall) {
  v1::ConvertOptions options;
  options.set_sha256(true);  // OpenSSL starts up in a process that can open no file.
  for (const bool kills_worker : {true, false}) {
    const ServerProcess server({"--workers=1"});
    const pid_t fork = server.Forks().at(0);
    kill(kills_worker ? server.Workers().at(0) : fork, SIGKILL);
    ASSERT_TRUE(Eventually([&] { return OpenFiles(fork).empty(); }));
    const Outcome outcome = Caller(server.address()).Convert(ConvertRequests(TinyCnn(), options));
    ASSERT_EQ(outcome.verdict(), "OK") << outcome.message;
    EXPECT_EQ(outcome.responses.back().report().artifacts(0).sha256().size(), 64U);
    EXPECT_EQ(server.Metric("p2o_worker_crashes_total"), 1);
  }
}

TEST(Isolation, ATimeoutFreesAWorkerThatHasBeenStopped) {
  const ServerProcess server({"--workers=1", "--job-timeout=2"});
  const Caller caller(server.address());
  kill(-server.Workers().at(0), SIGSTOP);
  EXPECT_EQ(caller.Convert(ConvertRequests(TinyCnn())).verdict(), "RESOURCE_EXHAUSTED TIME_LIMIT");
  EXPECT_TRUE(server.BecomesIdle());
  EXPECT_THAT(server.Workers(), testing::IsEmpty());
}

TEST(Isolation, AServerWithoutItsWorkerDoesNotStart) {
  const TempFolder folder;
  Launch launch = ServerLaunch();
  std::filesystem::copy_file(launch.command[0], folder / "p2o-server");
  launch.command[0] = folder / "p2o-server";
  const Result result = RunToEnd(launch);
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.err, HasSubstr("beside p2o-server"));
}

TEST(Isolation, AForkReadsNamesOutsideAsciiInAZip) {
  const ServerProcess server;
  std::vector<Entry> entries = Entries(TinyCnn(), "检测/");
  entries.append_range(Entries(AddModel(4), "识别/"));
  Requests requests = ConvertRequests({{"model.zip", MakeArchive(".zip", entries)}});
  requests[0].mutable_header()->set_graph_file("识别");
  const Outcome outcome = Caller(server.address()).Convert(requests);
  EXPECT_TRUE(outcome.model == EngineBytes(AddModel(4))) << outcome.message;
}

TEST(Isolation, AForkHasOnlyItsJobsSpools) {
  const FaultyDisk disk;
  std::vector<std::string> environment = disk.environment();
  environment.emplace_back("PASSWORD=secret");
  const ServerProcess server({"--workers=1"}, environment);
  const Caller caller(server.address());
  Caller::Call other(caller);
  other.Send({ConvertRequests(TinyCnn())[0]});
  // The worker to look at is a replacement, which starts while the server has sockets and spools open.
  kill(-server.Workers().at(0), SIGKILL);
  Caller::Call call(caller);
  StartHeldJob(disk, call);

  const pid_t child = server.Forks().at(0);
  const auto spool = HasSubstr("p2o-spool-");
  EXPECT_THAT(OpenFiles(child),
              testing::ElementsAre(HasSubstr("socket:"), "/dev/null",
                                   HasSubstr(kSanitized ? "err" : "/dev/null"), spool, spool, spool));
  EXPECT_THAT(ReadFile(Format("/proc/{}/environ", child)), testing::Not(HasSubstr("secret")));
  if (!kSanitized) {
    EXPECT_THAT(ReadFile(Format("/proc/{}/status", child)), HasSubstr("Seccomp:\t2"));
  }
}

TEST(Isolation, AJobPastItsMemoryIsRefused) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer needs unlimited address space";
  const ServerProcess server({"--workers=1", "--max-job-memory-bytes=64MiB"});
  const Caller caller(server.address());
  Files files = TinyCnn();
  files["inference.json"].append(16 << 20, ' ');
  const Outcome outcome = caller.Convert(ConvertRequests(files));
  EXPECT_EQ(outcome.verdict(), "RESOURCE_EXHAUSTED MEMORY_LIMIT") << outcome.message;
  // Weights need none.
  EXPECT_EQ(caller.Convert(ConvertRequests(AddModel(20'000'000))).verdict(), "OK");
}

}  // namespace
}  // namespace p2o::test
