#include "tests/server/service/harness/models.h"

#include <cstdint>

#include "engine/pipeline/pipeline.h"

namespace p2o::test {
namespace {

std::filesystem::path Source(std::string_view relative) {
  return std::filesystem::path(P2O_SOURCE_DIR) / relative;
}

// The PIR value `id`, a vector of floats.
std::string Vector(int id, int floats) {
  return Format(R"({{"%":{},"TT":{{"#":"0.t_dtensor","D":[{{"#":"0.t_f32"}},[{}],"NCHW",[],0]}}}})", id,
                floats);
}

// A graph whose input is value 1, and whose output is value `last` of `ops`.
std::string Graph(const std::string& ops, int last, int floats) {
  return R"({"base_code":{"magic":"pir","trainable":true,"version":4},)"
         R"("program":{"regions":[{"#":"region_0","blocks":[{"#":"block_0","args":[],"ops":[)"
         R"({"#":"1.data","A":[{"AT":{"#":"0.a_str","D":"x"},"N":"name"},)"
         R"({"AT":{"#":"1.a_dtype","D":"float32"},"N":"dtype"},{"AT":{"#":"1.a_intarray","D":[)" +
         std::to_string(floats) + R"(]},"N":"shape"}],"I":[],"O":[)" + Vector(1, floats) + "]}," + ops +
         R"({"#":"1.fetch","A":[{"AT":{"#":"0.a_str","D":"y"},"N":"name"},)"
         R"({"AT":{"#":"0.a_i32","D":0},"N":"col"}],"I":[{"%":)" +
         std::to_string(last) + R"(}],"O":[)" + Vector(last + 1, floats) + "]}]}]}]}}";
}

template <typename Number>
void Append(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

std::string WeightRecord(int floats, int first) {
  std::string description = "\x08\x05\x10";  // A TensorDesc: FP32, and one dimension as a varint.
  for (int rest = floats; rest > 0; rest >>= 7) {
    description += static_cast<char>((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0));
  }
  std::string record(16, '\0');  // Two versions, and no LoD.
  Append(record, static_cast<int32_t>(description.size()));
  record += description;
  for (int i = 0; i < floats; ++i) Append(record, static_cast<float>(first + i));
  return record;
}

}  // namespace

Files TinyCnn() { return ReadFolder(Source("examples/tiny-cnn")); }

Files TinyCnn(std::string_view format) {
  return ReadFolder(Source(Format("tests/data/tiny-cnn-{}", format)));
}

std::string TinyCnnCheckpoint() { return ReadFile(Source("tests/data/tiny-cnn.pdparams")); }

Files AddModel(int floats, int weights) {
  std::string ops;
  std::string records;
  for (int i = 0; i < weights; ++i) {
    const int x = 2 * i + 1;
    ops += Format(R"({{"#":"p","A":[0,1,1,"w{}"],"OA":[1,0,1],"O":{}}},)", i, Vector(x + 1, floats));
    ops += Format(R"({{"#":"1.{}","A":[],"I":[{{"%":{}}},{{"%":{}}}],"O":[{}]}},)",
                  i == 0 ? "add" : "maximum", x, x + 1, Vector(x + 2, floats));
    records += WeightRecord(floats, i);
  }
  return {{"inference.json", Graph(ops, 2 * weights + 1, floats)}, {"inference.pdiparams", records}};
}

Files UnsupportedModel(int operators) {
  std::string ops;
  for (int i = 0; i < operators; ++i) {
    ops +=
        Format(R"({{"#":"1.unheard_of_{}","A":[],"I":[{{"%":{}}}],"O":[{}]}},)", i, i + 1, Vector(i + 2, 4));
  }
  return {{"inference.json", Graph(ops, operators + 1, 4)}};
}

std::string EngineBytes(const Files& files, const v1::ConvertOptions& options) {
  FileMap set;
  for (const auto& [name, bytes] : files) set.Add(name, MemoryBytes(bytes));
  StringSink sink;
  Convert({.files = &set}, options, [&](const v1::Artifact&) -> ByteSink& { return sink; });
  return sink.bytes();
}

}  // namespace p2o::test
