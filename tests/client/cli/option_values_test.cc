#include "cli/option_values.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <utility>

#include "cli/arguments.h"
#include "cli/input_shapes.h"
#include "engine/base/error.h"
#include "engine/base/quoting.h"
#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Rows = std::vector<std::pair<std::string, std::string>>;

// As "x=1 3 ? width;".
std::string Shapes(std::string_view typed) {
  v1::ConvertOptions options;
  cli::AddInputShapes(typed, options);
  std::string text;
  for (const v1::InputShape& input : options.input_shapes()) {
    text += input.name() + "=";
    for (const v1::Dimension& axis : input.shape()) {
      if (!text.ends_with('=')) text += ' ';
      text += axis.has_size() ? std::to_string(axis.size()) : axis.has_name() ? axis.name() : "?";
    }
    text += ';';
  }
  return text;
}

auto IsMistake(const std::string& cause) {
  return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
}

TEST(OptionValues, ShapesInEverySpelling) {
  for (const char* typed :
       {"x=1,3,-1,224", " x = 1, 3, ?, 224 ", "x=[1,3,-1,224]", "x=(1, 3, None, 224)", "x:1x3x-1x224",
        "x:1,3,?,224", "x: [1, 3, *, 224]", "x[1,3,?,224]", "x=1 3 -1 224", "x=1X3X?X224", "x=1*3*-1*224",
        "'x':1x3x-1x224", "{'x': [1, 3, -1, 224]}", "x=1，3，-1，224", "x=1,3,-1,224,"}) {
    EXPECT_EQ(Shapes(typed), "x=1 3 ? 224;") << typed;
  }
  for (const char* typed : {"a=1,2,b=3", "a:1x2,b:3", "a=[1,2], b=[3]", "a=1,2;b=3", "a=1,2 b=3",
                            "a[1,2],b[3]", R"({"a": (1, 2), "b": (3,)})"}) {
    EXPECT_EQ(Shapes(typed), "a=1 2;b=3;") << typed;
  }
  for (const auto& [typed, expected] : Rows{{"1,3,224", "=1 3 224;"},
                                            {"1x3x224", "=1 3 224;"},
                                            {"[-1, 3]", "=? 3;"},
                                            {"batch,3", "=batch 3;"},
                                            {"x=max_len,x1,box2", "x=max_len x1 box2;"},
                                            {"x=[]", "x=;"},
                                            {"a/b.c:0=1,2", "a/b.c:0=1 2;"},
                                            {"in:0:1x2", "in:0=1 2;"},
                                            {"in:0[1,2]", "in:0=1 2;"},
                                            {"'my input'=1", "my input=1;"},
                                            {"图=1,高", "图=1 高;"}}) {
    EXPECT_EQ(Shapes(typed), expected) << typed;
  }
}

TEST(OptionValues, AMistakenShapeNamesItsFault) {
  for (const auto& [typed, cause] : Rows{{"", "missing"},
                                         {"x=", "missing"},
                                         {"x=1,,3", "missing"},
                                         {"=1,3", "name is empty"},
                                         {"x=1,-2", "\"-2\""},
                                         {"x=1.5", "\"1.5\""},
                                         {"x=0,3", "free one is -1"},
                                         {"x=[1,3", "bracket"},
                                         {"x=1,3]", "missing"},
                                         {"x=Nx3xHxW", "commas"},
                                         {"x=[1],[2]", "no input's name"},
                                         {"{x:[1]", "braces"},
                                         {"'x=1", "quote"},
                                         {"x=99999999999999999999", "too large"},
                                         {"\xc4\xa3\xd0=1", "UTF-8"}}) {
    EXPECT_THAT([&] { Shapes(typed); }, IsMistake(cause)) << typed;
  }
}

TEST(OptionValues, ListsAndKeywords) {
  for (const char* typed :
       {"a/b:0,c.tmp_0", " a/b:0 , c.tmp_0 ,", "['a/b:0', \"c.tmp_0\"]", "a/b:0\r\nc.tmp_0\r\n"})
    EXPECT_THAT(cli::ToNames(typed), ElementsAre("a/b:0", "c.tmp_0")) << typed;
  EXPECT_THAT([] { cli::ToNames(" , "); }, IsMistake("no name"));
  for (const char* typed : {"onnxruntime", " ONNX Runtime", "onnx_runtime", "ORT"})
    EXPECT_EQ(cli::ToBackend(typed), v1::BACKEND_ONNXRUNTIME);
  EXPECT_THAT([] { cli::ToBackend("unspecified"); }, IsMistake("rknn or others"));
  for (const char* typed : {"a", "a=", "=b", "a=b=c", "a==b"}) {
    v1::ConvertOptions options;
    EXPECT_THAT([&] { cli::AddRenames(typed, *options.mutable_renames()); }, IsMistake("OLD=NEW")) << typed;
  }
}

