// Who may call the server, and how the real client finds it and proves who it is.

#include <gmock/gmock.h>

#include <csignal>

#include "engine/base/error.h"
#include "tests/client/cli/client.h"
#include "tests/server/service/harness/faulty_disk.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;

// A certificate for 127.0.0.1 that is its own authority, and its key.
struct KeyPair {
  explicit KeyPair(const std::string& name) {
    const TempFolder folder;
    const Result result =
        RunToEnd({.command = {P2O_OPENSSL_PATH, "req", "-config", "/dev/null", "-x509", "-newkey", "ec",
                              "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-subj", "/CN=" + name,
                              "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "cert"},
                  .folder = folder.path()});
    EXPECT_EQ(result.code, 0) << result.err;
    cert = ReadFile(folder / "cert");
    key = ReadFile(folder / "key");
  }

  std::string cert;
  std::string key;
};

// As Kubernetes does it, so that no reader sees half a file.
void Rotate(const std::filesystem::path& path, std::string_view contents) {
  WriteFile(path.native() + ".new", contents);
  std::filesystem::rename(path.native() + ".new", path);
}

std::string Verdict(const ServerProcess& server, const CallerOptions& options) {
  return Caller(server.address(), options).Inspect(AddModel(4)).verdict();
}

CallerOptions Authorized(const std::string& value) { return {.metadata = {{"authorization", value}}}; }

TEST(Access, TokensGuardEveryCallButHealthChecks) {
  const TempFolder folder;
  WriteFile(folder / "tokens",
            "\xEF\xBB\xBF"
            "first-secret\r\n\r\n# the registry\r\n  second-secret  ");
  const ServerProcess server({"--token-file", folder / "tokens"});
  EXPECT_EQ(Verdict(server, Authorized("Bearer first-secret")), "OK");
  EXPECT_EQ(Verdict(server, Authorized("bearer second-secret")), "OK");
  for (const char* wrong : {"Bearer first-secre", "Bearer ", "first-secret", "Bearer # the registry"}) {
    EXPECT_EQ(Verdict(server, Authorized(wrong)), "UNAUTHENTICATED UNAUTHENTICATED") << wrong;
  }
  const Caller stranger(server.address());
  const Outcome outcome = Caller::Call(stranger).Finish();
  EXPECT_EQ(outcome.code, "UNAUTHENTICATED");
  EXPECT_NE(outcome.request_id, "");
  EXPECT_THROW(stranger.GetCapabilities(), std::runtime_error);
  EXPECT_EQ(stranger.Exchange("/grpc.health.v1.Health/Check", ""), "\x08\x01");

  Rotate(folder / "tokens", "third-secret\n");
  ASSERT_TRUE(Eventually([&] { return !server.Logged("reloaded").empty(); }));
  EXPECT_EQ(Verdict(server, Authorized("Bearer third-secret")), "OK");
  EXPECT_NE(Verdict(server, Authorized("Bearer first-secret")), "OK");
  EXPECT_THAT(server.err(), testing::Not(HasSubstr("secre")));
}

TEST(Access, AFileThatStaysDeletedOrUnfitLetsNoOneInWhomItDoesNotList) {
  const KeyPair pair("both");
  const TempFolder folder;
  WriteFolder(folder.path(), {{"deleted", "old"},
                              {"unfit", "old\nkept"},
                              {"cert", pair.cert},
                              {"key", pair.key},
                              {"ca", pair.cert}});
  const ServerProcess deleted({"--token-file", folder / "deleted"});
  const ServerProcess unfit({"--token-file", folder / "unfit"});
  const ServerProcess mutual(
      {"--tls-cert", folder / "cert", "--tls-key", folder / "key", "--tls-client-ca", folder / "ca"});
  std::filesystem::remove(folder / "deleted");
  std::filesystem::remove(folder / "ca");
  Rotate(folder / "unfit", "a typo\nkept");
  for (const ServerProcess* server : {&deleted, &unfit, &mutual})
    ASSERT_TRUE(Eventually([&] { return !server->Logged("revoked").empty(); }));
  const std::string refused = "UNAUTHENTICATED UNAUTHENTICATED";
  EXPECT_EQ(Verdict(deleted, Authorized("Bearer old")), refused);
  EXPECT_EQ(Verdict(unfit, Authorized("Bearer old")), refused);
  EXPECT_EQ(Verdict(unfit, Authorized("Bearer kept")), "OK");
  EXPECT_EQ(Verdict(mutual, {pair.cert, pair.cert, pair.key}), refused);

  Rotate(folder / "deleted", "old");
  Rotate(folder / "ca", pair.cert);
  EXPECT_TRUE(Eventually([&] { return Verdict(deleted, Authorized("Bearer old")) == "OK"; }));
  EXPECT_TRUE(Eventually([&] { return Verdict(mutual, {pair.cert, pair.cert, pair.key}) == "OK"; }));
}

// A spool folder that is missing stops each server before it opens a port.
TEST(Access, BeyondLoopbackNeedsTokensCertificatesOrConsent) {
  const auto is_allowed = [](std::vector<std::string> flags,
                             const std::vector<std::string>& environment = {}) {
    flags.append_range(std::array{"--spool-dir=/nonexistent", "--metrics-listen=off"});
    const Result result = RunToEnd(ServerLaunch(flags, environment));
    EXPECT_EQ(result.code == 2, result.err.contains("--allow-anonymous")) << result.err;
    return result.code == 1;
  };
  for (const char* address : {"127.0.0.1:0", "127.8.9.10:0", "[::1]:0", "LocalHost:0"})
    EXPECT_TRUE(is_allowed({"--listen", address})) << address;
  for (const char* address : {"0.0.0.0:0", "[::]:0", "192.0.2.1:0", "127.example:0", "localhost.example:0"})
    EXPECT_FALSE(is_allowed({"--listen", address})) << address;
  const std::string open = "--listen=0.0.0.0:0";
  EXPECT_FALSE(is_allowed({open, "--tls-cert=a", "--tls-key=b"}));
  EXPECT_FALSE(is_allowed({open}, {"P2O_ALLOW_ANONYMOUS=false"}));
  EXPECT_TRUE(is_allowed({open, "--tls-cert=a", "--tls-key=b", "--tls-client-ca=c"}));
  EXPECT_TRUE(is_allowed({open, "--token-file=a"}));
  EXPECT_TRUE(is_allowed({open, "--allow-anonymous"}));
  EXPECT_TRUE(is_allowed({open}, {"P2O_ALLOW_ANONYMOUS=true"}));
}

TEST(Access, MutualTlsFollowsARotation) {
  const KeyPair ours("server");
  const KeyPair theirs("client");
  const KeyPair our_next("next server");
  const KeyPair their_next("next client");
  const TempFolder folder;
  WriteFolder(folder.path(), {{"cert", ours.cert}, {"key", ours.key}, {"ca", theirs.cert}});
  const ServerProcess server(
      {"--tls-cert", folder / "cert", "--tls-key", folder / "key", "--tls-client-ca", folder / "ca"});
  const Caller connected(server.address(), {ours.cert, theirs.cert, theirs.key});
  EXPECT_EQ(connected.Inspect(AddModel(4)).verdict(), "OK");
  ASSERT_TRUE(Eventually([&] { return !server.Logged("request").empty(); }));
  EXPECT_EQ(server.Logged("request")[0].at("caller"), "certificate CN=client 127.0.0.1");
  EXPECT_EQ(Verdict(server, {}), "UNAVAILABLE");
  EXPECT_EQ(Verdict(server, {ours.cert}), "UNAVAILABLE");
  EXPECT_EQ(Verdict(server, {ours.cert, their_next.cert, their_next.key}), "UNAVAILABLE");

  Rotate(folder / "cert", our_next.cert);
  ASSERT_TRUE(Eventually([&] { return !server.Logged("reload_failed").empty(); }));
  EXPECT_EQ(Verdict(server, {ours.cert, theirs.cert, theirs.key}), "OK");

  Rotate(folder / "key", our_next.key);
  Rotate(folder / "ca", their_next.cert);
  ASSERT_TRUE(Eventually([&] { return server.Logged("reloaded").size() == 2; }));
  EXPECT_EQ(Verdict(server, {our_next.cert, their_next.cert, their_next.key}), "OK");
  EXPECT_EQ(Verdict(server, {our_next.cert, theirs.cert, theirs.key}), "UNAVAILABLE");
  EXPECT_EQ(connected.Inspect(AddModel(4)).verdict(), "OK");
}

TEST(Access, AnUnfitFileStopsTheStart) {
  const KeyPair pair("server");
  const TempFolder folder;
  WriteFolder(folder.path(), {{"cert", pair.cert},
                              {"key", pair.key},
                              {"other", KeyPair("other").key},
                              {"empty", "# none\n"},
                              {"spaced", "my secret"},
                              {"nameless", "alice: \n"}});
  for (const auto& [flags, cause] : std::vector<std::pair<std::vector<std::string>, const char*>>{
           {{"--tls-cert=key", "--tls-key=cert"}, "holds no PEM certificate"},
           {{"--tls-cert=cert", "--tls-key=cert"}, "holds no unencrypted PEM private key"},
           {{"--tls-cert=cert", "--tls-key=other"}, "is not the key"},
           {{"--token-file=empty"}, "holds no token"},
           {{"--token-file=spaced"}, "on line 1"},
           {{"--token-file=nameless"}, "only a name"}}) {
    Launch launch = ServerLaunch(flags);
    launch.folder = folder.path();
    const Result result = RunToEnd(launch);
    EXPECT_EQ(result.code, 1);
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(cause), testing::Not(HasSubstr("secret"))));
  }
}

