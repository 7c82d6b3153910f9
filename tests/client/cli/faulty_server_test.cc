// The real p2o-client against a scripted server, for faults that a real one does not show on demand.

#include <gmock/gmock.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "google/rpc/status.pb.h"
#include "p2o/v1/converter_service.grpc.pb.h"
#include "tests/client/cli/client.h"
#include "tests/server/service/harness/models.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;
using Stream = grpc::ServerReaderWriter<v1::ConvertResponse, v1::ConvertRequest>;
using Script = std::function<grpc::Status(grpc::ServerContext&, Stream&)>;

constexpr uint32_t kCrcOfDigits = 0xE3069283;  // CRC32C's published check value, for "123456789".

// Announces a model of nine bytes, and sends the first four.
void SendStart(Stream& stream) {
  v1::ConvertResponse response;
  response.mutable_artifact()->set_kind(v1::ARTIFACT_KIND_MODEL);
  response.mutable_artifact()->set_name("../chosen-by-the-server");
  response.mutable_artifact()->set_size(9);
  stream.Write(response);
  response.mutable_chunk()->set_data("1234");
  stream.Write(response);
}

void SendRest(Stream& stream, uint32_t crc32c) {
  v1::ConvertResponse response;
  response.mutable_chunk()->set_offset(4);
  response.mutable_chunk()->set_data("56789");
  response.mutable_chunk()->set_crc32c(crc32c);
  stream.Write(response);
  response.mutable_report();
  stream.Write(response);
}

// Sends whole files of nine digits, and a report that lists them.
void SendFiles(Stream& stream, const std::map<v1::ArtifactKind, std::string>& labels,
               v1::Report report = {}) {
  v1::ConvertResponse response;
  for (const auto& [kind, label] : labels) {
    response.mutable_artifact()->set_kind(kind);
    response.mutable_artifact()->set_name(label);
    response.mutable_artifact()->set_size(9);
    *report.add_artifacts() = response.artifact();
    stream.Write(response);
    response.mutable_chunk()->set_data("123456789");
    response.mutable_chunk()->set_crc32c(kCrcOfDigits);
    stream.Write(response);
  }
  *response.mutable_report() = std::move(report);
  stream.Write(response);
}

grpc::Status SendEveryKind(grpc::ServerContext& /*context*/, Stream& stream) {
  SendFiles(stream, {{v1::ARTIFACT_KIND_MODEL, "../a"},
                     {v1::ARTIFACT_KIND_EXTERNAL_DATA, "../b"},
                     {v1::ARTIFACT_KIND_CALIBRATION_CACHE, "../c"},
                     {v1::ARTIFACT_KIND_TENSOR_RANGES, "../d"}});
  return grpc::Status::OK;
}

grpc::Status Stall(grpc::ServerContext& context, Stream& stream) {
  SendStart(stream);
  std::ignore = Eventually([&] { return context.IsCancelled(); });
  return grpc::Status::CANCELLED;
}

class FaultyServer : public testing::Test, public v1::ConverterService::Service {
 public:
  FaultyServer() {
    WriteFolder(folder / "model", TinyCnn());
    WriteFile(folder / "model/notes.txt", "private");
    WriteFile(folder / "out/model.onnx", "old");
  }

  // Starts the server, and gives the client's command.
  Launch Serve(Script script, const std::string& timeout = "120") {
    script_ = std::move(script);
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
    server = builder.RegisterService(this).BuildAndStart();
    return ClientLaunch(folder, {"convert", "model", "-o", "out/model.onnx", "--timeout", timeout, "--server",
                                 "HTTP://127.0.0.1:" + std::to_string(port) + "/"});
  }

  grpc::Status Convert(grpc::ServerContext* context, Stream* stream) override {
    for (v1::ConvertRequest request; stream->Read(&request);) {
      if (request.has_header()) files = request.header().files_size();
    }
    ++calls;
    return script_(*context, *stream);
  }

  void ExpectNoVerdict(const Launch& launch, const char* cause) const {
    const Result result = RunToEnd(launch);
    EXPECT_EQ(result.code, 3);
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(ReadFolder(folder / "out"), (Files{{"model.onnx", "old"}}));
  }

  TempFolder folder;
  std::atomic<int> calls = 0;
  std::atomic<int> files = 0;
  std::unique_ptr<grpc::Server> server;

 protected:
  void TearDown() override { server.reset(); }

 private:
  Script script_;
};

TEST_F(FaultyServer, ARetryStartsTheFileAfresh) {
  const Result result = RunToEnd(Serve([&](grpc::ServerContext&, Stream& stream) {
    SendStart(stream);
    if (calls < 3) return grpc::Status(grpc::UNAVAILABLE, "going away");
    SendRest(stream, kCrcOfDigits);
    return grpc::Status::OK;
  }));
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_EQ(ReadFolder(folder / "out"), (Files{{"model.onnx", "123456789"}}));
  EXPECT_EQ(calls, 3);
  EXPECT_EQ(files, 2);  // Not the notes.
}

