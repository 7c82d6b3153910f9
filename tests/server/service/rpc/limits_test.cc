// What the server refuses to spend on one call.

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <list>

#include "engine/base/error.h"
#include "tests/server/service/harness/archives.h"
#include "tests/server/service/harness/faulty_disk.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/harness/slow_link.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;

// How a call ends that sends only its header.
Outcome OnHeader(const Caller& caller, const v1::ConvertRequest& header) {
  Caller::Call call(caller);
  call.Send({header});
  return call.Finish();
}

TEST(Limits, AreAllAdvertised) {
  const ServerProcess server({"--max-graph-bytes=1kB", "--max-operators=2", "--max-nesting=3",
                              "--max-output-bytes=4MiB", "--max-spool-bytes=5 GB", "--max-queue=6",
                              "--max-calls=9", "--job-timeout=7.5", "--stall-timeout=8"});
  const v1::ServerLimits limits = Caller(server.address()).GetCapabilities().limits();
  EXPECT_EQ(limits.max_graph_bytes(), 1000);
  EXPECT_EQ(limits.max_operators(), 2);
  EXPECT_EQ(limits.max_nesting(), 3);
  EXPECT_EQ(limits.max_output_bytes(), 4 << 20);
  EXPECT_EQ(limits.max_spool_bytes(), 5'000'000'000);
  EXPECT_EQ(limits.max_queue(), 6);
  EXPECT_EQ(limits.job_timeout_seconds(), 7.5);
  EXPECT_EQ(limits.stall_timeout_seconds(), 8);
  EXPECT_EQ(limits.max_calls(), 9);
  EXPECT_EQ(limits.max_job_memory_bytes() > 0, IsolatesProcesses());
}

TEST(Limits, WhatTheDiskCanNeverHoldIsNotToBeRetried) {
  const TempFolder spool;
  const ServerProcess server(
      {"--spool-dir", spool.path(), "--max-spool-bytes=1000PB", "--max-upload-bytes=1000PB"});
  const Caller caller(server.address());
  const auto disk = static_cast<int64_t>(std::filesystem::space(spool.path()).capacity);
  EXPECT_LT(caller.GetCapabilities().limits().max_spool_bytes(), disk);
  v1::ConvertRequest header = ConvertRequests(TinyCnn())[0];
  header.mutable_header()->mutable_files(1)->set_size(disk);
  EXPECT_EQ(OnHeader(caller, header).verdict(), "RESOURCE_EXHAUSTED JOB_TOO_LARGE");
}

TEST(Limits, NoReplyPassesFourMebibytesUnlessAsked) {
  const ServerProcess server;
  const Caller caller(server.address());
  constexpr int kTensors = 30'000;
  std::string index;
  for (int i = 0; i < kTensors; ++i) {
    index += Format(R"({}"{:0100}":{{"dtype":"U8","shape":[1],"data_offsets":[{},{}]}})", i == 0 ? '{' : ',',
                    i, i, i + 1);
  }
  index += '}';
  const uint64_t length = index.size();
  const Files files = {
      {"many.safetensors", std::string(reinterpret_cast<const char*>(&length), sizeof length) + index +
                               std::string(kTensors, 'x')}};
  const Outcome cut = caller.Inspect(files);
  ASSERT_EQ(cut.verdict(), "OK") << cut.message;
  EXPECT_GT(cut.inspection.checkpoint().tensors_size(), 1000);
  EXPECT_EQ(cut.inspection.checkpoint().tensors_size() + cut.omitted.at("checkpoint.tensors"), kTensors);
  // This caller keeps gRPC's default limit.
  EXPECT_THAT(caller.Inspect(files, /*full_listing=*/true).message, HasSubstr("larger than max"));
}

TEST(Limits, BoundTheGraphAndTheResult) {
  const ServerProcess server({"--max-graph-bytes=100kB", "--max-operators=100", "--max-output-bytes=1MB"});
  const Caller caller(server.address());
  Files padded = AddModel(4);
  padded["inference.json"].append(100'000, ' ');
  Requests requests = ConvertRequests(padded);
  EXPECT_THAT(caller.Convert(requests).message, HasSubstr("larger than 100000 bytes"));
  requests[0].mutable_header()->set_graph_file("inference.json");
  EXPECT_EQ(OnHeader(caller, requests[0]).verdict(), "RESOURCE_EXHAUSTED LIMIT_EXCEEDED");

  EXPECT_EQ(caller.Inspect(UnsupportedModel(101)).verdict(), "RESOURCE_EXHAUSTED LIMIT_EXCEEDED");
  EXPECT_EQ(caller.Convert(ConvertRequests(AddModel(250'000))).verdict(),
            "RESOURCE_EXHAUSTED OUTPUT_TOO_LARGE");
  EXPECT_EQ(caller.Convert(ConvertRequests(AddModel(249'000))).verdict(), "OK");
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Limits, BoundTheMemoryOfOptions) {
  const ServerProcess server;
  Requests requests = ConvertRequests(AddModel(4));
  for (int i = 0; i < 500'000; ++i) requests[0].mutable_header()->mutable_options()->add_renames();
  EXPECT_EQ(OnHeader(Caller(server.address()), requests[0]).verdict(), "RESOURCE_EXHAUSTED LIMIT_EXCEEDED");
}

TEST(Limits, NoMethodParsesMillionsOfEmptyFields) {
  const ServerProcess server;
  const Caller caller(server.address());
  std::string fields;
  for (int i = 0; i < 2'000'000; ++i) fields += {'\x7a', '\0'};
  const auto peak_kib = [&] {
    const std::string status = ReadFile(Format("/proc/{}/status", server.pid()));
    return std::stoi(status.substr(status.find("VmHWM:") + 6));
  };
  const int before = peak_kib();
  for (const char* method :
       {"/p2o.v1.ConverterService/Convert", "/p2o.v1.ConverterService/ConvertCheckpoint",
        "/p2o.v1.ConverterService/Inspect", "/p2o.v1.ConverterService/GetCapabilities",
        "/grpc.health.v1.Health/Check", "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"}) {
    EXPECT_THROW(caller.Exchange(method, fields), std::runtime_error) << method;
  }
  EXPECT_LT(peak_kib() - before, 64 << 10);
}

TEST(Limits, BoundTheBertConfigThatAHeaderHolds) {
  v1::ConvertCheckpointRequest request;
  request.mutable_header()->mutable_options()->set_bert_config("{}" + std::string(64 << 10, ' '));
  const ServerProcess server;
  EXPECT_THAT(
      [&] {
        Caller(server.address())
            .Exchange("/p2o.v1.ConverterService/ConvertCheckpoint", request.SerializeAsString());
      },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("larger than 65536 bytes")));
}

TEST(Limits, BoundNesting) {
  const auto nested = [](int depth) {
    std::string branch;
    for (int i = 0; i < depth; ++i) {
      branch.insert(0, R"({"#":"1.if","A":[],"I":[{"%":1}],"O":[],"regions":[{"blocks":[{"args":[],"ops":[)");
      branch += R"(]}]},{"blocks":[{"args":[],"ops":[]}]}]})";
    }
    Files files = AddModel(4);
    absl::StrReplaceAll({{R"({"#":"1.fetch")", branch + R"(,{"#":"1.fetch")"}}, &files["inference.json"]);
    return files;
  };
  const ServerProcess server({"--max-nesting=2"});
  const Caller caller(server.address());
  EXPECT_NE(caller.Inspect(nested(2)).code, "RESOURCE_EXHAUSTED");
  EXPECT_EQ(caller.Inspect(nested(3)).verdict(), "RESOURCE_EXHAUSTED LIMIT_EXCEEDED");
}

TEST(Limits, ASmallFileThatDeclaresHugeTensorsCostsLittle) {
  const ServerProcess server({"--max-spool-bytes=1MB"});
  const Caller caller(server.address());
  Files files = AddModel(4);
  absl::StrReplaceAll({{"[4]", "[1099511627776]"}}, &files["inference.json"]);
  EXPECT_EQ(caller.Convert(ConvertRequests(files)).verdict(), "INVALID_ARGUMENT WEIGHTS_MISMATCH");
  EXPECT_EQ(caller.Inspect(files).inspection.weight_bytes(), int64_t{4} << 40);
}

TEST(Limits, CallsShareTheSpool) {
  const ServerProcess server({"--max-spool-bytes=3MB"});
  const Caller caller(server.address());
  const Requests requests = ConvertRequests(AddModel(400'000));
  Caller::Call first(caller);
  first.Send(requests);
  ASSERT_TRUE(Eventually([&] { return server.Metric("p2o_spool_bytes") > 1.6e6; }));
  const Outcome refused = OnHeader(caller, requests[0]);
  EXPECT_EQ(refused.verdict(), "UNAVAILABLE SPOOL_FULL");
  EXPECT_GT(refused.retry_info.retry_delay().seconds(), 0);
  EXPECT_EQ(OnHeader(caller, ConvertRequests(AddModel(750'000))[0]).verdict(),
            "RESOURCE_EXHAUSTED JOB_TOO_LARGE");

  first.CloseUpload();
  EXPECT_EQ(first.Finish().verdict(), "OK");
  // It fits, but not beside a result that has weights of its own.
  const Files files = AddModel(50'000, 10);  // Too short to be sent from the upload.
  EXPECT_EQ(caller.Convert(ConvertRequests(files)).verdict(), "RESOURCE_EXHAUSTED JOB_TOO_LARGE");
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Limits, AnExpandedArchiveCountsAgainstTheSpool) {
  const ServerProcess server({"--max-spool-bytes=3MB"});
  const Caller caller(server.address());
  const auto convert = [&](size_t padding) {
    Files files = TinyCnn();
    files["padding"].resize(padding);
    return caller.Convert(ConvertRequests({{"model", MakeArchive(".tar.gz", Entries(files))}})).verdict();
  };
  EXPECT_EQ(convert(20'000'000), "RESOURCE_EXHAUSTED JOB_TOO_LARGE");
  EXPECT_EQ(convert(2'000'000), "OK");
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Limits, AJobIsEndedAtItsTimeout) {
  const FaultyDisk disk;
  const ServerProcess server({"--job-timeout=0.2"}, disk.environment());
  disk.Hold();
  EXPECT_EQ(Caller(server.address()).Convert(ConvertRequests(TinyCnn())).verdict(),
            "RESOURCE_EXHAUSTED TIME_LIMIT");
  if (!IsolatesProcesses()) disk.Release();  // A thread cannot be stopped inside a read.
  EXPECT_TRUE(server.BecomesIdle());
  EXPECT_EQ(server.Metric("p2o_worker_crashes_total"), 0);
}

TEST(Stalls, EndACallThatSendsNothingOrOnlyATrickle) {
  const ServerProcess server({"--stall-timeout=0.2"});
  const Caller caller(server.address());
  EXPECT_EQ(Caller::Call(caller).Finish().verdict(), "DEADLINE_EXCEEDED TRANSFER_STALLED");

  Requests requests = ConvertRequests({{"file", std::string(60'000, 'x')}});
  Caller::Call call(caller);
  call.Send({requests[0]});
  v1::Chunk& chunk = *requests[1].mutable_chunk();
  chunk.set_data("x");
  ASSERT_TRUE(Eventually([&] {
    call.Send({requests[1]});
    chunk.set_offset(chunk.offset() + 1);
    return server.Logged("request").size() == 2;
  }));
  EXPECT_EQ(call.Finish().verdict(), "DEADLINE_EXCEEDED TRANSFER_STALLED");
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(Stalls, EndADownloadThatIsNotRead) {
  const Requests requests = ConvertRequests(AddModel(1'000'000));
  const ServerProcess server({"--stall-timeout=1"});
  const Caller caller(server.address());
  Caller::Call call(caller);
  call.Send(requests);
  call.CloseUpload();
  ASSERT_TRUE(Eventually([&] { return !server.Logged("request").empty(); }));
  EXPECT_EQ(server.Logged("request")[0].at("reason"), "TRANSFER_STALLED");
  EXPECT_TRUE(server.BecomesIdle());
  EXPECT_NE(call.Finish().code, "OK");
}

TEST(Stalls, CountTheBytesWithinAMessage) {
  const Files files = AddModel(250'000);
  const ServerProcess server({"--stall-timeout=2"});
  const SlowLink link(server.address(), 300'000);  // The one large chunk takes more than three seconds.
  const Outcome outcome = Caller(link.address()).Convert(ConvertRequests(files, {}, 1 << 20));
  EXPECT_TRUE(outcome.code == "OK" && outcome.model == EngineBytes(files)) << outcome.message;
}

TEST(Stalls, ACallThatWaitsOrWorksRepeatsItsProgress) {
  const FaultyDisk disk;
  const ServerProcess server({"--workers=1", "--stall-timeout=1"}, disk.environment());
  const Caller caller(server.address());
  disk.Hold();
  std::list<Caller::Call> calls;
  for (const v1::Stage stage : {v1::STAGE_READ, v1::STAGE_QUEUE}) {
    Caller::Call& call = calls.emplace_back(caller);
    call.Send(ConvertRequests(TinyCnn()));
    call.CloseUpload();
    ASSERT_TRUE(Eventually([&] { return disk.is_holding_a_job(); }));
    for (int repeats = 0; repeats < 2;) repeats += call.Read().progress().stage() == stage ? 1 : 0;
  }
  disk.Release();
  for (Caller::Call& call : calls) EXPECT_EQ(call.Finish().verdict(), "OK");
}

TEST(Stalls, SpareASlowUploadAndALongJob) {
  const Files files = AddModel(400'000);
  const Requests requests = ConvertRequests(files);
  const FaultyDisk disk;
  const ServerProcess server({"--stall-timeout=1.5"}, disk.environment());
  const Caller caller(server.address());
  disk.Hold();
  Caller::Call working(caller);
  working.Send(ConvertRequests(TinyCnn()));
  working.CloseUpload();
  Caller::Call uploading(caller);
  for (const v1::ConvertRequest& request : requests) {  // About two seconds in all.
    uploading.Send({request});
    usleep(100'000);
  }
  uploading.CloseUpload();
  disk.Release();
  EXPECT_EQ(working.Finish().verdict(), "OK");
  EXPECT_TRUE(uploading.Finish().model == EngineBytes(files));
}

}  // namespace
}  // namespace p2o::test