Result ConvertThrough(const std::string& address, const TempFolder& folder,
                      std::vector<std::string> flags = {}) {
  WriteFolder(folder / "model", TinyCnn());
  flags.insert(flags.begin(), {"convert", "model", "-o", "model.onnx", "--server", address});
  return RunToEnd(ClientLaunch(folder, flags));
}

TEST(RealClient, UsesTlsACertificateAndAToken) {
  const KeyPair ours("server");
  const KeyPair theirs("client");
  const TempFolder folder;
  WriteFolder(folder.path(), {{"server.crt", ours.cert},
                              {"server.key", ours.key},
                              {"client.crt", "\xEF\xBB\xBF" + theirs.cert},
                              {"client.key", theirs.key},
                              {"token", "Bearer secret\r\n"}});
  const ServerProcess server({"--tls-cert", folder / "server.crt", "--tls-key", folder / "server.key",
                              "--tls-client-ca", folder / "client.crt", "--token-file", folder / "token"});
  const auto convert = [&](const char* flag) {
    return ConvertThrough(server.address(), folder,
                          {"--tls-ca=server.crt", "--tls-cert=client.crt", "--tls-key=client.key", flag});
  };
  const Result done = convert("--token-file=token");
  ASSERT_EQ(done.code, 0) << done.err;
  EXPECT_TRUE(ReadFile(folder / "model.onnx") == EngineBytes(TinyCnn()));

  for (const auto& [flag, cause] : {std::pair{"--tls", "the server requires a token"},
                                    {"--token-file=missing", "--token-file \"missing\" cannot be read"},
                                    {"--tls-ca=client.crt", "certificate verify failed"}}) {
    const Result result = convert(flag);
    EXPECT_EQ(result.code, 3);
    EXPECT_THAT(result.err, testing::AllOf(testing::StartsWith("error: "), HasSubstr(cause)));
  }
  Caller(server.address(), {ours.cert, theirs.cert, theirs.key}).Inspect(AddModel(4));
  ASSERT_TRUE(Eventually([&] { return server.Logged("request").back().at("rpc") == "Inspect"; }));
  EXPECT_EQ(server.Logged("request").size(), 3U);  // A refused token is not tried again.
}

