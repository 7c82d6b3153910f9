// What each call returns, for sound requests and for faulty ones.

#include <gmock/gmock.h>

#include <functional>
#include <future>

#include "engine/pipeline/pipeline.h"
#include "tests/server/service/harness/archives.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"
#include "tests/server/service/rpc/caller.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;

class Api : public testing::Test {
 public:
  ServerProcess server{{"--workers", "4", "--max-upload-bytes", "64MiB", "--max-files", "5000",
                        "--max-expanded-bytes", "1MiB"}};
  Caller caller{server.address()};
};

void ExpectFailure(const Outcome& outcome, std::string_view code, std::string_view reason) {
  EXPECT_EQ(outcome.code, code) << outcome.message;
  EXPECT_EQ(outcome.error_info.reason(), reason);
  EXPECT_EQ(outcome.error_info.domain(), "p2o");
  EXPECT_EQ(outcome.model, "");
  ASSERT_FALSE(outcome.problems.empty());
  EXPECT_EQ(outcome.problems[0].reason(), reason);
  EXPECT_THAT(outcome.message, HasSubstr(outcome.problems[0].message()));
  EXPECT_NE(outcome.problems[0].remedy(), "");
}

TEST_F(Api, ConvertsEveryFormatAsTheEngineDoes) {
  for (const Files& files : {TinyCnn(), TinyCnn("pdmodel"), TinyCnn("fluid"), TinyCnn("fluid-combined")}) {
    const Outcome outcome = caller.Convert(ConvertRequests(files));
    ASSERT_EQ(outcome.code, "OK") << outcome.message;
    EXPECT_TRUE(outcome.model == EngineBytes(files));
  }
}

TEST_F(Api, RepliesWithProgressThenTheArtifactThenTheReport) {
  const Files files = AddModel(2'000'000);
  const Outcome outcome = caller.Convert(ConvertRequests(files));
  ASSERT_EQ(outcome.code, "OK") << outcome.message;
  EXPECT_TRUE(outcome.model == EngineBytes(files));

  auto response = outcome.responses.begin();
  EXPECT_EQ(response->progress().stage(), v1::STAGE_QUEUE);
  while (response->has_progress()) ++response;
  const v1::Artifact& artifact = (response++)->artifact();
  EXPECT_EQ(artifact.kind(), v1::ARTIFACT_KIND_MODEL);
  EXPECT_EQ(artifact.size(), std::ssize(outcome.model));
  for (int64_t offset = 0; response->has_chunk(); ++response) {
    EXPECT_EQ(response->chunk().file_name(), artifact.name());
    EXPECT_EQ(response->chunk().offset(), offset);
    offset += std::ssize(response->chunk().data());
    EXPECT_EQ(response->chunk().has_crc32c(), offset == artifact.size());
  }
  ASSERT_EQ(response + 1, outcome.responses.end());
  EXPECT_EQ(response->report().options().opset(), 17);
  ASSERT_GT(response->report().stage_times_size(), 1);
  EXPECT_EQ(response->report().stage_times(0).stage(), v1::STAGE_QUEUE);
}