TEST_F(FaultyServer, TheClientChoosesEveryPath) {
  const Result result = RunToEnd(Serve(SendEveryKind));
  EXPECT_EQ(result.code, 0) << result.err;
  const std::string digits = "123456789";
  EXPECT_EQ(ReadFolder(folder / "out"), (Files{{"model.onnx", digits},
                                               {"model.onnx.data", digits},
                                               {"model.calibration.cache", digits},
                                               {"model.ranges.json", digits}}));
  EXPECT_THAT(result.out, HasSubstr("  weights    out/model.onnx.data, 9 bytes\n"
                                    "  cache      out/model.calibration.cache, 9 bytes\n"
                                    "  ranges     out/model.ranges.json, 9 bytes\n"));
}

TEST_F(FaultyServer, TheTrtexecLineHasTheRealPaths) {
  Launch launch = Serve([](grpc::ServerContext&, Stream& stream) {
    v1::Report report;
    report.set_trtexec_command("trtexec --onnx=model.onnx --int8 --calib=calibration.cache --shapes=x:1x3");
    report.mutable_fp16()->set_flushed_elements(2);
    SendFiles(
        stream,
        {{v1::ARTIFACT_KIND_MODEL, "model.onnx"}, {v1::ARTIFACT_KIND_CALIBRATION_CACHE, "calibration.cache"}},
        report);
    return grpc::Status::OK;
  });
  launch.command.emplace_back("--calibration-file=Bob's int8/c");
  const Result result = RunToEnd(launch);
  EXPECT_THAT(result.out,
              HasSubstr(R"(trtexec --onnx=out/model.onnx --int8 --calib='Bob'\''s int8/c' --shapes=x:1x3)"));
  EXPECT_THAT(result.out, HasSubstr("2 weights flushed to zero"));
  EXPECT_EQ(ReadFile(folder / "Bob's int8/c"), "123456789");
}

TEST_F(FaultyServer, AFailureAfterTheFilesKeepsAllOldOnes) {
  ExpectNoVerdict(Serve([](grpc::ServerContext& context, Stream& stream) {
                    SendEveryKind(context, stream);
                    return grpc::Status(grpc::INTERNAL, "broken");
                  }),
                  "broken");
}

TEST_F(FaultyServer, AnInternalErrorIsNotRetried) {
  ExpectNoVerdict(Serve([](grpc::ServerContext&, Stream&) { return grpc::Status(grpc::INTERNAL, "broken"); }),
                  "broken");
  EXPECT_EQ(calls, 1);
}

TEST_F(FaultyServer, AReasonOfANewerVersionIsShownWithTheKindOfItsStatus) {
  Launch launch = Serve([](grpc::ServerContext&, Stream&) {
    v1::Problem problem;
    problem.set_reason("OF_A_LATER_VERSION");
    problem.set_message("something new");
    google::rpc::Status details;
    EXPECT_TRUE(details.add_details()->PackFrom(problem));
    return grpc::Status(grpc::FAILED_PRECONDITION, "", details.SerializeAsString());
  });
  launch.command.emplace_back("--json");
  const Result result = RunToEnd(launch);
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.err, HasSubstr("something new"));
  EXPECT_THAT(result.out, HasSubstr(R"("kind": "UNSUPPORTED")"));
  EXPECT_THAT(result.out, HasSubstr(R"("reason": "OF_A_LATER_VERSION")"));
}

TEST_F(FaultyServer, ACorruptModelIsNotKept) {
  const Script script = [](grpc::ServerContext&, Stream& stream) {
    SendStart(stream);
    SendRest(stream, kCrcOfDigits + 1);
    return grpc::Status::OK;
  };
  ExpectNoVerdict(Serve(script), "checksum");
}

TEST_F(FaultyServer, AnIncompleteModelIsNotKept) {
  const Script script = [](grpc::ServerContext&, Stream& stream) {
    SendStart(stream);
    return grpc::Status::OK;
  };
  ExpectNoVerdict(Serve(script), "incomplete");
}

TEST_F(FaultyServer, AServerThatIsGoneIsNoVerdict) {
  const Launch launch = Serve(Stall, "2");
  server.reset();
  ExpectNoVerdict(launch, "127.0.0.1");
}

TEST_F(FaultyServer, TheTimeoutEndsAStalledCall) { ExpectNoVerdict(Serve(Stall, "0.3"), "--timeout"); }

// The file has no name, so only the descriptor shows it.
bool IsWritingIn(const Process& process, const std::filesystem::path& folder) {
  std::error_code closed;
  const auto is_there = [&](const std::filesystem::path& descriptor) {
    return std::filesystem::read_symlink(descriptor, closed).parent_path() ==
           std::filesystem::canonical(folder);
  };
  return std::ranges::any_of(
      std::filesystem::directory_iterator("/proc/" + std::to_string(process.pid()) + "/fd"), is_there);
}

TEST_F(FaultyServer, AnInterruptLeavesNothingBehind) {
  const Launch launch = Serve(Stall);
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    Process client(launch);
    ASSERT_TRUE(Eventually([&] { return IsWritingIn(client, folder / "out"); }));
    client.Signal(signal);
    EXPECT_EQ(client.Wait(), 128 + signal);
    EXPECT_EQ(ReadFolder(folder / "out"), (Files{{"model.onnx", "old"}}));
  }
}

}  // namespace
}  // namespace p2o::test