TEST(OptionValues, ReadBackAnyNameThatAMessageSuggests) {
  for (const std::string name :
       {"x", "in:0", "a b(c)", "a,b", "a=b", "a;b", "a:b c", "it's", "'a'", "\"a\"", "a\"\"b", "a\",\"b",
        " a ", "a\nb", "[a]", "{a}", "甲，乙", "甲：乙×", "a'"}) {
    const std::string item = FlagItem(name);
    EXPECT_THAT(cli::ToNames(item), ElementsAre(name)) << item;
    EXPECT_THAT(cli::ToNames(Format("{0},{0}", item)), ElementsAre(name, name)) << item;
    EXPECT_EQ(Shapes(item + "=1,2"), name + "=1 2;") << item;
    v1::ConvertOptions options;
    cli::AddRenames(Format("{0}={0}", item), *options.mutable_renames());
    cli::AddCustomOps(item, options);
    EXPECT_THAT((std::vector{options.renames(0).old_name(), options.renames(0).new_name(),
                             options.custom_ops(0).operator_()}),
                testing::Each(name));
  }
}

TEST(OptionValues, Metadata) {
  const TempFolder folder;
  WriteFolder(folder.path(), {{"unix", "　\n一\n \n"},
                              {"windows", "\xEF\xBB\xBF　\r\n一\r\n \r\n"},
                              {"gbk", "\xd2\xbb\xb6\xa1\xff"},
                              {"nothing", ""},
                              {"huge", std::string(4 << 20, 'a')}});
  const auto value = [](const std::string& typed) {
    v1::ConvertOptions options;
    cli::AddMetadata(typed, options);
    return options.metadata().at("k");
  };
  const auto from = [&](const char* file) { return "k=@" + (folder / file).native(); };
  for (const auto& [typed, expected] : Rows{{"k=a,b=c", "a,b=c"},
                                            {"k=", ""},
                                            {"k = v", "v"},
                                            {"k= v ", " v "},
                                            {"k=@@me", "@me"},
                                            {from("unix"), "　\n一\n \n"},
                                            {from("windows"), "　\n一\n \n"}}) {
    EXPECT_EQ(value(typed), expected) << typed;
  }
  for (const auto& [typed, cause] : Rows{{"k", "KEY=VALUE"},
                                         {"=v", "KEY=VALUE"},
                                         {"k=\xff", "UTF-8"},
                                         {from("gbk"), "UTF-8"},
                                         {from("absent"), "No such file"},
                                         {from("."), "directory"},
                                         {from("nothing"), "is empty"},
                                         {from("huge"), "3 MiB"}}) {
    EXPECT_THAT([&] { value(typed); }, IsMistake(cause)) << typed;
  }
}

TEST(OptionValues, EveryFlagReachesItsOption) {
  std::vector<std::string> words = {"p2o-client",
                                    "convert",
                                    "--input-shape",
                                    "-1,w",
                                    "--rename",
                                    "a = b, c=d",
                                    "--rename=e=f",
                                    "--outputs",
                                    "p,q",
                                    "--outputs",
                                    "r",
                                    "model",
                                    "-o",
                                    "out",
                                    "--metadata",
                                    "k=v",
                                    "--nms",
                                    "None",
                                    "--backend",
                                    "rknn",
                                    "--backend",
                                    "TensorRT",
                                    "--tensorrt-version",
                                    "10.3",
                                    "--explicit-quantization",
                                    "--fuse-quantization",
                                    "--fp16",
                                    "--fp16-io",
                                    "--keep-fp32",
                                    "Pow,softmax",
                                    "--external-data",
                                    "--external-data-name",
                                    "w.bin"};
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  const auto arguments = cli::ParseArguments(pointers);
  ASSERT_TRUE(arguments.has_value());
  EXPECT_EQ(arguments->model, "model");
  std::string text;
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  ASSERT_TRUE(printer.PrintToString(arguments->options, &text));
  EXPECT_EQ(text,
            R"(nms: NMS_MODE_NONE input_shapes { shape { } shape { name: "w" } } )"
            R"(renames { old_name: "a" new_name: "b" } renames { old_name: "c" new_name: "d" } )"
            R"(renames { old_name: "e" new_name: "f" } outputs: "p" outputs: "q" outputs: "r" )"
            R"(metadata { key: "k" value: "v" } backend: BACKEND_TENSORRT tensorrt_version: "10.3" )"
            R"(explicit_quantization: true fuse_quantization: true fp16: true fp16_io: true )"
            R"(keep_fp32: "Pow" keep_fp32: "softmax" external_data: true external_data_name: "w.bin" )");
}

}  // namespace
}  // namespace p2o::test
