#include "worker/warm_up.h"

#include <google/protobuf/unknown_field_set.h>

#include <string>
#include <string_view>

#include "engine/archive/utf8_locale.h"
#include "engine/graph/schema_registry.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::worker {
namespace {

// y = relu(x), in each of Paddle's formats.
constexpr std::string_view kPir =
    R"({"base_code":{"magic":"pir","version":4},"program":{"regions":[{"blocks":[{"ops":[
{"#":"1.data","A":[{"AT":{"#":"0.a_str","D":"x"},"N":"name"}],"I":[],
 "O":[{"%":1,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1],"NCHW",[],0]}}]},
{"#":"1.relu","A":[],"I":[{"%":1}],"O":[{"%":2,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1],"NCHW",[],0]}}]},
{"#":"1.fetch","A":[{"AT":{"#":"0.a_str","D":"y"},"N":"name"},{"AT":{"#":"0.a_i32","D":0},"N":"col"}],"I":[{"%":2}],
 "O":[{"%":3,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1],"NCHW",[],0]}}]}],"args":[]}]}]}})";

std::string Field(int number, std::string_view bytes) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddLengthDelimited(number, bytes);
  std::string encoded;
  std::ignore = fields.SerializeToString(&encoded);
  return encoded;
}

std::string ProtobufProgram() {
  using std::operator""s;
  const auto vector = [](const char* name) {  // A dense tensor of float32, of shape [1].
    return Field(3, Field(1, name) + Field(2, "\x08\x07" + Field(3, Field(1, "\x08\x05\x10\x01"))));
  };
  const auto op = [](const char* type, const char* input, const char* output, const std::string& attribute) {
    return Field(4, Field(1, Field(1, "X") + Field(2, input)) + Field(2, Field(1, "Out") + Field(2, output)) +
                        Field(3, type) + attribute);
  };
  const std::string first = Field(4, Field(1, "col") + "\x10\x00\x18\x00"s);
  return Field(1, "\x08\x00\x10\x00"s + vector("x") + vector("y") + op("feed", "feed", "x", first) +
                      op("relu", "x", "y", "") + op("fetch", "y", "fetch", first));
}

}  // namespace

void WarmUp() {
  const Utf8Locale locale;  // The names in a zip need it, and a fork cannot open its files.
  BuildAllSchemas();
  for (const std::string& graph : {std::string(kPir), ProtobufProgram()}) {
    FileMap files;
    files.Add("graph", MemoryBytes(graph));
    StringSink sink;
    Convert({.files = &files}, {}, [&](const v1::Artifact&) -> ByteSink& { return sink; });
  }
}

}  // namespace p2o::worker
