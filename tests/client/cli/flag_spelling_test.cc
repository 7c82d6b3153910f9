#include "cli/flag_spelling.h"

#include <gmock/gmock.h>

#include "engine/report/job.h"
#include "tests/client/cli/client.h"

namespace p2o::cli {
namespace {

std::string Spelled(const std::string& text, Dialect dialect = Dialect::kOwn) {
  v1::Problem problem = ToMessage({.remedy = text});
  SpellAsFlags(problem, dialect);
  return problem.remedy();
}

TEST(FlagSpelling, QuotesNamesForTheShellAndForTheFlag) {
  EXPECT_EQ(Spelled("Pass " + Mention(Option::kOpset, "17") + "."), "Pass --opset 17.");
  EXPECT_EQ(Spelled(Mention(Option::kInputShapes, "$(id)", "N,3,8,8")), "--input-shape '$(id)=N,3,8,8'");
  EXPECT_EQ(Spelled(Mention(Option::kRenames, "-a,b;", "x=y")), R"(--rename '"-a,b;"="x=y"')");
  EXPECT_EQ(Spelled(Mention(Option::kCustomOps, "-gap$(id)")), "--custom-op='-gap$(id)'");
  EXPECT_EQ(Spelled(Mention(Option::kMetadata, "character", "")), "--metadata character=''");
  EXPECT_EQ(Spelled(Joinable({.option = "outputs", .values = {"a", "b,c"}})), R"(--outputs 'a,"b,c"')");
  EXPECT_EQ(Spelled(MentionName("x") + " or " + MentionName("$x")), R"("x" or '$x')");
}

TEST(FlagSpelling, UsesPaddle2OnnxsFlagsWhereTheyFit) {
  const auto theirs = [](const std::string& text) { return Spelled(text, Dialect::kPaddle2Onnx); };
  EXPECT_EQ(theirs(Mention(Option::kOpset, "17")), "--opset_version 17");
  EXPECT_EQ(theirs(Mention(Option::kExactOpset)), "--enable_auto_update_opset False");
  EXPECT_EQ(theirs(Mention(Option::kInputShapes, "x", "1,3")), R"(--input_shape_dict '{"x": [1,3]}')");
  EXPECT_EQ(theirs(Mention(Option::kInputShapes, "x\"", "1,3")), R"(--input-shape 'x"=1,3')");
  EXPECT_EQ(theirs(Mention(Option::kNms, "none")), "--nms none");
}

TEST(FlagSpelling, EveryOptionIsAFlagOfSomeCommand) {
  const test::TempFolder folder;
  std::string help;
  for (const char* command : {"convert", "inspect", "checkpoint"})
    help += test::RunToEnd(test::ClientLaunch(folder, {command, "--help"})).out;
  for (int option = 0; option <= static_cast<int>(Option::kTensorrtVersion); ++option)
    EXPECT_THAT(help, testing::ContainsRegex(Spelled(Mention(static_cast<Option>(option))) + "[ ,]"));
}

}  // namespace
}  // namespace p2o::cli
