// The real `p2o-client verify`, against what Paddle recorded with tests/data/make_recordings.py.

#include <gmock/gmock.h>
#include <google/protobuf/json/json.h>

#include <numeric>

#include "tests/client/cli/client.h"
#include "tests/client/verify/files.h"
#include "verify/npz.h"
#include "verify/verify.h"

namespace p2o::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

std::string Recorded(std::string_view name) {
  return Format("{}/tests/data/recordings/{}.npz", P2O_SOURCE_DIR, name);
}

class VerifyCommand : public testing::Test {
 protected:
  VerifyCommand() { Convert({}); }

  void Convert(Words words) const {
    words.insert(words.begin(), {"convert", P2O_SOURCE_DIR "/examples/tiny-cnn", "-o", "inference.onnx"});
    const Result result = RunToEnd(ClientLaunch(folder, words));
    EXPECT_EQ(result.code, 0);
    EXPECT_EQ(result.err, "");
  }

  Result Verify(const std::string& recording, Words words = {}, Words environment = {}) const {
    words.insert(words.begin(), {"verify", "inference.onnx", "--against", recording});
    return RunToEnd(ClientLaunch(folder, words, std::move(environment)));
  }

  void ExpectRefusal(std::string_view text) const {
    const Result result = Verify("io.npz");
    EXPECT_EQ(result.code, 1);
    EXPECT_THAT(result.err, HasSubstr(text));
  }

  TempFolder folder;
  const Tensor image = *verify::ReadNpz(Recorded("roles")).at("input/image").tensor;
  const Tensor scores = *verify::ReadNpz(Recorded("roles")).at("output/fetch_name_0").tensor;
};

TEST(Npz, HoldsWhatNumpySaved) {
  std::map<std::string, verify::Array> arrays = verify::ReadNpz(Recorded("numbers"));
  EXPECT_FALSE(arrays.extract("pickled").mapped().tensor);
  EXPECT_EQ(arrays.extract("empty").mapped().tensor->shape(), (std::vector<int64_t>{0, 3}));
  EXPECT_TRUE(arrays.at("scalar").tensor->shape().empty());
  EXPECT_EQ(arrays.extract("scalar").mapped().tensor->Reals(), std::vector{1.5});
  EXPECT_EQ(std::ranges::count(arrays.extract("bool").mapped().tensor->Reals(), 1), 23);
  EXPECT_TRUE(arrays.contains("数字"));
  EXPECT_EQ(arrays.size(), 14);
  std::vector<double> counting(24);
  std::ranges::iota(counting, 0);
  for (const auto& [key, array] : arrays) {
    EXPECT_EQ(array.tensor->shape(), (std::vector<int64_t>{2, 3, 4})) << key;
    EXPECT_EQ(array.tensor->Reals(), counting) << key;
  }
}

TEST_F(VerifyCommand, TakesEveryFormOfKey) {
  for (const char* name : {"roles", "names", "positions", "runs"}) {
    const Result result = Verify(Recorded(name));
    EXPECT_EQ(result.code, 0) << name << result.out << result.err;
    EXPECT_THAT(result.out, HasSubstr("matches    fetch_name_0")) << name;
  }
  EXPECT_THAT(Verify(Recorded("runs")).out, HasSubstr("fetch_name_0 in run 1: error"));
  EXPECT_EQ(RunToEnd(ClientLaunch(folder, {"verify", ".", "--against", Recorded("roles")})).code, 0);
}

TEST_F(VerifyCommand, MeasuresAMismatch) {
  std::vector<double> wrong = scores.Reals();
  wrong.back() += 0.01;
  WriteNpz(folder / "io.npz",
           {{"image", image}, {"out0", Tensor::FromReals(scores.dtype(), scores.shape(), wrong)}});
  const Result result = Verify("io.npz", {"--json"});
  EXPECT_EQ(result.code, 1);
  verify::Verification verification;
  ASSERT_TRUE(google::protobuf::json::JsonStringToMessage(result.out, &verification).ok()) << result.out;
  EXPECT_FALSE(verification.match());
  EXPECT_NEAR(verification.outputs(0).largest_difference(), 0.01, 1e-5);
  EXPECT_EQ(Verify("io.npz", {"--tolerance", "0.5"}).code, 0);
  EXPECT_EQ(Verify("io.npz", {"--tolerance", "-1"}).code, 2);

  WriteNpz(folder / "io.npz", {{"image", image}, {"out0", scores.Reshaped({10, 2})}});
  EXPECT_THAT(Verify("io.npz").out, HasSubstr("DIFFERS    fetch_name_0: its shape is [2, 10], not [10, 2]"));
}

