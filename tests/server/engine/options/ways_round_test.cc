#include <gmock/gmock.h>

#include "engine/base/mention.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// An operator of a PIR graph. Its result is the value `id`.
struct Step {
  int id;
  std::string type;
  std::vector<int> operands;
  std::string attributes;
};

std::string Result(int id) {
  return Format(R"({{"%":{},"TT":{{"#":"0.t_dtensor","D":[{{"#":"0.t_f32"}},[1,4,4],"NCHW",[],0]}}}})", id);
}

std::string Attribute(std::string_view name, std::string_view kind, std::string_view value) {
  return Format(R"({{"N":"{}","AT":{{"#":"0.a_{}","D":{}}}}})", name, kind, value);
}

// The input is value 1, and the last step's result is the output.
Files Graph(std::vector<Step> steps) {
  const int last = steps.back().id;
  steps.insert(steps.begin(), {1, "data", {}, Attribute("name", "str", R"("x")")});
  steps.push_back(
      {last + 1, "fetch", {last}, Attribute("name", "str", R"("y")") + "," + Attribute("col", "i32", "0")});
  std::string ops;
  for (const Step& step : steps) {
    std::string operands;
    for (const int id : step.operands) operands += Format(R"({}{{"%":{}}})", operands.empty() ? "" : ",", id);
    ops += Format(R"({}{{"#":"1.{}","A":[{}],"I":[{}],"O":[{}]}})", ops.empty() ? "" : ",", step.type,
                  step.attributes, operands, Result(step.id));
  }
  return {{"inference.json",
           R"({"base_code":{"magic":"pir","version":1},"program":{"regions":[{"blocks":[{"ops":[)" + ops +
               "]}]}]}}"}};
}

Step Nms(int id, int boxes, int scores) {
  return {id,
          "multiclass_nms3",
          {boxes, scores, 0},
          Attribute("score_threshold", "f32", "0.1") + "," + Attribute("nms_top_k", "i32", "4") + "," +
              Attribute("keep_top_k", "i32", "4") + "," + Attribute("nms_threshold", "f32", "0.5") + "," +
              Attribute("normalized", "bool", "true") + "," + Attribute("nms_eta", "f32", "1.0") + "," +
              Attribute("background_label", "i32", "-1")};
}

// Does as the first option in the first remedy says, and gives the outputs of what then converts.
std::vector<std::string> FollowRemedy(const Files& files, v1::ConvertOptions options = {}) {
  const Outcome first = ConvertFiles(files, options);
  const v1::Problem problem =
      first.error ? ToMessage(first.error->problems().front()) : first.report.warnings(0);
  const v1::OptionMention& mention = problem.remedy_mentions().at(0);
  if (mention.option() == "nms") options.set_nms(v1::NMS_MODE_NONE);
  if (mention.option() == "outputs") *options.mutable_outputs() = mention.values();
  const Outcome second = ConvertFiles(files, options);
  EXPECT_EQ(second.reason(), "none") << problem.remedy();
  EXPECT_EQ(second.report.warnings_size(), 0);
  std::vector<std::string> names;
  for (const v1::TensorInfo& output : second.report.outputs()) names.push_back(output.name());
  return names;
}

std::string Remedy(const Files& files) { return ConvertFiles(files).error.value().problems().front().remedy; }

TEST(WaysRound, NameTheTensorBeforeTheOperatorInEveryFormat) {
  Files pir = PirSample();
  Replace(pir.at("inference.json"), "1.softmax", "1.mystery");
  EXPECT_THAT(FollowRemedy(pir), ElementsAre("add_1"));
  EXPECT_THAT(Remedy(pir), HasSubstr(Mention(Option::kCustomOps, "mystery")));
  Files fluid = FluidSample();
  Replace(fluid.at("__model__"), "\x1a\x07softmax", "\x1a\x07mystery");
  EXPECT_THAT(FollowRemedy(fluid), ElementsAre("fc_0.tmp_1"));
}

TEST(WaysRound, GiveAllThatTheRestOfTheModelNeeds) {
  EXPECT_THAT(FollowRemedy(Graph({{2, "relu", {1}}, {3, "tanh", {2}}, {4, "odd", {3}}, {5, "add", {4, 2}}})),
              ElementsAre("relu_0", "tanh_0"));
}

TEST(WaysRound, AvoidEveryProblemAndEveryUse) {
  const Files files = Graph({{2, "relu", {1}},
                             {3, "odd", {2}},
                             {4, "tanh", {1}},
                             {5, "odd", {4}},
                             {6, "sin", {1}},
                             {7, "cos", {6}, Attribute("unheard_of", "i32", "1")},
                             {8, "add", {3, 5}},
                             {9, "add", {8, 7}}});
  EXPECT_THAT(FollowRemedy(files), ElementsAre("relu_0", "tanh_0", "sin_0"));
}

TEST(WaysRound, StayShortInAWideModel) {
  std::vector<Step> steps = {{2, "relu", {1}}, {3, "odd", {2}}};
  for (int id = 4; id < 40; id += 2) {
    steps.push_back({id, "tanh", {1}});
    steps.push_back({id + 1, "add", {id - 1, id}});
  }
  EXPECT_THAT(FollowRemedy(Graph(steps)), ElementsAre("relu_0"));
}

TEST(WaysRound, PassOverLengths) {
  EXPECT_THAT(FollowRemedy(Graph({{2, "relu", {1}}, {3, "shape", {2}}, {4, "odd", {2, 3}}})),
              ElementsAre("relu_0"));
}

TEST(WaysRound, AreNotOfferedWhereNothingComesBefore) {
  EXPECT_THAT(ToMessage({.remedy = Remedy(Graph({{2, "odd", {1}}, {3, "relu", {2}}}))}).remedy(),
              AllOf(HasSubstr("custom_ops"), Not(HasSubstr("outputs"))));
}

TEST(WaysRound, LeaveOutTheNmsIfTheProblemGoesWithIt) {
  EXPECT_THAT(FollowRemedy(Graph({{2, "relu", {1}}, {3, "tanh", {1}}, Nms(4, 2, 3), {5, "odd", {4}}})),
              ElementsAre("boxes", "scores"));
  EXPECT_THAT(FollowRemedy(Graph({{2, "relu", {1}}, {3, "odd", {2}}, Nms(4, 2, 3)})), ElementsAre("relu_0"));
}

TEST(WaysRound, ServeABackendThatOnlyWarns) {
  v1::ConvertOptions options;
  options.set_backend(v1::BACKEND_TENSORRT);
  EXPECT_THAT(FollowRemedy(Graph({{2, "relu", {1}}, {3, "det", {2}}}), options), ElementsAre("relu_0"));
}

}  // namespace
}  // namespace p2o::testing