TEST_F(Api, ExternalDataFollowsTheModel) {
  v1::ConvertOptions options;
  options.set_external_data(true);
  const Files files = AddModel(300'000, 2);
  const Outcome outcome = caller.Convert(ConvertRequests(files, options));
  EXPECT_TRUE(outcome.model == EngineBytes(files, options));  // Both hold the artifacts end to end.
  std::vector<std::string> events;
  for (const v1::ConvertResponse& response : outcome.responses) {
    if (response.has_artifact()) events.push_back(response.artifact().name());
    if (response.chunk().has_crc32c()) events.push_back("end of " + response.chunk().file_name());
  }
  EXPECT_THAT(events, testing::ElementsAre("model.onnx", "end of model.onnx", "model.onnx.data",
                                           "end of model.onnx.data"));
  EXPECT_EQ(outcome.responses.back().report().artifacts(1).size(), 19 * (64 << 10) + 1'200'000);

  options.set_external_data_name("../weights");
  ExpectFailure(caller.Convert(ConvertRequests(files, options)), "INVALID_ARGUMENT", "INVALID_OPTION");
}

TEST_F(Api, TakesAnArchive) {
  Files files = TinyCnn();
  files["inference.yml"] = "PostProcess: {character_dict: [a, b, c, d, e, f, g, h]}";
  std::vector<Entry> entries = Entries(files, "models/cnn/");
  for (const char* extension : {".tar", ".tar.gz", ".zip"}) {
    const Files upload = {{"download", MakeArchive(extension, entries)}};
    const Outcome outcome = caller.Convert(ConvertRequests(upload));
    ASSERT_EQ(outcome.code, "OK") << outcome.message;
    EXPECT_TRUE(outcome.model == EngineBytes(files));
    EXPECT_THAT(outcome.model, HasSubstr("a\nb\nc"));
    EXPECT_EQ(outcome.responses.back().report().stage_times(1).stage(), v1::STAGE_UNPACK);
    EXPECT_EQ(caller.Inspect(upload).inspection.inputs_size(), 1);
  }
  entries.append_range(Entries(AddModel(4), "models/sum/"));
  Requests requests = ConvertRequests({{"two.zip", MakeArchive(".zip", entries)}});
  ExpectFailure(caller.Convert(requests), "INVALID_ARGUMENT", "SEVERAL_MODELS");
  requests[0].mutable_header()->set_graph_file("models/sum/inference.json");
  EXPECT_TRUE(caller.Convert(requests).model == EngineBytes(AddModel(4)));
}

TEST_F(Api, LimitsWhatAnArchiveExpandsTo) {
  const auto convert = [&](const char* extension, const std::vector<Entry>& entries) {
    return caller.Convert(ConvertRequests({{"model", MakeArchive(extension, entries)}}));
  };
  const std::vector<Entry> large = Entries(AddModel(300'000));
  EXPECT_EQ(convert(".tar", large).code, "OK");
  ExpectFailure(convert(".tar.gz", large), "RESOURCE_EXHAUSTED", "ARCHIVE_TOO_LARGE");
  ExpectFailure(convert(".zip", large), "RESOURCE_EXHAUSTED", "ARCHIVE_TOO_LARGE");
  ExpectFailure(convert(".tar", std::vector<Entry>(5001, {.name = "a"})), "RESOURCE_EXHAUSTED",
                "ARCHIVE_TOO_LARGE");
  EXPECT_TRUE(Eventually([&] { return server.OpenSpools() == 0; }));
}

TEST_F(Api, SixteenConcurrentCallsGiveTheEnginesBytes) {
  const Files files = TinyCnn();
  const v1::Capabilities capabilities = GetCapabilities();
  std::vector<v1::ConvertOptions> options(16);
  std::vector<std::future<Outcome>> outcomes;
  for (int i = 0; i < 16; ++i) {
    options[i].set_opset(std::min(capabilities.min_opset() + i, capabilities.max_opset()));
    outcomes.push_back(std::async(std::launch::async,
                                  [&, i] { return caller.Convert(ConvertRequests(files, options[i])); }));
  }
  for (int i = 0; i < 16; ++i) {
    const Outcome outcome = outcomes[i].get();
    EXPECT_EQ(outcome.code, "OK") << outcome.message;
    EXPECT_TRUE(outcome.model == EngineBytes(files, options[i])) << "opset " << options[i].opset();
  }
}

TEST_F(Api, TheHeaderChoosesAmongThousandsOfFiles) {
  Files files = TinyCnn("pdmodel");
  files["other.json"] = TinyCnn().at("inference.json");
  files["../weights"] = std::exchange(files["inference.pdiparams"], "not these");
  for (int i = 0; i < 4000; ++i) files[Format("unrelated_{}", i)] = "x";
  Requests requests = ConvertRequests(files);
  requests[0].mutable_header()->set_graph_file("inference.pdmodel");
  requests[0].mutable_header()->set_params_file("../weights");
  const Outcome outcome = caller.Convert(requests);
  ASSERT_EQ(outcome.code, "OK") << outcome.message;
  EXPECT_TRUE(outcome.model == EngineBytes(TinyCnn("pdmodel")));
}

TEST_F(Api, InspectsAGraphWithoutItsWeights) {
  const Outcome outcome = caller.Inspect({{"graph", TinyCnn().at("inference.json")}});
  ASSERT_EQ(outcome.code, "OK") << outcome.message;
  EXPECT_EQ(outcome.inspection.format(), v1::MODEL_FORMAT_PIR);
  ASSERT_EQ(outcome.inspection.inputs_size(), 1);
  EXPECT_EQ(outcome.inspection.inputs(0).name(), "image");
  EXPECT_EQ(outcome.inspection.problems_size(), 0);
  EXPECT_EQ(caller.Inspect({{"graph", "<html>"}}).code, "INVALID_ARGUMENT");
}

TEST_F(Api, AStatusHoldsTheFirstProblemsAndInspectHoldsAll) {
  const Files files = UnsupportedModel(300);
  const Outcome outcome = caller.Convert(ConvertRequests(files));
  ExpectFailure(outcome, "FAILED_PRECONDITION", "UNSUPPORTED_OPERATOR");
  EXPECT_THAT(outcome.error_info.metadata(), testing::ElementsAre(testing::Pair("problem_count", "300")));
  EXPECT_GT(outcome.problems.size(), 5U);
  EXPECT_LT(outcome.problems.size(), 300U);
  EXPECT_EQ(caller.Inspect(files).inspection.problems_size(), 300);
}

TEST_F(Api, TellsItsCapabilitiesAndLimits) {
  const v1::GetCapabilitiesResponse response = caller.GetCapabilities();
  EXPECT_EQ(response.capabilities().SerializeAsString(), GetCapabilities().SerializeAsString());
  EXPECT_EQ(response.limits().max_upload_bytes(), 64 << 20);
  EXPECT_EQ(response.limits().max_files(), 5000);
  EXPECT_EQ(response.limits().max_expanded_bytes(), 1 << 20);

  Requests requests = ConvertRequests(TinyCnn());
  requests[1].mutable_chunk()->set_data(std::string(response.limits().max_message_bytes(), 'x'));
  EXPECT_NE(caller.Convert(requests).code, "OK");
}

TEST_F(Api, AnswersHealthChecks) {
  const std::string serving = "\x08\x01";
  EXPECT_EQ(caller.Exchange("/grpc.health.v1.Health/Check", ""), serving);
  EXPECT_EQ(caller.Exchange("/grpc.health.v1.Health/Check", "\x0a\x17p2o.v1.ConverterService"), serving);
}

TEST_F(Api, DescribesItselfThroughReflection) {
  const std::string method = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
  const std::string list_services = "\x3a\x01*";
  EXPECT_THAT(caller.Exchange(method, list_services), HasSubstr("p2o.v1.ConverterService"));
  const std::string file_containing_symbol = "\x22\x14google.rpc.ErrorInfo";
  EXPECT_THAT(caller.Exchange(method, file_containing_symbol), HasSubstr("error_details.proto"));
}

TEST_F(Api, RefusesOnTheHeaderAlone) {
  const auto refusal = [&](const std::function<void(v1::ConvertHeader&)>& spoil) {
    v1::ConvertRequest request = ConvertRequests(TinyCnn()).front();
    spoil(*request.mutable_header());
    Caller::Call call(caller);
    call.Send({request});
    return call.Finish();
  };
  const Outcome bad_opset =
      refusal([](v1::ConvertHeader& header) { header.mutable_options()->set_opset(99); });
  EXPECT_EQ(bad_opset.code, "INVALID_ARGUMENT");
  EXPECT_THAT(bad_opset.message, HasSubstr("99"));
  ExpectFailure(refusal([](v1::ConvertHeader& header) { header.mutable_files(0)->set_size(64 << 20); }),
                "RESOURCE_EXHAUSTED", "UPLOAD_TOO_LARGE");
  ExpectFailure(refusal([](v1::ConvertHeader& header) {
                  for (int i = 0; i < 5000; ++i) header.add_files()->set_name(std::to_string(i));
                }),
                "RESOURCE_EXHAUSTED", "TOO_MANY_FILES");
  ExpectFailure(refusal([](v1::ConvertHeader& header) { *header.add_files() = header.files(0); }),
                "INVALID_ARGUMENT", "MALFORMED_REQUEST");
}

TEST_F(Api, RefusesAMalformedStream) {
  const Requests sound =
      ConvertRequests(AddModel(40'000));  // A header, the graph, and two chunks of weights.
  for (const std::vector<int>& order : std::vector<std::vector<int>>{
           {}, {1, 2, 3}, {0, 0, 1, 2, 3}, {0, 1, 3, 2}, {0, 1, 2}, {0, 1, 2, 3, 3}}) {
    SCOPED_TRACE(testing::PrintToString(order));
    Requests requests;
    for (const int index : order) requests.push_back(sound.at(index));
    ExpectFailure(caller.Convert(requests), "INVALID_ARGUMENT", "MALFORMED_REQUEST");
  }
}

TEST_F(Api, AWrongChecksumIsDataLoss) {
  Requests requests = ConvertRequests(TinyCnn());
  requests.back().mutable_chunk()->set_crc32c(0);
  ExpectFailure(caller.Convert(requests), "DATA_LOSS", "CHECKSUM_MISMATCH");
}

TEST_F(Api, AStatusWithLongNonAsciiTextArrives) {
  Requests requests = ConvertRequests(TinyCnn());
  std::string name;
  for (int i = 0; i < 5000; ++i) name += "模型";
  requests[1].mutable_chunk()->set_file_name(name);
  ExpectFailure(caller.Convert(requests), "INVALID_ARGUMENT", "MALFORMED_REQUEST");
}

TEST_F(Api, CountsEachCall) {
  const std::string converted = R"(p2o_requests_total{backend="onnxruntime",code="OK",rpc="Convert"})";
  EXPECT_EQ(server.Metric(converted), 0);
  EXPECT_EQ(server.Metric(R"(p2o_requests_total{backend="rknn",code="INTERNAL",rpc="Convert"})"), 0);
  EXPECT_EQ(server.Metric("p2o_workers"), 4);
  EXPECT_EQ(server.Metric(Format(R"(p2o_build_info{{version="{}"}})", Version())), 1);
  const double cpu_seconds = server.Metric("p2o_process_cpu_seconds_total");
  const Files files = TinyCnn();
  const Outcome outcome = caller.Convert(ConvertRequests(files));
  caller.Inspect({{"graph", "?"}});
  ASSERT_TRUE(server.Reaches(converted, 1));
  ASSERT_TRUE(
      server.Reaches(R"(p2o_requests_total{backend="none",code="INVALID_ARGUMENT",rpc="Inspect"})", 1));

  EXPECT_EQ(server.Metric(R"(p2o_request_duration_seconds_count{rpc="Convert"})"), 1);
  EXPECT_EQ(server.Metric("p2o_queue_duration_seconds_count"), 2);
  EXPECT_EQ(server.Metric(R"(p2o_stage_duration_seconds_count{stage="write"})"), 1);
  const size_t uploaded = files.at("inference.json").size() + files.at("inference.pdiparams").size() + 1;
  EXPECT_EQ(server.Metric("p2o_received_bytes_total"), uploaded);
  EXPECT_EQ(server.Metric("p2o_upload_size_bytes_sum"), uploaded);
  EXPECT_EQ(server.Metric("p2o_sent_bytes_total"), outcome.model.size());
  EXPECT_EQ(server.Metric("p2o_output_size_bytes_sum"), outcome.model.size());
  EXPECT_GT(server.Metric("p2o_process_cpu_seconds_total"), cpu_seconds);
  EXPECT_GT(server.Metric("p2o_process_resident_memory_bytes"), 1 << 20);
  EXPECT_GT(server.Metric("p2o_process_open_fds"), 3);
}

TEST_F(Api, LogsEachCallUnderTheIdThatItReturns) {
  const auto inspect_as = [&](const std::string& id) {
    return Caller(server.address(), {.metadata = {{"x-request-id", id}}}).Inspect({{"secret\n\x1b[2J", "?"}});
  };
  const std::string awkward = R"(a","level":"\)";
  EXPECT_EQ(inspect_as(awkward).request_id, awkward);
  EXPECT_EQ(inspect_as(std::string(129, 'a')).request_id.size(), 32U);
  const Outcome outcome = caller.Convert(ConvertRequests(TinyCnn()));
  ASSERT_TRUE(Eventually([&] { return server.Logged("request").size() == 3; }));

  const auto has_line = [](const LogLine& fields) {
    return testing::Contains(testing::IsSupersetOf(fields));
  };
  EXPECT_THAT(server.Logged("request"), has_line({{"request_id", awkward},
                                                  {"level", "info"},
                                                  {"rpc", "Inspect"},
                                                  {"code", "INVALID_ARGUMENT"},
                                                  {"reason", inspect_as("again").error_info.reason()}}));
  EXPECT_THAT(server.Logged("request"), has_line({{"request_id", outcome.request_id},
                                                  {"code", "OK"},
                                                  {"backend", "onnxruntime"},
                                                  {"sent_bytes", std::to_string(outcome.model.size())}}));
  EXPECT_THAT(server.err(), testing::Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace p2o::test
