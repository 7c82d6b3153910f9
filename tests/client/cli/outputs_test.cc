// The files that a conversion writes beside the model, and the metadata in it.

#include <onnx/onnx_pb.h>

#include "tests/client/cli/fixture.h"

namespace p2o::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using Metadata = std::vector<std::pair<std::string, std::string>>;

onnx::ModelProto ReadModel(const fs::path& path) {
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(ReadFile(path)));
  return model;
}

Metadata ReadMetadata(const fs::path& path) {
  const onnx::ModelProto model = ReadModel(path);
  Metadata entries;
  for (const auto& entry : model.metadata_props()) entries.emplace_back(entry.key(), entry.value());
  return entries;
}

// The model with its external data put back, as a loader finds it.
std::string Inlined(const fs::path& path) {
  onnx::ModelProto model = ReadModel(path);
  for (onnx::TensorProto& tensor : *model.mutable_graph()->mutable_initializer()) {
    if (tensor.data_location() != onnx::TensorProto::EXTERNAL) continue;
    std::map<std::string, std::string> place;
    for (const auto& entry : tensor.external_data()) place[entry.key()] = entry.value();
    EXPECT_EQ(std::stoll(place.at("offset")) % 4096, 0);
    const std::string data = ReadFile(path.parent_path() / place.at("location"));
    tensor.set_raw_data(data.substr(std::stoll(place.at("offset")), std::stoll(place.at("length"))));
    tensor.clear_external_data();
    tensor.clear_data_location();
  }
  return model.SerializeAsString();
}

// TinyCnn has ten classes, which fit these eight entries.
constexpr const char* kRecogniserConfig = R"(Global: {character_dict: [not, these]}
PreProcess:
  shapes: &id001 [[1, 3], null]
  again: *id001
PostProcess:
  name: CTCLabelDecode
  character_dict:
  - 　
  - 一
  - ''''
  - '0'
  - ' a '
  - "\_"
  - "\U0001F567"
  - n
)";
constexpr const char* kDictionary = "　\n一\n'\n0\n a \n\u00A0\n🕧\nn";

TEST_P(Client, ExternalDataHoldsTheSameWeights) {
  WriteFolder(folder / "sum", AddModel(1000, 3));
  ASSERT_EQ(Call({"convert", "sum", "-o", "whole.onnx"}).code, 0);
  const Result result =
      Call({"convert", "sum", "-o", "out/net.onnx", "--external-data", "--sha256", "--json"});
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(ReadFolder(folder / "out"), ElementsAre(Key("net.onnx"), Key("net.onnx.data")));
  EXPECT_TRUE(Inlined(folder / "out/net.onnx") == Inlined(folder / "whole.onnx"));

  const auto report = FromJson<v1::Report>(result.out);
  ASSERT_EQ(report.artifacts_size(), 2);
  EXPECT_EQ(report.artifacts(1).kind(), v1::ARTIFACT_KIND_EXTERNAL_DATA);
  EXPECT_EQ(report.artifacts(1).size(), 2 * 4096 + 4000);
  EXPECT_EQ(report.options().external_data_name(), "net.onnx.data");
  const Result digest = RunToEnd({.command = {"/usr/bin/env", "sha256sum", folder / "out/net.onnx.data"}});
  EXPECT_EQ(report.artifacts(1).sha256(), digest.out.substr(0, 64));

  for (const char* name : {"out/a..onnx", "out/#\xc4\xa3\xd0.onnx"}) {
    ASSERT_EQ(Call({"convert", "sum", "-o", name, "--external-data"}).code, 0) << name;
    EXPECT_TRUE(Inlined(folder / name) == Inlined(folder / "whole.onnx"));
  }
  WriteFolder(folder / "small", AddModel(4));
  EXPECT_THAT(Call({"convert", "small", "-o", "small.onnx", "--external-data"}).err,
              HasSubstr("no weight above"));
}

TEST_P(Client, NoOutputReplacesAnInputOrAnother) {
  WriteFolder(folder / "model", With(AddModel(1000), {{"inference.yml", "a: 1"}, {"keys.txt", "a"}}));
  const auto refusal = [&](Words words) {
    words.insert_range(words.begin(), Words{"convert", "model", "-o", "model/out.onnx", "--external-data"});
    return ExpectRefusal(words);
  };
  for (const char* name : {"../w", "/w", "a\\w", "..", "#w"})
    EXPECT_THAT(refusal({"--external-data-name", name}), HasSubstr("plain name"));
  for (const char* name : {"inference.pdiparams", "inference.yml"})
    EXPECT_THAT(refusal({"--external-data-name", name}), HasSubstr("model's own files"));
  EXPECT_THAT(refusal({"--external-data-name", "out.onnx"}),
              HasSubstr("both the model and the external data"));
  EXPECT_THAT(refusal({"--calibration-file", "./model/out.onnx.data"}), HasSubstr("would be both"));
  EXPECT_THAT(refusal({"--metadata", "k=@model/keys.txt", "--external-data-name", "keys.txt"}),
              HasSubstr("--metadata reads"));
  EXPECT_THAT(refusal({"-o", "new/", "--external-data-name", "inference.yml"}), HasSubstr("would be both"));
  EXPECT_THAT(Call({"convert", "model", "-o", "out.onnx", "--calibration-file", "c"}).err,
              HasSubstr("nothing to write"));
}

TEST_P(Client, AFolderGetsTheSideFiles) {
  const Files side = {
      {"inference.yml", "a: 1\r\n"}, {"infer_cfg.yml", "arch: YOLO"}, {"scaler.pkl", "\x80\x04."}};
  WriteFolder(folder / "model", With(side, {{"notes.txt", "private"}}));
  for (const char* model : {"model", "model/inference"}) {
    ExpectModel({"convert", model, "-o", "out/"}, "out/inference.onnx");
    EXPECT_EQ(ReadFolder(folder / "out"), side);
  }
  ExpectModel({"convert", "model", "-o", "plain/model.onnx"}, "plain/model.onnx");
  EXPECT_THAT(ReadFolder(folder / "plain"), IsEmpty());

  const Files before = ReadFolder(folder / "model");
  ExpectModel({"convert", "model", "-o", "model"}, "model/inference.onnx");
  EXPECT_TRUE(ReadFolder(folder / "model") == before);
}

TEST_P(Client, MetadataIsSortedAndHasTheDictionary) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : std::string_view(kRecogniserConfig)) windows += c == '\n' ? "\r\n" : std::string(1, c);
  for (const std::string& config : {std::string(kRecogniserConfig), windows}) {
    WriteFile(folder / "model/inference.yml", config);
    const Result result =
        Call({"convert", "model", "-o", "out.onnx", "--metadata", "z=1", "--metadata", "a=作者"});
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(ReadMetadata(folder / "out.onnx"),
              (Metadata{{"a", "作者"}, {"character", kDictionary}, {"z", "1"}}));
  }
  const std::string mine = "1\n2\n3\n4\n5\n6\n7\n8";
  ASSERT_EQ(Call({"convert", "model", "-o", "out.onnx", "--metadata", "character=" + mine}).code, 0);
  EXPECT_EQ(ReadMetadata(folder / "out.onnx"), (Metadata{{"character", mine}}));
}

}  // namespace
}  // namespace p2o::test