TEST(RealClient, SpreadsOverTheAddressesThatAnswer) {
  const ServerProcess first;
  const ServerProcess second;
  ServerProcess gone;
  gone.Signal(SIGTERM);
  gone.Wait();
  const TempFolder folder;
  const std::string addresses = Format("ipv4:{},{},{}", gone.address(), first.address(), second.address());
  for (int runs = 0; first.Logged("request").empty() || second.Logged("request").empty(); ++runs) {
    ASSERT_LT(runs, 40);
    ASSERT_EQ(ConvertThrough(addresses, folder).code, 0);
  }
}

TEST(RealClient, WaitsForABusyServerUnderOneRequestId) {
  const FaultyDisk disk;
  const ServerProcess server({"--max-calls=1"}, disk.environment());
  const Caller caller(server.address());
  disk.Hold();
  Caller::Call occupant(caller);
  occupant.Send(ConvertRequests(TinyCnn()));
  occupant.CloseUpload();
  ASSERT_TRUE(Eventually([&] { return disk.is_holding_a_job(); }));
  const TempFolder folder;
  WriteFolder(folder / "model", TinyCnn());
  Process client(
      ClientLaunch(folder, {"convert", "model", "-o", "model.onnx", "--server", server.address()}));
  ASSERT_TRUE(Eventually([&] { return !server.Logged("request").empty(); }));
  occupant.Cancel();
  ASSERT_TRUE(Eventually([&] {
    return server.Metric(R"(p2o_requests_total{backend="onnxruntime",code="CANCELLED",rpc="Convert"})") == 1;
  }));
  disk.Release();
  EXPECT_EQ(client.Wait(), 0) << client.err();
  ASSERT_TRUE(Eventually([&] { return server.Logged("request").back().at("code") == "OK"; }));
  const std::vector<LogLine> lines = server.Logged("request");
  EXPECT_EQ(lines.front().at("reason"), "SERVER_BUSY");
  EXPECT_EQ(lines.front().at("request_id"), lines.back().at("request_id"));
}

}  // namespace
}  // namespace p2o::test
