// The real p2o-client.

#include <fcntl.h>
#include <google/protobuf/struct.pb.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "engine/pipeline/pipeline.h"
#include "tests/client/cli/fixture.h"

namespace p2o::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

INSTANTIATE_TEST_SUITE_P(, Client, testing::Bool(),
                         [](const auto& run) { return run.param ? "Remote" : "Local"; });

TEST_P(Client, TakesAFolderAGraphFileOrAPrefix) {
  for (const char* model : {"model", "model/", "./model/.", "model/inference.json", "model/inference"}) {
    ExpectModel({"convert", model, "-o", "out.onnx"}, "out.onnx");
  }
  WriteFolder(folder.path(),
              With(TinyCnn(), {{"other.pdmodel", TinyCnn("pdmodel").at("inference.pdmodel")}}));
  ExpectModel({"convert", "inference", "-o", "out.onnx"}, "out.onnx");
  ExpectModel({"convert", "inference.json", "-o", "out.onnx"}, "out.onnx");
}

TEST_P(Client, ConvertsEveryFormat) {
  for (const char* format : {"pdmodel", "fluid", "fluid-combined"}) {
    WriteFolder(folder / format, TinyCnn(format));
    ExpectModel({"convert", format, "-o", "out.onnx"}, "out.onnx", EngineBytes(TinyCnn(format)));
  }
  WriteFolder(folder / "large", AddModel(1'000'000));
  ExpectModel({"convert", "large", "-o", "out.onnx"}, "out.onnx", EngineBytes(AddModel(1'000'000)));
}

TEST_P(Client, PassesOptionsOn) {
  v1::ConvertOptions options;
  options.set_opset(13);
  options.set_exact_opset(true);
  options.set_no_optimize(true);
  options.set_no_check(true);
  options.set_sha256(true);
  options.set_nms(v1::NMS_MODE_PADDED);
  const Result result =
      Call({"convert", "model", "-o", "out.onnx", "--opset", "013", "--exact-opset", "--no-optimize",
            "--no-check", "--sha256", "--nms", "Padded", "--timeout", "100", "--json"});
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_TRUE(ReadFile(folder / "out.onnx") == EngineBytes(TinyCnn(), options));
  const auto report = FromJson<v1::Report>(result.out);
  options.set_backend(v1::BACKEND_ONNXRUNTIME);  // The report resolves the default.
  EXPECT_EQ(report.options().SerializeAsString(), options.SerializeAsString());
  ASSERT_EQ(report.artifacts_size(), 1);
  EXPECT_EQ(report.artifacts(0).sha256().size(), 64U);
  EXPECT_THAT(result.out, HasSubstr(Format("\"node_count\": {},", report.node_count())));
  EXPECT_THAT(ExpectRefusal({"convert", "model", "-o", "out.onnx", "--opset", "99"}), HasSubstr("99"));
}

TEST_P(Client, KeepsCustomOperators) {
  WriteFolder(folder / "odd", UnsupportedModel(2));
  EXPECT_THAT(ExpectRefusal({"convert", "odd", "-o", "out.onnx"}), HasSubstr("--custom-op unheard_of_1"));
  v1::ConvertOptions options;
  options.add_custom_ops()->set_operator_("unheard_of_0");
  *options.add_custom_ops() =
      FromJson<v1::CustomOp>(R"({"operator": "unheard_of_1", "domain": "com.example", "name": "Odd"})");
  ExpectModel({"convert", "--custom-op", "unheard_of_0", "--custom-op=unheard_of_1=com.example::Odd", "odd",
               "-o", "out.onnx"},
              "out.onnx", EngineBytes(UnsupportedModel(2), options));
  EXPECT_EQ(Call({"inspect", "odd", "--custom-op", "unheard_of_0"}).code, 1);
  EXPECT_EQ(Call({"inspect", "odd", "--custom-op", "unheard_of_0, unheard_of_1"}).code, 0);
}

TEST_P(Client, InspectsForABackend) {
  EXPECT_THAT(Call({"inspect", "model"}).out, testing::Not(HasSubstr("warning:")));
  const Result result = Call({"inspect", "model", "--backend", "rknn"});
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("\nwarning: "), HasSubstr("--input-shape image=N,3,8,8")));
  EXPECT_EQ(Call({"inspect", "model", "--tensorrt-version", "10.3"}).code, 1);
}

TEST_P(Client, TakesWeightsFromAnotherFolder) {
  WriteFile(folder / "elsewhere/inference.pdiparams", TinyCnn().at("inference.pdiparams"));
  WriteFile(folder / "model/inference.pdiparams", "not these");
  ExpectModel({"convert", "model", "--params", "elsewhere/inference.pdiparams", "-o", "out.onnx"},
              "out.onnx");
  fs::rename(folder / "elsewhere/inference.pdiparams", folder / "model/best");
  ExpectModel({"convert", "model", "--params", "model/best", "-o", "out.onnx"}, "out.onnx");
}

