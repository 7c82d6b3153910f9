// What one caller can do to another.

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <list>

#include "tests/server/service/harness/faulty_disk.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

using Calls = std::list<Caller::Call>;

void Start(Calls& calls, const Caller& caller, const Requests& requests, bool is_whole) {
  calls.emplace_back(caller).Send(requests);
  if (is_whole) calls.back().CloseUpload();
}

std::string PoliteVerdict(const ServerProcess& server, const CallerOptions& options = {}) {
  return Caller(server.address(), options).Convert(ConvertRequests(TinyCnn())).verdict();
}

TEST(Callers, HeadersAloneTakeNoDiskAndGiveUpTheirPlaces) {
  const ServerProcess server({"--max-queue=4", "--max-spool-bytes=3MB"});
  const Caller idler(server.address());
  const Requests header = {ConvertRequests(AddModel(700'000))[0]};
  Calls calls;
  for (int i = 1; i <= 4; ++i) {
    Start(calls, idler, header, false);
    ASSERT_TRUE(Eventually([&] { return server.OpenSpools() == i; }));
  }
  EXPECT_EQ(server.Metric("p2o_spool_bytes"), 0);
  EXPECT_EQ(PoliteVerdict(server), "OK");
  const Outcome displaced = calls.back().Finish();
  EXPECT_EQ(displaced.verdict(), "UNAVAILABLE SERVER_BUSY");
  EXPECT_GT(displaced.retry_info.retry_delay().seconds(), 0);
  EXPECT_EQ(server.Metric("p2o_displaced_calls_total"), 1);
}

TEST(Callers, ManyConnectionsThatSendNothingLockNoOneOut) {
  const ServerProcess server({"--max-queue=3", "--stall-timeout=600"});
  std::list<Caller> idlers;
  Calls calls;
  for (int i = 0; i < 3; ++i) Start(calls, idlers.emplace_back(server.address()), {}, false);
  ASSERT_TRUE(server.Reaches("p2o_callers", 3));
  EXPECT_TRUE(Eventually([&] { return PoliteVerdict(server) == "OK"; }));
}

TEST(Callers, ATokenIsOneCallerOnAnyNumberOfConnections) {
  const TempFolder folder;
  WriteFile(folder / "tokens", "flood: Bearer first-secret\nsecond-secret\n");
  const FaultyDisk disk;
  const ServerProcess server({"--token-file", folder / "tokens", "--workers=1", "--max-queue=3"},
                             disk.environment());
  const CallerOptions flood{.metadata = {{"authorization", "Bearer first-secret"}}};
  const Requests requests = ConvertRequests(TinyCnn());
  disk.Hold();
  std::list<Caller> connections;
  Calls calls;
  for (int i = 0; i < 4; ++i) {
    Start(calls, connections.emplace_back(server.address(), flood), requests, true);
    ASSERT_TRUE(Eventually([&] { return disk.is_holding_a_job(); }));
    ASSERT_EQ(calls.back().Read().progress().stage(), v1::STAGE_QUEUE);
  }
  EXPECT_EQ(PoliteVerdict(server, flood), "UNAVAILABLE SERVER_BUSY");

  const Caller polite(server.address(), {.metadata = {{"authorization", "Bearer second-secret"}}});
  Start(calls, polite, requests, true);
  ASSERT_EQ(calls.back().Read().progress().stage(), v1::STAGE_QUEUE);
  // The worker is held in the polite caller's job, if that is the next.
  calls.front().Cancel();
  if (!IsolatesProcesses()) disk.Release();
  EXPECT_EQ(calls.back().Read().progress().stage(), v1::STAGE_READ);
  disk.Release();
  EXPECT_EQ(calls.back().Finish().verdict(), "OK");

  ASSERT_TRUE(server.BecomesIdle());
  const auto by = [](const char* caller) {
    return testing::Contains(testing::Contains(testing::Pair("caller", caller)));
  };
  EXPECT_TRUE(Eventually([&] { return testing::Matches(by("token on line 2"))(server.Logged("request")); }));
  EXPECT_THAT(server.Logged("request"), by("token flood"));
  EXPECT_THAT(server.err(), testing::Not(testing::HasSubstr("secret")));
}

TEST(Callers, UnreadRepliesCountAndGiveWay) {
  const ServerProcess server({"--max-calls=3"});
  const Caller deaf(server.address());
  const Requests requests = ConvertRequests(AddModel(1'000'000));
  Calls calls;
  for (int i = 0; i < 3; ++i) {
    Start(calls, deaf, requests, true);
    while (!calls.back().Read().has_artifact()) {
    }
  }
  EXPECT_EQ(server.Metric("p2o_open_calls"), 3);
  EXPECT_LT(server.Metric("p2o_message_bytes"), 1 << 20);
  EXPECT_EQ(deaf.Convert(requests).verdict(), "UNAVAILABLE SERVER_BUSY");
  EXPECT_EQ(PoliteVerdict(server), "OK");
  EXPECT_TRUE(Eventually([&] { return server.OpenSpools() == 4; }));
  EXPECT_TRUE(Eventually([&] { return server.Logged("request").size() == 3; }));
}

TEST(Callers, OnlyAFewStreamsMayLingerWithoutAToken) {
  const ServerProcess server({"--stall-timeout=600", "--shutdown-delay=600"});
  const std::string reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  const std::string list_services = "\x3a\x01*";
  const Caller polite(server.address());
  Caller::Stream browsing(polite, reflection);
  std::list<Caller::Stream> watches;
  for (int i = 0; i < 20; ++i) {
    watches.emplace_back(polite, "/grpc.health.v1.Health/Watch").Write("", /*is_last=*/true);
    ASSERT_EQ(watches.back().Read(), "\x08\x01");
  }

  const Caller stranger(server.address());
  for (const std::string& method : {reflection, std::string("/grpc.health.v1.Health/Check")}) {
    std::list<Caller::Stream> idle;
    Caller::Stream first(stranger, method);
    auto reply = std::async(std::launch::async, [&] { return first.Read(); });
    // A busy server begins calls in any order, so newer ones keep coming until the first is surely old.
    EXPECT_TRUE(Eventually([&] {
      idle.emplace_back(stranger, method);
      return idle.size() >= 40 && reply.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }));
    EXPECT_EQ(reply.get(), std::nullopt);
  }
  browsing.Write(list_services, /*is_last=*/false);
  EXPECT_THAT(browsing.Read(), testing::Optional(testing::HasSubstr("p2o.v1.ConverterService")));
  server.Signal(SIGTERM);
  for (Caller::Stream& watch : watches) EXPECT_EQ(watch.Read(), "\x08\x02");
}

TEST(Callers, AFullSpoolMakesRoomForASmallerCaller) {
  const ServerProcess server({"--max-spool-bytes=3MB"});
  const Caller hoarder(server.address());
  const Requests requests = ConvertRequests(AddModel(745'000));
  Calls calls;
  Start(calls, hoarder, requests, false);
  ASSERT_TRUE(Eventually([&] { return server.Metric("p2o_spool_bytes") > 2'985'000; }));
  EXPECT_EQ(hoarder.Convert(ConvertRequests(TinyCnn())).verdict(), "UNAVAILABLE SPOOL_FULL");
  EXPECT_EQ(PoliteVerdict(server), "OK");
  EXPECT_EQ(calls.back().Finish().verdict(), "UNAVAILABLE SPOOL_FULL");
  EXPECT_TRUE(server.BecomesIdle());
}

}  // namespace
}  // namespace p2o::test
