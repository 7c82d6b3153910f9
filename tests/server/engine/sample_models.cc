#include "tests/server/engine/sample_models.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace p2o::testing {
namespace {

void Fill(FileMap& map, const Files& files) {
  for (const auto& [name, bytes] : files) map.Add(name, MemoryBytes(bytes));
}

}  // namespace

std::string ReadFile(std::string_view path) {
  std::ostringstream bytes;
  bytes << std::ifstream(std::filesystem::path(P2O_SOURCE_DIR) / path, std::ios::binary).rdbuf();
  return bytes.str();
}

Files ReadFolder(std::string_view path) {
  Files files;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(P2O_SOURCE_DIR) / path)) {
    files[entry.path().filename()] = ReadFile(entry.path().native());
  }
  return files;
}

void Replace(std::string& text, std::string_view from, std::string_view to) {
  if (!text.contains(from)) throw std::invalid_argument(Format("the sample has no {}", from));
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

Outcome ConvertFiles(const Files& files, const v1::ConvertOptions& options, JobControl control) {
  FileMap map;
  Fill(map, files);
  control.verify_graphs = true;
  StringSink sink;
  Outcome outcome;
  try {
    outcome.report =
        Convert({&map}, options, [&](const v1::Artifact&) -> ByteSink& { return sink; }, control);
  } catch (const Error& error) {
    outcome.error = error;
  }
  outcome.onnx = sink.bytes();
  return outcome;
}

v1::Inspection InspectFiles(const Files& files) {
  FileMap map;
  Fill(map, files);
  return Inspect({&map});
}

}  // namespace p2o::testing
