// A model's names in the backends' files and in the options that messages suggest.

#include <gmock/gmock.h>

#include "engine/base/mention.h"
#include "engine/base/quoting.h"
#include "tests/server/engine/converted.h"

namespace p2o::testing {
namespace {

using ::testing::Contains;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

// The file's names have their lengths before them, so each keeps its own.
Files WithName(std::string_view old_name, std::string_view new_name) {
  Files files = FakeQuantizedSample();
  Replace(files["inference.pdmodel"], old_name, new_name);
  return files;
}

Files WithInput(std::string_view five_bytes) { return WithName("\x05image", Format("\x05{}", five_bytes)); }

TEST(OddNames, AnInputThatTheCacheCannotHoldIsRenamed) {
  const auto cache = [](const Converted& each) {
    return each.artifacts.at(v1::ARTIFACT_KIND_CALIBRATION_CACHE);
  };
  const Converted plain(WithInput("im_ge"), "backend: BACKEND_TENSORRT");
  for (const char c : {'\n', '\r', '\0', '\x1b'}) {
    const Converted converted(WithInput(Format("im{}ge", c)), "backend: BACKEND_TENSORRT");
    EXPECT_EQ(converted.model.graph().input(0).name(), "im_ge");
    EXPECT_EQ(cache(converted), cache(plain));
    EXPECT_EQ(converted.report.trtexec_command(), plain.report.trtexec_command());
    EXPECT_THAT(converted.WarningReasons(), Contains("NAME_CHANGED"));
  }
  EXPECT_THAT(Converted(WithInput("im ge"), "backend: BACKEND_TENSORRT").WarningReasons(),
              Not(Contains("NAME_CHANGED")));
}

TEST(OddNames, SoIsAnInnerTensor) {
  const Converted plain(WithName(".tmp_", "_tmp_"), "backend: BACKEND_TENSORRT");
  const Converted converted(WithName(".tmp_", "\ntmp_"), "backend: BACKEND_TENSORRT");
  const std::string& cache = converted.artifacts.at(v1::ARTIFACT_KIND_CALIBRATION_CACHE);
  EXPECT_EQ(std::ranges::count(cache, '\n'),
            std::ranges::count(plain.artifacts.at(v1::ARTIFACT_KIND_CALIBRATION_CACHE), '\n'));
  for (const onnx::NodeProto* layer : converted.Nodes("Conv"))
    EXPECT_THAT(cache, HasSubstr(Format("\n{}: ", layer->output(0))));
}

TEST(OddNames, TheNewNameTakesNoOtherOfTheInterface) {
  const Converted plain(FakeQuantizedSample(), "");
  const Converted converted(
      WithInput("im\nge"), Format(R"(backend: BACKEND_TENSORRT renames {{old_name: "{}" new_name: "im_ge"}})",
                                  plain.model.graph().output(0).name()));
  EXPECT_EQ(converted.model.graph().input(0).name(), "im_ge_1");
  EXPECT_EQ(converted.model.graph().output(0).name(), "im_ge");
}

TEST(OddNames, AreWholeInSuggestedOptions) {
  const auto remedies = [](const Converted& converted) {
    std::string text;
    for (const v1::Problem& warning : converted.report.warnings()) text += FromMessage(warning).remedy;
    return text;
  };
  EXPECT_THAT(remedies(Converted(WithInput("$(id)"), "backend: BACKEND_RKNN")),
              HasSubstr(Mention(Option::kInputShapes, "$(id)", "N,3,8,8")));
  EXPECT_THAT(remedies(Converted(WithInput("-a,b;"), "backend: BACKEND_TENSORRT")),
              HasSubstr(Mention(Option::kRenames, "-a,b;", "x")));

  Files files = PirSample();
  Replace(files["inference.json"], "1.relu", "1.-gap$(id)");
  const Outcome outcome = ConvertFiles(files);
  ASSERT_TRUE(outcome.error);
  EXPECT_THAT(outcome.error->problems()[0].remedy, EndsWith(Mention(Option::kCustomOps, "-gap$(id)")));
  EXPECT_EQ(Converted(files, R"x(custom_ops {operator: "-gap$(id)"})x").Nodes("-gap__id_").size(), 1);
}

TEST(OddNames, TheCommandIsOnePlainLineWithoutACacheToo) {
  for (const std::string_view name : {R"(\u0001';id;#)", R"(a\u0000b)", R"(a\nb)"}) {
    Files files = PirSample();
    Replace(files["inference.json"], "\"image\"", Format("\"{}\"", name));
    const std::string command = Converted(files, "backend: BACKEND_TENSORRT").report.trtexec_command();
    EXPECT_TRUE(IsPlainLine(command) && !command.contains("$'") && !command.contains("\\000")) << command;
  }
}

}  // namespace
}  // namespace p2o::testing