TEST_F(VerifyCommand, NamesWhatIsWrongWithARecording) {
  ExpectRefusal("there is no \"io.npz\"");
  WriteNpz(folder / "io.npz", {{"img", image}, {"out0", scores}});
  ExpectRefusal(R"(lacks the input "image"; it holds "img", "out0")");
  WriteNpz(folder / "io.npz", {{"image", image}, {"scores", scores}});
  ExpectRefusal("nothing to compare with \"fetch_name_0\"");
  WriteNpz(folder / "io.npz", {{"image", image}, {"in0", image}, {"out0", scores}});
  ExpectRefusal(R"(both "image" and "in0")");
  WriteNpz(folder / "io.npz", {{"image", scores}, {"out0", scores}});
  ExpectRefusal("Invalid rank for input: image");
  std::string bytes = ReadFile(Recorded("roles"));
  WriteFile(folder / "io.npz", bytes.substr(0, bytes.size() / 2));
  ExpectRefusal("is not an .npz file, or is incomplete");
  bytes[bytes.size() / 3] ^= 1;
  WriteFile(folder / "io.npz", bytes);
  ExpectRefusal("is damaged");
  WriteFile(folder / "inference.onnx", bytes);
  ExpectRefusal("is not an ONNX model");
}

TEST_F(VerifyCommand, SaysHowToGetOnnxRuntime) {
  const Result result = Verify(Recorded("roles"), {}, {"P2O_ONNXRUNTIME=./absent.so"});
  EXPECT_EQ(result.code, 3);
  EXPECT_THAT(result.err, AllOf(HasSubstr("absent.so"), HasSubstr("Install ONNX Runtime")));
}

TEST_F(VerifyCommand, OtherCommandsDoNotLoadOnnxRuntime) {
  const Result libraries = RunToEnd(ClientLaunch(folder, {"--version"}, {"LD_TRACE_LOADED_OBJECTS=1"}));
  EXPECT_THAT(libraries.out, AllOf(HasSubstr("libprotobuf"), Not(HasSubstr("onnxruntime"))));
}

TEST_F(VerifyCommand, HalfPrecisionMatchesOrdinaryInputs) {
  for (const Words& options : {Words{}, Words{"--fp16"}, Words{"--fp16-io", "--external-data"}}) {
    Convert(options);
    EXPECT_EQ(Verify(Recorded("roles"), {"--half"}).code, 0);
    EXPECT_EQ(Verify(Recorded("roles"), {"--half", "--tolerance", "1e-5"}).code, 1) << "nothing was rounded";
    EXPECT_EQ(Verify(Recorded("roles")).code, 0);
  }
}

TEST_F(VerifyCommand, ThePrintedFlagCuresAnOverflow) {
  for (const Words& options : {Words{}, Words{"--fp16"}, Words{"--fp16", "--keep-fp32", "conv2d,matmul"}}) {
    Convert(options);
    const Result before = Verify(Recorded("loud"), {"--half"});
    EXPECT_EQ(before.code, 1);
    EXPECT_THAT(before.out, HasSubstr("The first overflow is at node"));
    const std::string_view start = "  --fp16 --keep-fp32 ";
    ASSERT_THAT(before.out, HasSubstr(start));
    const std::string line = before.out.substr(before.out.find(start) + start.size());

    Convert({"--fp16", "--keep-fp32", line.substr(0, line.find('\n'))});
    const Result after = Verify(Recorded("loud"), {"--half"});
    EXPECT_EQ(after.code, 0) << before.out << after.out;
    EXPECT_THAT(after.out, Not(HasSubstr("overflow")));
  }
}

}  // namespace
}  // namespace p2o::test
