#include <gmock/gmock.h>
#include <onnx/onnx_pb.h>

#include <future>
#include <vector>

#include "engine/base/mention.h"
#include "engine/report/hashing_sink.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

v1::ConvertOptions AtOpset(int opset, bool exact = false) {
  v1::ConvertOptions options;
  options.set_opset(opset);
  options.set_exact_opset(exact);
  return options;
}

onnx::ModelProto Parsed(const Outcome& outcome) {
  onnx::ModelProto model;
  EXPECT_EQ(outcome.reason(), "none");
  EXPECT_TRUE(model.ParseFromString(outcome.onnx));
  return model;
}

// The sample with an operator that came with opset 9 in place of its ReLU.
Files NeedingOpset9() {
  Files files = PirSample();
  Replace(files["inference.json"], R"("#":"1.relu","A":[)",
          R"("#":"1.gelu","A":[{"N":"approximate","AT":{"#":"0.a_bool","D":false}},)");
  return files;
}

TEST(Convert, StampsTheLowestIrVersionOfEachOpset) {
  const std::vector<int> ir_versions = {3, 3, 4, 5, 6, 7, 7, 7, 8, 8, 8, 8, 9, 9, 10, 10, 11, 12, 13, 13};
  ASSERT_EQ(GetCapabilities().max_opset(), 6 + std::ssize(ir_versions));
  for (int opset = 7; opset <= GetCapabilities().max_opset(); ++opset) {
    const onnx::ModelProto model = Parsed(ConvertFiles(PirSample(), AtOpset(opset, true)));
    EXPECT_EQ(model.opset_import(0).version(), opset);
    EXPECT_EQ(model.ir_version(), ir_versions[opset - 7]);
  }
}

TEST(Convert, RefusesAnOpsetOutOfRange) {
  EXPECT_EQ(ConvertFiles(PirSample(), AtOpset(6)).reason(), "INVALID_OPTION");
  EXPECT_EQ(ConvertFiles(PirSample(), AtOpset(99)).reason(), "INVALID_OPTION");
}

TEST(Convert, RaisesTheOpsetWithAWarning) {
  const Outcome outcome = ConvertFiles(NeedingOpset9(), AtOpset(7));
  EXPECT_EQ(Parsed(outcome).opset_import(0).version(), 9);
  EXPECT_EQ(outcome.report.options().opset(), 9);
  ASSERT_EQ(outcome.report.warnings_size(), 1);
  EXPECT_EQ(outcome.report.warnings(0).reason(), "OPSET_RAISED");
  EXPECT_EQ(outcome.report.warnings(0).operator_(), "gelu");
}

TEST(Convert, WarnsOfARandomOperator) {
  Files files = PirSample();
  Replace(files["inference.json"], R"("#":"1.relu")", R"("#":"1.bernoulli")");
  const Outcome outcome = ConvertFiles(files);
  ASSERT_EQ(outcome.report.warnings_size(), 1);
  EXPECT_EQ(outcome.report.warnings(0).reason(), "RANDOM_OPERATOR");
  EXPECT_EQ(outcome.report.warnings(0).operator_(), "bernoulli");
}

TEST(Convert, AnExactOpsetIsRefusedWithTheOneThatWorks) {
  const Outcome outcome = ConvertFiles(NeedingOpset9(), AtOpset(7, true));
  ASSERT_EQ(outcome.reason(), "UNSUPPORTED_OPSET");
  EXPECT_EQ(outcome.error->problems().front().op, "gelu");
  EXPECT_THAT(outcome.error->problems().front().remedy, HasSubstr(Mention(Option::kOpset, "9")));
}

TEST(Convert, ListsEveryProblemInOneRun) {
  Files files = PirSample();
  Replace(files["inference.json"], "1.relu", "1.first_unknown");
  Replace(files["inference.json"], "1.softmax", "1.second_unknown");
  Replace(files["inference.json"], R"("#":"1.matmul","A":[)",
          R"("#":"1.matmul","A":[{"N":"twist","AT":{"#":"0.a_i32","D":1}},)");
  const Outcome outcome = ConvertFiles(files);
  ASSERT_TRUE(outcome.error);
  EXPECT_EQ(outcome.error->kind(), ErrorKind::kUnsupported);
  EXPECT_THAT(outcome.error->problems(), ElementsAre(Field(&Problem::op, "first_unknown"),
                                                     Field(&Problem::message, HasSubstr("attribute twist")),
                                                     Field(&Problem::op, "second_unknown")));
  EXPECT_EQ(InspectFiles(files).problems_size(), 3);
}

TEST(Convert, WeightsAreInitializersWithPaddlesNamesAndBytes) {
  const Files files = FluidSample();
  v1::ConvertOptions options;
  options.set_no_optimize(true);
  const onnx::ModelProto model = Parsed(ConvertFiles(files, options));
  size_t weights = 0;
  for (const onnx::TensorProto& tensor : model.graph().initializer()) {
    if (!files.contains(tensor.name())) continue;
    EXPECT_TRUE(!tensor.raw_data().empty() && files.at(tensor.name()).ends_with(tensor.raw_data()))
        << tensor.name();
    ++weights;
  }
  EXPECT_EQ(weights, files.size() - 1);
}

TEST(Convert, ReportsTheInterfaceWithSharedLengths) {
  const Outcome outcome = ConvertFiles(PdmodelSample());
  ASSERT_EQ(outcome.reason(), "none");
  const v1::Report& report = outcome.report;
  EXPECT_EQ(report.inputs(0).shape(0).name(), report.inputs(0).name() + "_dim0");
  EXPECT_EQ(report.outputs(0).shape(0).name(), report.inputs(0).shape(0).name());
  EXPECT_EQ(report.artifacts(0).size(), std::ssize(outcome.onnx));
  EXPECT_EQ(report.node_count(), Parsed(outcome).graph().node_size());
}

TEST(Convert, GivesTheSameBytesOnManyThreads) {
  std::vector<std::future<Outcome>> outcomes(16);
  for (int i = 0; i < 16; ++i) {
    outcomes[i] = std::async(std::launch::async, [i] {
      return ConvertFiles(i % 2 ? PirSample() : PdmodelSample(), AtOpset(7 + i));
    });
  }
  for (int i = 0; i < 16; ++i) {
    const Outcome outcome = outcomes[i].get();
    ASSERT_EQ(outcome.reason(), "none");
    EXPECT_TRUE(outcome.onnx == ConvertFiles(i % 2 ? PirSample() : PdmodelSample(), AtOpset(7 + i)).onnx)
        << i;
  }
}

TEST(Convert, StopsWhenCancelled) {
  std::stop_source stop;
  const auto cancel_while_lowering = [&](const v1::Progress& progress) {
    if (progress.stage() == v1::STAGE_LOWER) stop.request_stop();
  };
  const Outcome outcome =
      ConvertFiles(PirSample(), {}, {.stop = stop.get_token(), .on_progress = cancel_while_lowering});
  EXPECT_EQ(outcome.reason(), "CANCELLED");
  EXPECT_TRUE(outcome.onnx.empty());
}

TEST(Convert, KeepsToItsLimits) {
  EXPECT_EQ(ConvertFiles(PirSample(), {}, {.limits = {.graph_bytes = 100}}).reason(), "LIMIT_EXCEEDED");
  EXPECT_EQ(ConvertFiles(PirSample(), {}, {.limits = {.operators = 12}}).reason(), "LIMIT_EXCEEDED");
}

TEST(Inspect, NeedsOnlyTheGraph) {
  Files files = NeedingOpset9();
  files.erase("inference.pdiparams");
  const v1::Inspection inspection = InspectFiles(files);
  EXPECT_EQ(inspection.format(), v1::MODEL_FORMAT_PIR);
  EXPECT_EQ(inspection.problems_size(), 0);
  EXPECT_EQ(inspection.lowest_opset(), 9);
  EXPECT_EQ(inspection.weight_count(), 8);
}

// The example of FIPS 180.
TEST(HashingSink, ComputesSha256AndPassesTheBytesOn) {
  StringSink next;
  HashingSink sink(next);
  sink.Copy(*MemoryBytes("abc"), 0, 3);
  EXPECT_EQ(sink.Finish(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(next.bytes(), "abc");
}

}  // namespace
}  // namespace p2o::testing
