#include "tests/oracle/recording.h"

#include <simdjson.h>

namespace p2o::oracle {
namespace {

namespace dom = simdjson::dom;

std::string ReadFile(const std::filesystem::path& file) {
  const simdjson::padded_string bytes = simdjson::padded_string::load(file.string());
  return {bytes.data(), bytes.size()};
}

std::string Text(dom::element element) { return std::string(element.get_string().value()); }

std::vector<int64_t> ReadShape(dom::array sizes) {
  std::vector<int64_t> shape;
  for (const dom::element size : sizes) shape.push_back(size.get_int64());
  return shape;
}

std::vector<Tensor> ReadTensors(dom::array descriptions, const std::string& data) {
  std::vector<Tensor> tensors;
  for (const dom::element each : descriptions) {
    tensors.push_back({.name = Text(each["name"]),
                       .type = &TypeNamed(Text(each["dtype"])),
                       .shape = ReadShape(each["shape"]),
                       .bytes = data.substr(each["offset"].get_uint64(), each["size"].get_uint64())});
  }
  return tensors;
}

}  // namespace

Recording ReadRecording(const std::filesystem::path& folder) {
  dom::parser parser;
  const dom::element json = parser.load((folder / "recording.json").string());
  const std::string data = ReadFile(folder / "tensors.bin");
  const std::string precision = Text(json["precision"]);
  Recording recording{.folder = folder,
                      .drawn = Text(json["drawn"]),
                      .is_drawn = !Text(json["family"]).empty(),
                      .min_opset = static_cast<int>(json["min_opset"].get_int64().value()),
                      .refused = Text(json["refused"]),
                      .options = Text(json["options"]),
                      .becomes = Text(json["becomes"]),
                      .random = json["random"].get_bool(),
                      .precision = precision.empty() ? nullptr : &TypeNamed(precision),
                      .paddle_rounds = json["paddle_rounds"].is_bool()};
  if (dom::array reasons; json["warns"].get(reasons) == simdjson::SUCCESS) {
    for (const dom::element reason : reasons) recording.warns.insert(Text(reason));
  }
  const dom::array models = json["models"];
  for (const dom::element model : models) recording.models.push_back(folder / Text(model));
  const dom::object shapes = json["declared_shapes"];
  for (const auto [name, shape] : shapes) recording.declared_shapes.emplace(name, ReadShape(shape));
  const dom::array runs = json["runs"];
  for (const dom::element run : runs) {
    recording.runs.push_back({ReadTensors(run["inputs"], data), ReadTensors(run["outputs"], data)});
  }
  return recording;
}

std::vector<std::vector<Tensor>> ParseResults(const std::string& json, const std::string& data) {
  dom::parser parser;
  const dom::array runs = parser.parse(json);
  std::vector<std::vector<Tensor>> results;
  for (const dom::element run : runs) results.push_back(ReadTensors(run, data));
  return results;
}

void AddFiles(const std::filesystem::path& folder, FileMap& files) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      files.Add(entry.path().lexically_relative(folder).string(), MemoryBytes(ReadFile(entry.path())));
    }
  }
}

}  // namespace p2o::oracle