TEST_P(Client, TakesOddPaths) {
  for (const std::string name : {"我的 模型", "gbk-\xc4\xa3\xd0\xcd", "a\"b\\c"}) {
    WriteFolder(folder / name, {{name + ".json", TinyCnn().at("inference.json")},
                                {name + ".pdiparams", TinyCnn().at("inference.pdiparams")}});
    const std::string output = fs::path(name + " out") / (name + ".onnx");
    ExpectModel({"convert", name, "-o", output}, output);
    ExpectModel({"convert", fs::path(name) / (name + ".json"), "-o", output, "--json"}, output);
  }
}

TEST_P(Client, FollowsLinksAndPassesOverOddEntries) {
  fs::create_directories(folder / "snapshot/subfolder");
  for (const auto& [name, bytes] : TinyCnn())
    fs::create_symlink("../model/" + name, folder / "snapshot" / name);
  fs::create_symlink("nowhere", folder / "snapshot/config.json");
  fs::create_symlink("loop", folder / "snapshot/loop");
  ASSERT_EQ(mkfifo((folder / "snapshot/pipe.pdmodel").c_str(), 0600), 0);
  ExpectModel({"convert", "snapshot", "-o", "out.onnx"}, "out.onnx");
  ExpectModel({"convert", "snapshot/inference.json", "-o", "out.onnx"}, "out.onnx");

  fs::remove(folder / "snapshot/loop");
  fs::remove(folder / "model/inference.pdiparams");
  EXPECT_THAT(ExpectRefusal({"convert", "snapshot", "-o", "out.onnx"}),
              HasSubstr("is a link to \"../model/inference.pdiparams\""));
  fs::remove(folder / "model/inference.json");
  EXPECT_THAT(ExpectRefusal({"inspect", "snapshot"}), HasSubstr("is a link to \"../model/inference.json\""));
}

TEST_P(Client, DoesNotOfferAnOptimizersStateAsWeights) {
  WriteFolder(folder / "run", {{"best.pdopt", "\x80\x04}."}});
  EXPECT_THAT(ExpectRefusal({"convert", "run/best.pdopt", "-o", "out.onnx"}),
              HasSubstr("is an optimizer's state"));
}

TEST_P(Client, NamesTheSubfoldersThatHoldAModel) {
  WriteFolder(folder / "zoo/rec", TinyCnn());
  WriteFolder(folder / "zoo/det", {{"__model__", ""}});
  WriteFolder(folder / "zoo/old", {{"model", ""}, {"params", ""}});
  WriteFolder(folder / "zoo/images", {{"labels.json", "{}"}});
  EXPECT_THAT(ExpectRefusal({"convert", "zoo", "-o", "out.onnx"}),
              HasSubstr(R"(holds a model: "zoo/det", "zoo/old", "zoo/rec".)"));
  EXPECT_THAT(ExpectRefusal({"convert", "zoo/images", "-o", "out.onnx"}), HasSubstr("Subfolders are not"));
}

TEST_P(Client, PlacesTheOutput) {
  ExpectModel({"convert", "model", "-o", "new/deep/"}, "new/deep/inference.onnx");
  ExpectModel({"convert", "model", "-o", "new"}, "new/inference.onnx");
  WriteFile(folder / "model/old.onnx", "old");
  fs::create_symlink("model/old.onnx", folder / "link.onnx");
  ExpectModel({"convert", "model", "-o", "link.onnx"}, "model/old.onnx");

  const mode_t mask = umask(0027);
  EXPECT_EQ(Call({"convert", "model", "-o", "new/deep/out.onnx"}).code, 0);
  umask(mask);
  EXPECT_EQ(fs::status(folder / "new/deep/out.onnx").permissions(), fs::perms(0640));
  EXPECT_EQ(ReadFolder(folder / "new").size(), 2U);
}

TEST_P(Client, RefusesAnOutputThatWouldDestroySomething) {
  for (const char* output : {"model/inference.json", "model/../model/inference.pdiparams"}) {
    EXPECT_THAT(ExpectRefusal({"convert", "model", "-o", output}), HasSubstr("one of the model's own files"));
  }
  fs::rename(folder / "model/inference.pdiparams", folder / "w");
  EXPECT_THAT(ExpectRefusal({"convert", "model", "--params", "w", "-o", "w"}),
              HasSubstr("model's own files"));
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(ExpectRefusal({"convert", "model", "-o", "pipe"}), HasSubstr("not a regular file"));
  EXPECT_THAT(ExpectRefusal({"convert", "model", "-o", "model/inference.json/out.onnx"}),
              HasSubstr("not a folder"));
}

