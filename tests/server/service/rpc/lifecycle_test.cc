// How the server starts and stops, and what calls hold while they last.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;

TEST(Load, AFullQueueIsUnavailableUntilACallIsCancelled) {
  const ServerProcess server({"--max-queue", "1"});
  const Caller caller(server.address());
  const Requests requests = ConvertRequests(TinyCnn());
  Caller::Call stalled(caller);
  stalled.Send({requests[0], requests[1]});
  ASSERT_TRUE(Eventually([&] { return server.Metric("p2o_spool_bytes") > 0; }));

  const Outcome refused = caller.Convert(requests);
  EXPECT_EQ(refused.code, "UNAVAILABLE");
  EXPECT_EQ(refused.error_info.reason(), "SERVER_BUSY");
  EXPECT_GT(refused.retry_info.retry_delay().seconds(), 0);

  stalled.Cancel();
  EXPECT_TRUE(server.BecomesIdle());
  EXPECT_EQ(caller.Convert(requests).code, "OK");
}

TEST(Load, SlowClientsHoldNoWorker) {
  const ServerProcess server({"--workers", "1"});
  const Caller caller(server.address());
  const Files large = AddModel(4'000'000);
  const Requests requests = ConvertRequests(large);
  Caller::Call uploading(caller);
  uploading.Send({requests[0], requests[1]});
  Caller::Call not_reading(caller);
  not_reading.Send(requests);
  not_reading.CloseUpload();

  const Caller other(server.address());
  EXPECT_EQ(other.Convert(ConvertRequests(TinyCnn())).code, "OK");
  EXPECT_TRUE(server.Reaches("p2o_busy_workers", 0));
  EXPECT_TRUE(Eventually([&] { return server.OpenSpools() == 3; }));  // Each call's input, and one's output.
  EXPECT_TRUE(not_reading.Finish().model == EngineBytes(large));
}

TEST(Load, CallsCancelledAtAnyPointLeaveNothingBehind) {
  ServerProcess server({"--workers", "1"});
  const Caller caller(server.address());
  const Requests requests = ConvertRequests(AddModel(300'000));
  for (int delay = 0; delay < 40; ++delay) {
    Caller::Call call(caller);
    call.Send(requests);
    if (delay > 0) call.CloseUpload();
    usleep(delay * delay * 10);
    call.Cancel();
  }
  EXPECT_EQ(caller.Convert(requests).code, "OK");
  EXPECT_TRUE(server.BecomesIdle());
  EXPECT_GT(server.Metric(R"(p2o_requests_total{backend="onnxruntime",code="CANCELLED",rpc="Convert"})"), 0);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait(), 0) << server.err();
}

TEST(Load, ADeadlineEndsAStalledUpload) {
  const ServerProcess server;
  const Caller caller(server.address());
  Caller::Call call(caller, std::chrono::milliseconds(300));
  call.Send({ConvertRequests(TinyCnn())[0]});
  EXPECT_EQ(call.Finish().code, "DEADLINE_EXCEEDED");
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Load, ASpoolThatFailsIsUnavailable) {
  const TempFolder spool;
  const ServerProcess server({"--spool-dir", spool.path()});
  const Caller caller(server.address());
  EXPECT_EQ(caller.Convert(ConvertRequests(TinyCnn())).code, "OK");
  ASSERT_TRUE(std::filesystem::remove(spool.path()));
  const Outcome outcome = caller.Convert(ConvertRequests(TinyCnn()));
  EXPECT_EQ(outcome.code, "UNAVAILABLE");
  EXPECT_EQ(outcome.error_info.reason(), "IO_ERROR");
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Shutdown, FinishesCallsThatHaveBegunAndTakesNoMore) {
  ServerProcess server({"--shutdown-timeout", "120"});
  const Caller caller(server.address());
  const Requests requests = ConvertRequests(TinyCnn());
  Caller::Call call(caller);
  call.Send({requests[0]});
  ASSERT_TRUE(server.Reaches("p2o_queue_length", 1));
  server.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return Caller(server.address()).Convert(requests).code == "UNAVAILABLE"; }));

  call.Send({requests.begin() + 1, requests.end()});
  call.CloseUpload();
  EXPECT_TRUE(call.Finish().model == EngineBytes(TinyCnn()));
  EXPECT_EQ(server.Wait(), 0) << server.err();
}

TEST(Shutdown, FailsReadinessWhileItStillTakesCalls) {
  const ServerProcess server({"--health-listen", "127.0.0.1:0", "--shutdown-delay", "600"});
  const Caller caller(server.address());
  const Caller probe(server.health_address());
  const std::string check = "/grpc.health.v1.Health/Check";
  const std::string service = "\x0a\x17p2o.v1.ConverterService";
  const std::string serving = "\x08\x01";
  const std::string not_serving = "\x08\x02";
  EXPECT_EQ(probe.Exchange(check, service), serving);
  EXPECT_EQ(probe.Convert(ConvertRequests(TinyCnn())).code, "UNIMPLEMENTED");

  server.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return probe.Exchange(check, service) == not_serving; }));
  EXPECT_EQ(probe.Exchange(check, ""), serving);
  EXPECT_EQ(caller.Exchange(check, ""), not_serving);
  EXPECT_EQ(caller.Convert(ConvertRequests(TinyCnn())).code, "OK");
}

