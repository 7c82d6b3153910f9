#include <gmock/gmock.h>
#include <onnx/onnx_pb.h>

#include "engine/base/mention.h"
#include "engine/graph/builder.h"
#include "engine/metadata/dictionary_check.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using ::testing::HasSubstr;

std::string Entries(int count, std::string_view before = "", std::string_view after = "\n") {
  std::string text;
  for (int i = 0; i < count; ++i) text += Format("{}{}{}", before, static_cast<char>('a' + i), after);
  return text;
}

std::string Config(std::string_view decoder, int entries) {
  return Format("PostProcess:\n  name: {}\n  character_dict:\n{}", decoder, Entries(entries, "  - "));
}

// The sample has ten classes.
Outcome WithDictionary(const std::string& config, const std::optional<std::string>& given = std::nullopt,
                       v1::ConvertOptions options = {}) {
  Files files = PirSample();
  if (!config.empty()) files["inference.yml"] = config;
  if (given) (*options.mutable_metadata())["character"] = *given;
  return ConvertFiles(files, options);
}

std::string Stored(const Outcome& outcome) {
  onnx::ModelProto model;
  if (outcome.error || !model.ParseFromString(outcome.onnx)) return outcome.reason();
  return model.metadata_props().empty() ? "nothing" : model.metadata_props(0).value();
}

TEST(Dictionary, MustHaveTheLengthThatItsDecoderNeeds) {
  for (const auto& [decoder, fewest, most] : {std::tuple("CTCLabelDecode", 8, 9),
                                              {"DistillationCTCLabelDecode", 8, 9},
                                              {"AttnLabelDecode", 7, 8},
                                              {"SARLabelDecode", 6, 8},
                                              {"NRTRLabelDecode", 4, 6},
                                              {"TableLabelDecode", 7, 9},
                                              {"TableMasterLabelDecode", 5, 7},
                                              {"MyDecode", 4, 10}}) {
    for (const int entries : {fewest - 1, fewest, most, most + 1}) {
      const char* reason = entries >= fewest && entries <= most ? "none" : "DICTIONARY_MISMATCH";
      EXPECT_EQ(WithDictionary(Config(decoder, entries)).reason(), reason) << decoder << entries;
      EXPECT_EQ(WithDictionary(Config(decoder, 0), Entries(entries)).reason(), reason) << decoder << entries;
    }
  }
}

TEST(Dictionary, IsForCtcUnlessSomethingSaysOtherwise) {
  EXPECT_EQ(Stored(WithDictionary("", Entries(8))), Entries(8));
  for (const int entries : {7, 10})
    EXPECT_EQ(Stored(WithDictionary("", Entries(entries))), "DICTIONARY_MISMATCH");
}

TEST(Dictionary, TheRefusalNamesTwoWaysOnThatWork) {
  const std::string config = Config("CTCLabelDecode", 3);
  const Outcome outcome = WithDictionary(config);
  ASSERT_TRUE(outcome.error);
  EXPECT_THAT(outcome.error->what(), HasSubstr("3 entries, and the model's 10 classes need 8 to 9"));
  EXPECT_THAT(outcome.error->problems()[0].remedy, HasSubstr(Mention(Option::kMetadata, "character", "")));
  EXPECT_EQ(Stored(WithDictionary(config, "")), "nothing");
  EXPECT_EQ(Stored(WithDictionary(config + "  - [", Entries(9))), Entries(9));
}

TEST(Dictionary, MayComeFromWindows) {
  EXPECT_EQ(Stored(WithDictionary("", "\xEF\xBB\xBF" + Entries(9, "", "\r\n"))), Entries(9));
}

TEST(Dictionary, IsCheckedInACutModelToo) {
  v1::ConvertOptions options;
  options.add_outputs("relu_0");
  EXPECT_EQ(WithDictionary(Config("CTCLabelDecode", 8), {}, options).reason(), "none");
  EXPECT_EQ(WithDictionary(Config("CTCLabelDecode", 6), {}, options).reason(), "DICTIONARY_MISMATCH");
}

TEST(Dictionary, AnotherFileOfTheRightLengthIsRefused) {
  for (const std::string& text :
       {"<!DOCTYPE html>\n" + Entries(7), "version https://git-lfs.github.com/spec/v1\n" + Entries(7),
        Config("CTCLabelDecode", 5), Entries(8, "", "\t7\n"), "[\n" + Entries(6, "\"", "\",\n") + "]\n",
        Entries(7) + "a\u2028b", Entries(7) + std::string(100, 'a'), std::string(9, '\n'),
        Entries(2) + Entries(2) + Entries(2) + Entries(2)}) {
    EXPECT_EQ(Stored(WithDictionary("", text)), "INVALID_DICTIONARY") << text;
  }
  const std::string table = "<thead>\n<td\n>\n" + Entries(5, " colspan=\"", "\"\n");
  EXPECT_EQ(Stored(WithDictionary("", table)), table);
}

TEST(Dictionary, ABrokenOneIsRefused) {
  for (const auto& [tail, cause] : {std::pair("  - [x\n", "not text"),
                                    {"  - \n", "entry 9"},
                                    {" x: ]\n", "not valid YAML"},
                                    {"  - \"a\\nb\"\n", "line break"},
                                    {"  - \xd2\xbb\xb6\xa1\n", "not UTF-8"},
                                    {"  - *id\n", "alias"}}) {
    const Outcome outcome = WithDictionary("shape: &id [1]\n" + Config("CTCLabelDecode", 8) + tail);
    ASSERT_EQ(outcome.reason(), "INVALID_DICTIONARY") << tail;
    EXPECT_THAT(outcome.error->what(), HasSubstr(cause));
  }
}

TEST(Dictionary, AConfigWithoutOneStopsNothing) {
  EXPECT_EQ(Stored(WithDictionary("PostProcess: {character_dict: {tokenizer: [a, b]}}")), "nothing");
  const Outcome broken = WithDictionary("PostProcess: ]");
  ASSERT_EQ(Stored(broken), "nothing");
  EXPECT_EQ(broken.report.warnings().at(0).reason(), "SIDE_FILE_IGNORED");
}

TEST(Dictionary, ATablesBoxesAreNoClasses) {
  const Classes classes{.counts = {8, 20}};
  EXPECT_NO_THROW(RequireDictionaryFits(Entries(18), "TableLabelDecode", classes, ""));
  EXPECT_THROW(RequireDictionaryFits(Entries(6), "TableLabelDecode", classes, ""), Error);
}

// As NRTR, which returns the characters and their probabilities.
TEST(Dictionary, FindsTheClassesOfAModelThatPicksThemItself) {
  Model model;
  Builder b(model);
  Value* x = model.graph().inputs.emplace_back(model.NewValue({DType::kFloat32, Shape{1, 25, 1}}));
  Value* scores =
      b.Emit("MatMul", {x, b.Constant(Tensor::FromReals(DType::kFloat32, {1, 12}, std::vector(12, 1.0)))});
  model.graph().end().SetInputs(b.Emit("ArgMax", {scores}, {{"axis", 2}, {"keepdims", 0}}));
  const Classes classes = ClassesOf(model.graph());
  EXPECT_NO_THROW(RequireDictionaryFits(Entries(7), "", classes, ""));
  EXPECT_THROW(RequireDictionaryFits(Entries(23), "", classes, ""), Error);
}

}  // namespace
}  // namespace p2o::testing
