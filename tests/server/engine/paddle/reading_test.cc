#include <gmock/gmock.h>

#include <random>

#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

constexpr const char* kGraph = "inference.pdmodel";
constexpr const char* kWeights = "inference.pdiparams";
constexpr const char* kJson = "inference.json";
constexpr const char* kLfsPointer = "version 1\noid sha256:4d7a214614ab2935c943f9e0ff69d22e\nsize 12345\n";
constexpr const char* kWebPage = "\n<!DOCTYPE html><html><title>404</title></html>";

std::string LiteHeader() { return std::string("\2\0v2.12", 7) + std::string(57, '\0'); }

// Forty lists, each of which holds the one before it twice.
void DoubleLists(Files& files) {
  std::string lists;
  for (int id = 1000; id < 1040; ++id) {
    lists += Format(R"({{"#":"0.combine","I":[{{"%":{0}}},{{"%":{0}}}],"O":[{{"%":{1}}}]}},)",
                    id == 1000 ? 1 : id - 1, id);
  }
  Replace(files[kJson], R"({"#":"1.fetch")", lists + R"({"#":"1.fetch")");
}

struct BadFiles {
  const char* name;
  Files (*sample)();
  void (*damage)(Files&);
  const char* reason;
};

TEST(Reading, NamesWhatIsWrongWithTheFiles) {
  const std::vector<BadFiles> rows = {
      {"no files", PirSample, [](Files& f) { f.clear(); }, "NO_MODEL"},
      {"only weights", PirSample, [](Files& f) { f.erase(kJson); }, "NO_MODEL"},
      {"two models", PirSample, [](Files& f) { f["other.json"] = f[kJson]; }, "SEVERAL_MODELS"},
      {"no weights", PirSample, [](Files& f) { f.erase(kWeights); }, "MISSING_WEIGHTS"},
      {"one weight's file missing", FluidSample, [](Files& f) { f.erase("fc_0.b_0"); }, "MISSING_WEIGHTS"},
      {"two weights' files swapped", FluidSample, [](Files& f) { f["fc_0.b_0"].swap(f["fc_0.w_0"]); },
       "WEIGHTS_MISMATCH"},
      {"truncated weights", PirSample, [](Files& f) { f[kWeights].pop_back(); }, "TRUNCATED_WEIGHTS"},
      {"too many weights", PirSample, [](Files& f) { f[kWeights] += f[kWeights]; }, "WEIGHTS_MISMATCH"},
      {"weights of another type", PirSample, [](Files& f) { f[kWeights][21] = 2; }, "WEIGHTS_MISMATCH"},
      {"another model's weights", PirSample, [](Files& f) { f[kWeights] = FluidSample()["fc_0.w_0"]; },
       "WEIGHTS_MISMATCH"},
      {"swapped", PdmodelSample, [](Files& f) { f[kGraph].swap(f[kWeights]); }, "SWAPPED_FILES"},
      {"empty graph", PdmodelSample, [](Files& f) { f[kGraph].clear(); }, "EMPTY_FILE"},
      {"empty weights", PdmodelSample, [](Files& f) { f[kWeights].clear(); }, "EMPTY_FILE"},
      {"truncated protobuf", PdmodelSample, [](Files& f) { f[kGraph].resize(500); }, "TRUNCATED_GRAPH"},
      {"truncated JSON", PirSample, [](Files& f) { f[kJson].resize(500); }, "TRUNCATED_GRAPH"},
      {"pointer as graph", PirSample, [](Files& f) { f[kJson] = kLfsPointer; }, "GIT_LFS_POINTER"},
      {"pointer beside a stale twin", PdmodelSample, [](Files& f) { f[kJson] = kLfsPointer; },
       "GIT_LFS_POINTER"},
      {"empty graph beside another model", PirSample, [](Files& f) { f["other.pdmodel"] = ""; },
       "EMPTY_FILE"},
      {"lists that double", PirSample, DoubleLists, "LIMIT_EXCEEDED"},
      {"pointer as weights", PirSample, [](Files& f) { f[kWeights] = kLfsPointer; }, "GIT_LFS_POINTER"},
      {"pointer as one weight", FluidSample, [](Files& f) { f["fc_0.w_0"] = kLfsPointer; },
       "GIT_LFS_POINTER"},
      {"web page", CombinedFluidSample, [](Files& f) { f["__model__"] = kWebPage; }, "WEB_PAGE"},
      {"ONNX", PdmodelSample, [](Files& f) { f[kGraph] = ConvertFiles(f).onnx; }, "ALREADY_ONNX"},
      {"checkpoint beside the graph", PirSample,
       [](Files& f) {
         f = {{kJson, f[kJson]}, {"inference.pdparams", ReadFile("tests/data/tiny-cnn.pdparams")}};
       },
       "TRAINING_CHECKPOINT"},
      {"a future format", PirSample, [](Files& f) { Replace(f[kJson], R"("version":4)", R"("version":99)"); },
       "UNSUPPORTED_VERSION"},
      {"oneDNN's dialect", PirSample, [](Files& f) { Replace(f[kJson], "1.conv2d", "onednn_op.conv2d"); },
       "UNSUPPORTED_VERSION"},
      {"Paddle-Lite's file", PirSample, [](Files& f) { f = {{"model.nb", LiteHeader()}}; },
       "UNSUPPORTED_VERSION"},
      {"Paddle-Lite's file renamed", PdmodelSample, [](Files& f) { f[kGraph] = LiteHeader(); },
       "UNSUPPORTED_VERSION"},
      {"no fetch", PirSample, [](Files& f) { Replace(f[kJson], "1.fetch", "1.print"); }, "NO_OUTPUTS"},
  };
  for (const BadFiles& row : rows) {
    Files files = row.sample();
    row.damage(files);
    const Outcome outcome = ConvertFiles(files);
    ASSERT_EQ(outcome.reason(), row.reason) << row.name;
    EXPECT_FALSE(outcome.error->problems().front().remedy.empty()) << row.name;
    EXPECT_TRUE(outcome.onnx.empty()) << row.name;
  }
}

TEST(Reading, NamesACheckpointsWeightsAndNotItsOptimizer) {
  const std::string pickle = ReadFile("tests/data/tiny-cnn.pdparams");
  const Outcome outcome = ConvertFiles({{"best.pdopt", pickle}, {"best.pdparams", pickle}});
  ASSERT_EQ(outcome.reason(), "NO_MODEL");
  EXPECT_THAT(outcome.error->problems().back().message,
              ::testing::StartsWith(R"("best.pdparams" is a training checkpoint)"));
}

TEST(Reading, AsksForUtf8OfAGraphInUtf16) {
  Files files = PirSample();
  std::string wide = "\xff\xfe";
  for (const char letter : files[kJson]) wide += {letter, '\0'};
  files[kJson] = wide;
  const Outcome outcome = ConvertFiles(files);
  ASSERT_EQ(outcome.reason(), "TRUNCATED_GRAPH");
  EXPECT_THAT(outcome.error->problems().front().message, ::testing::HasSubstr("another encoding than UTF-8"));
}

TEST(Reading, GivesOneResultHoweverTheFilesWereSaved) {
  const std::vector<std::pair<const char*, void (*)(Files&)>> rows = {
      {"byte order mark", [](Files& f) { f[kJson].insert(0, "\xef\xbb\xbf"); }},
      {"lines with CRLF", [](Files& f) { Replace(f[kJson], "{", "{\r\n  "); }},
      {"shorter floats", [](Files& f) { Replace(f[kJson], "9.999999747378752e-06", "1e-5"); }},
      {"whole numbers with a point",
       [](Files& f) { Replace(f[kJson], R"("0.a_i32","D":1})", R"("0.a_i32","D":1.0})"); }},
      {"other names", [](Files& f) { f = {{"网络 1", f[kJson]}, {"weights.bin", f[kWeights]}}; }},
      {"a backup", [](Files& f) { f["inference.json.bak"] = f[kJson]; }},
      {"a twin in the old format", [](Files& f) { f[kGraph] = PdmodelSample()[kGraph]; }},
      {"unrelated files",
       [](Files& f) {
         f.insert({{"config.json", R"({"labels": 3})"},
                   {"launch.json", R"({"base_code": {"lang": "py"}})"},
                   {"._inference.json", "litter"},
                   {"index.html", kWebPage},
                   {"old.onnx", ConvertFiles(f).onnx},
                   {"best.pdparams", ReadFile("tests/data/tiny-cnn.pdparams")},
                   {"empty", ""}});
       }},
  };
  const Outcome clean = ConvertFiles(PirSample());
  ASSERT_EQ(clean.reason(), "none");
  for (const auto& [name, change] : rows) {
    Files files = PirSample();
    change(files);
    EXPECT_TRUE(ConvertFiles(files).onnx == clean.onnx) << name;
  }
}

TEST(Reading, NoticesEveryTruncationOfTheWeights) {
  Files files = PdmodelSample();
  while (!files[kWeights].empty()) {
    files[kWeights].pop_back();
    const Outcome outcome = ConvertFiles(files);
    ASSERT_TRUE(outcome.error && outcome.error->kind() == ErrorKind::kInvalidInput) << files[kWeights].size();
  }
}

// Most changes of one byte still leave a model, so this reaches the lowerings and ONNX's inference too.
TEST(Reading, DamagedGraphsAreConvertedOrRefused) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the cases must be the same in every run.
  for (const auto& [sample, graph] :
       {std::pair{PirSample(), kJson}, {PdmodelSample(), kGraph}, {FluidSample(), "__model__"}}) {
    for (int draw = 0; draw < 1000; ++draw) {
      Files files = sample;
      char& byte = files[graph][random() % files[graph].size()];
      byte = static_cast<char>(std::string_view(graph) == kJson ? "0123456789-"[random() % 11]
                               : random() % 2                   ? random()
                                                                : random() % 8);
      const Outcome outcome = ConvertFiles(files);
      if (outcome.error) {
        ASSERT_NE(outcome.error->kind(), ErrorKind::kInternal)
            << graph << " " << draw << ": " << outcome.error->what();
      }
    }
  }
}

}  // namespace
}  // namespace p2o::testing