TEST(Shutdown, CutsOffCallsThatOutlastTheTimeout) {
  ServerProcess server({"--shutdown-timeout", "0.1"});
  const Caller caller(server.address());
  Caller::Call call(caller);
  call.Send({ConvertRequests(TinyCnn())[0]});
  ASSERT_TRUE(server.Reaches("p2o_queue_length", 1));
  server.Signal(SIGTERM);
  EXPECT_EQ(call.Finish().verdict(), "UNAVAILABLE SERVER_STOPPING");
  EXPECT_EQ(server.Wait(), 0) << server.err();
}

TEST(StartUp, FailsOnAPortInUseOrAMissingFolder) {
  const ServerProcess first;
  const TempFolder folder;
  for (const std::vector<std::string>& flags :
       std::vector<std::vector<std::string>>{{"--listen", first.address()},
                                             {"--metrics-listen", first.metrics_address()},
                                             {"--health-listen", first.address()},
                                             {"--token-file", folder / "missing"},
                                             {"--spool-dir", folder / "missing"}}) {
    Process second(ServerLaunch(flags));
    EXPECT_EQ(second.Wait(), 1);
    EXPECT_THAT(second.err(), testing::AllOf(HasSubstr(flags[0]), HasSubstr(flags[1])));
  }
}

TEST(StartUp, WorkersFollowTheAffinity) {
  cpu_set_t all{};
  cpu_set_t one{};
  sched_getaffinity(0, sizeof all, &all);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  const ServerProcess server({}, {"P2O_WORKERS="});
  sched_setaffinity(0, sizeof all, &all);
  EXPECT_EQ(server.Metric("p2o_workers"), 1);
}

TEST(StartUp, DurationBucketsGoPastTheJobTimeout) {
  const ServerProcess server({"--job-timeout=2000"});
  EXPECT_EQ(server.Metric(R"(p2o_request_duration_seconds_bucket{rpc="Convert",le="4800"})"), 0);
}

TEST(Log, ThatNobodyReadsLosesLinesAndBlocksNothing) {
  const TempFolder folder;
  ASSERT_EQ(mkfifo((folder / "log").c_str(), 0600), 0);
  const int pipe = open((folder / "log").c_str(), O_RDWR | O_CLOEXEC);
  Launch launch = ServerLaunch();
  launch.terminal = folder / "log";
  Process server(launch);
  std::string text;
  for (char next = 0; (next != '\n' || !text.contains("serving")) && read(pipe, &next, 1) == 1;) text += next;
  const LogLine serving = ParseLogLine(text.substr(text.rfind('{')));

  const Caller caller(serving.at("listen"));
  for (int i = 0; i < 2000; ++i) caller.GetCapabilities();
  EXPECT_EQ(caller.Convert(ConvertRequests(TinyCnn())).verdict(), "OK");
  EXPECT_GT(ReadMetric(serving.at("metrics_listen"), "p2o_log_dropped_lines_total"), 0);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait(), 0);
  close(pipe);
}

TEST(StartUp, FlagsOverrideVariablesAndWordsIgnoreCase) {
  const ServerProcess server({"--workers", "3", "--metrics-listen", "OFF"},
                             {"P2O_WORKERS=5", "P2O_MAX_UPLOAD_BYTES=2mb", "P2O_LOG_LEVEL=Info"});
  EXPECT_EQ(server.metrics_address(), "off");
  EXPECT_EQ(server.Logged("serving").at(0).at("workers"), "3");
  EXPECT_EQ(Caller(server.address()).GetCapabilities().limits().max_upload_bytes(), 2'000'000);
}

TEST(StartUp, AWrongValueIsAUsageErrorInAVariableToo) {
  for (const Launch& launch :
       {ServerLaunch({"--workers", "0"}), ServerLaunch({"--listen", "127.0.0.1"}),
        ServerLaunch({}, {"P2O_WORKERS=many"}), ServerLaunch({}, {"P2O_LOG_LEVEL=loud"}),
        ServerLaunch({"--job-timeout", "nan"}), ServerLaunch({"--tls-cert", "a"}),
        ServerLaunch({"--token-file", ""}), ServerLaunch({}, {"P2O_TOKEN_FILE="}),
        ServerLaunch({}, {"P2O_TLS_CERT="}), ServerLaunch({}, {"P2O_TLS_KEY="}),
        ServerLaunch({}, {"P2O_TLS_CLIENT_CA="}), ServerLaunch({}, {"P2O_ALLOW_ANONYMOUS=maybe"}),
        ServerLaunch({"--isolation", "thread", "--max-job-memory-bytes", "1GiB"})}) {
    Process server(launch);
    EXPECT_EQ(server.Wait(), 2) << server.err();
  }
}

}  // namespace
}  // namespace p2o::test
