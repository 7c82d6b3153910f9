// The oracle compares results, and so cannot show that a run fails.

#include <gtest/gtest.h>
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <array>

#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

std::string Result(int id, std::string_view type, std::string_view dims) {
  return Format(R"("O":[{{"%":{},"TT":{{"#":"0.t_dtensor","D":[{{"#":"0.t_{}"}},[{}]]}}}}])", id, type, dims);
}

std::string Attribute(std::string_view name, std::string_view type, std::string_view value) {
  return Format(R"({{"N":"{}","AT":{{"#":"{}","D":{}}}}})", name, type, value);
}

// Value 3 is x.squeeze(1) for an x of shape [2, -1, 4]. `reader` makes value 4 of it, which is fetched.
Files AfterSqueeze(const std::string& reader) {
  const std::string program =
      Format(R"({{"base_code":{{"magic":"pir","version":4}},"program":{{"regions":[{{"blocks":[{{"ops":[)"
             R"({{"#":"1.data","A":[{}],{}}},{{"#":"1.full_int_array","A":[{},{}],{}}},)"
             R"({{"#":"1.squeeze","I":[{{"%":1}},{{"%":2}}],{}}},{},)"
             R"({{"#":"1.fetch","A":[{},{}],"I":[{{"%":4}}]}}]}}]}}]}}}})",
             Attribute("name", "0.a_str", R"("x")"), Result(1, "f32", "2,-1,4"),
             Attribute("value", "0.a_array", R"([{"#":"0.a_i64","D":1}])"),
             Attribute("dtype", "1.a_dtype", R"("int64")"), Result(2, "i64", "1"), Result(3, "f32", "2,4"),
             reader, Attribute("name", "0.a_str", R"("y")"), Attribute("col", "0.a_i32", "0"));
  return {{"model.json", program}};
}

void RunAtLength(const std::string& onnx, int64_t length) {
  static const Ort::Env kEnvironment(ORT_LOGGING_LEVEL_FATAL, "test");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(kEnvironment, onnx.data(), onnx.size(), options);
  const std::array<int64_t, 3> shape = {2, length, 4};
  std::vector<float> numbers(8 * length);
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  Ort::IoBinding binding(session);
  binding.BindInput(
      "x", Ort::Value::CreateTensor(memory, numbers.data(), numbers.size(), shape.data(), shape.size()));
  binding.BindOutput("y", memory);
  session.Run(Ort::RunOptions(), binding);
}

TEST(VaryingRank, AnotherRankFailsWhereTheDeclaredOneWasReliedOn) {
  const std::string relu = Format(R"({{"#":"1.relu","I":[{{"%":3}}],{}}})", Result(4, "f32", "2,4"));
  // It needs only the shape, so that nothing is left to run the Squeeze.
  const std::string empty_like =
      Format(R"({{"#":"1.empty_like","A":[{}],"I":[{{"%":3}}],{}}})",
             Attribute("dtype", "1.a_dtype", R"("float32")"), Result(4, "f32", "2,4"));
  for (const std::string& reader : {relu, empty_like}) {
    const Outcome outcome = ConvertFiles(AfterSqueeze(reader));
    ASSERT_FALSE(outcome.error) << outcome.error->what();
    EXPECT_NO_THROW(RunAtLength(outcome.onnx, 1)) << reader;
    EXPECT_THROW(RunAtLength(outcome.onnx, 3), Ort::Exception) << reader;
    EXPECT_THROW(RunAtLength(outcome.onnx, 0), Ort::Exception) << reader;
  }
}

TEST(VaryingRank, TheWarningNamesTheInput) {
  const Outcome outcome =
      ConvertFiles(AfterSqueeze(Format(R"({{"#":"1.relu","I":[{{"%":3}}],{}}})", Result(4, "f32", "2,4"))));
  ASSERT_EQ(outcome.report.warnings_size(), 1);
  EXPECT_TRUE(outcome.report.warnings(0).message().starts_with(R"(if axis 1 of the input "x" is not 1,)"));
}

}  // namespace
}  // namespace p2o::testing