TEST_P(Client, AFailedWriteLeavesNothing) {
  WriteFolder(folder / "large", AddModel(1'000'000));
  const Files before = ReadFolder(folder.path());
  Launch launch = Prepare({"convert", "large", "-o", "new/out.onnx"});
  launch.command.insert_range(launch.command.begin(),
                              Words{"/bin/sh", "-c", R"(ulimit -f 100; exec "$0" "$@")"});
  const Result result = RunToEnd(launch);
  EXPECT_EQ(result.code, 3);
  EXPECT_THAT(result.err, HasSubstr("File too large"));
  EXPECT_TRUE(ReadFolder(folder.path()) == before);
}

TEST_P(Client, NamesAPathThatIsNotThere) {
  EXPECT_THAT(ExpectRefusal({"convert", "modle", "-o", "new/out.onnx"}),
              HasSubstr("\"modle\" does not exist"));
  EXPECT_THAT(ExpectRefusal({"inspect", "no/such/"}), HasSubstr("\"no/such/\" does not exist"));
  EXPECT_THAT(ExpectRefusal({"convert", "model", "--params", "w", "-o", "out.onnx"}),
              HasSubstr("\"w\" does not exist"));
}

TEST_P(Client, RefusesBadInputWithItsCauseAndKeepsTheOutput) {
  const std::string graph = TinyCnn().at("inference.json");
  const std::string weights = TinyCnn().at("inference.pdiparams");
  const std::string program = TinyCnn("pdmodel").at("inference.pdmodel");
  const std::string pointer =
      "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, 'a') + "\nsize 3312\n";
  const std::string page = "<!DOCTYPE html>\n<html><head><title>403 Forbidden</title></head></html>\n";
  const auto pir = [](const std::string& json, const std::string& params) {
    return Files{{"inference.json", json}, {"inference.pdiparams", params}};
  };
  Files lacking_one = TinyCnn("fluid");
  lacking_one.erase("fc_0.w_0");
  struct Case {
    const char* cause;  // A pattern for the message.
    Files files;
  };
  const std::vector<Case> cases = {
      {"weights", {{"inference.json", graph}}},
      {"fc_0.w_0", lacking_one},
      {"truncated|cut short|ends", pir(graph, weights.substr(0, weights.size() / 2))},
      {"swapped", pir(weights, graph)},
      {"another model|do not belong|does not match", pir(graph, AddModel(1000).at("inference.pdiparams"))},
      {"empty", pir("", weights)},
      {"truncated|cut short", pir(graph.substr(0, graph.size() / 2), weights)},
      {"truncated|cut short",
       With(TinyCnn("pdmodel"), {{"inference.pdmodel", program.substr(0, program.size() / 2)}})},
      {"checkpoint", {{"model.pdparams", TinyCnnCheckpoint()}}},
      {"checkpoint", pir(graph, TinyCnnCheckpoint())},
      {"Git LFS", pir(graph, pointer)},
      {"Git LFS", pir(pointer, weights)},
      {"HTML|web page", pir(page, weights)},
      {"HTML|web page", pir(graph, page)},
      {"ONNX", {{"model.onnx", EngineBytes(TinyCnn())}}},
      {"no Paddle|no model", {}},
      {"no Paddle|no model", {{"README.md", "Hello"}}},
      {"several|2 models", With(TinyCnn(), {{"second.json", graph}, {"second.pdiparams", weights}})},
  };
  WriteFile(folder / "out.onnx", "an earlier result");
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string name = Format("case{}", i);
    SCOPED_TRACE(name);
    WriteFolder(folder / name, cases[i].files);
    const std::string message = ExpectRefusal({"convert", name, "-o", "out.onnx"});
    EXPECT_THAT(message, ContainsRegex(cases[i].cause));
    if (!GetParam()) continue;
    EXPECT_EQ(message, RunToEnd(ClientLaunch(folder, {"convert", name, "-o", "new/out.onnx"})).err);
  }
}

TEST_P(Client, ListsEveryUnsupportedOperatorInOneRun) {
  WriteFolder(folder / "odd", UnsupportedModel(200));
  const std::string message = ExpectRefusal({"convert", "odd", "-o", "out.onnx"});
  EXPECT_THAT(message, HasSubstr("error: cannot convert odd: 200 problems\n"));
  for (int i = 0; i < 200; ++i) EXPECT_THAT(message, HasSubstr(Format("unheard_of_{} ", i)));

  const Result result = Call({"convert", "odd", "-o", "out.onnx", "--json"});
  EXPECT_EQ(result.code, 1);
  const auto json = FromJson<google::protobuf::Struct>(result.out);
  EXPECT_EQ(json.fields().at("problem_count").number_value(), 200);
  const google::protobuf::ListValue& problems = json.fields().at("problems").list_value();
  ASSERT_EQ(problems.values_size(), 200);
  EXPECT_EQ(problems.values(0).struct_value().fields().at("reason").string_value(), "UNSUPPORTED_OPERATOR");
}

TEST_P(Client, InspectsAGraphAlone) {
  fs::remove(folder / "model/inference.pdiparams");
  Result result = Call({"inspect", "model"});
  EXPECT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("image: float32 ["), HasSubstr("1  conv2d\n"), HasSubstr("It converts")));

  WriteFolder(folder / "odd", UnsupportedModel(2));
  result = Call({"inspect", "odd", "--json"});
  EXPECT_EQ(result.code, 1);
  EXPECT_EQ(FromJson<v1::Inspection>(result.out).problems_size(), 2);
}

TEST_P(Client, APipeGetsNoControlCodesEvenFromTheModel) {
  std::string graph = TinyCnn().at("inference.json");
  WriteFile(folder / "model/inference.json", graph.replace(graph.find("image"), 5, R"(图\u001b[2J)"));
  for (const Words& words : {Words{"convert", "model", "-o", "out.onnx"}, Words{"inspect", "model"}}) {
    const Result result = Call(words);
    EXPECT_EQ(result.code, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(result.out, AllOf(HasSubstr("图"), Not(HasSubstr("\x1b")), Not(HasSubstr("\r"))));
  }
}

TEST_P(Client, ATerminalGetsABarAndThenASummary) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  Launch launch = Prepare({"convert", "model", "-o", "out.onnx"});
  launch.terminal = ptsname(terminal);
  Process client(launch);
  std::string screen;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(terminal, buffer.data(), buffer.size())) > 0;) {
    screen.append(buffer.data(), count);
  }
  EXPECT_EQ(client.Wait(), 0);
  close(terminal);
  EXPECT_THAT(screen, ContainsRegex("\r\\[=+> +\\] [0-9]+% write.*\x1b\\[KWrote out.onnx"));
  EXPECT_THAT(screen, ContainsRegex("input +image: float32 .*output .*opset +17.*size .*kB.*time .* s"));
}

TEST(Usage, MistakesExitWithTwo) {
  const TempFolder folder;
  for (const Words& words :
       std::vector<Words>{{"model"},
                          {"convert", "model"},
                          {"convert", "-o", "out.onnx"},
                          {"convert", "a", "b", "-o", "out.onnx"},
                          {"convert", "model", "-o", ""},
                          {"convert", "model", "-o", "out.onnx", "--opset", "new"},
                          {"inspect", "model", "--nms", "off"},
                          {"inspect", "model", "--custom-op", "gap=Gap"},
                          {"inspect", "model", "--custom-op", "gap=::Gap"},
                          {"inspect", "model", "--input-shape", "x=1,,3"},
                          {"inspect", "model", "--fp16"},
                          {"convert", "model", "-o", "out.onnx", "--backend", "tvm"},
                          {"convert", "model", "-o", "out.onnx", "--metadata", "k=@absent"},
                          {"inspect", "model", "--timeout", "0"},
                          {"inspect", "model", "--server", "127.0.0.1"},
                          {"inspect", "model", "--frobnicate"}}) {
    const Result result = RunToEnd(ClientLaunch(folder, words));
    EXPECT_EQ(result.code, 2) << testing::PrintToString(words);
    EXPECT_THAT(result.err, HasSubstr("--help"));
  }
  const Result result = RunToEnd(ClientLaunch(folder, {"inspect", "model", "--json"}, {"P2O_SERVER=50051"}));
  EXPECT_EQ(result.code, 2);
  EXPECT_THAT(result.out, HasSubstr(R"("reason": "USAGE")"));
}

TEST(Usage, HelpHasExamples) {
  const TempFolder folder;
  for (const Words& words : std::vector<Words>{{}, {"--help"}, {"convert", "--help"}, {"inspect", "-h"}}) {
    const Result result = RunToEnd(ClientLaunch(folder, words));
    EXPECT_EQ(result.code, 0);
    EXPECT_THAT(result.out, HasSubstr("Examples:\n  p2o-client "));
  }
  EXPECT_EQ(RunToEnd(ClientLaunch(folder, {"--version"})).out, Format("p2o-client {}\n", Version()));
}

}  // namespace
}  // namespace p2o::test
