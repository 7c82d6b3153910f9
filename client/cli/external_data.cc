#include "cli/external_data.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>

#include <algorithm>
#include <functional>
#include <system_error>
#include <tuple>
#include <utility>

#include "cli/part_files.h"

namespace p2o::cli {
namespace {

using google::protobuf::io::CodedInputStream;

// Field numbers of onnx.proto. Its generated parser would load the weights.
constexpr uint32_t kIrVersion = 1;
constexpr uint32_t kProducerName = 2;
constexpr uint32_t kGraph = 7;
constexpr uint32_t kInitializer = 5;
constexpr uint32_t kExternalData = 13;
constexpr uint32_t kKey = 1;
constexpr uint32_t kValue = 2;

// Calls `visit` for each field that has a length, with the stream limited to it. It stops at anything but
// those and integers, since the messages that are walked have no others.
void ForEachField(CodedInputStream& in, const std::function<void(uint32_t)>& visit) {
  constexpr uint32_t kLengthDelimited = 2;
  uint64_t number = 0;
  for (uint32_t tag = in.ReadTag(); tag >> 3 != 0 && in.ReadVarint64(&number); tag = in.ReadTag()) {
    if ((tag & 7) == 0) continue;
    if ((tag & 7) != kLengthDelimited || std::cmp_greater(number, in.BytesUntilLimit())) return;
    const CodedInputStream::Limit limit = in.PushLimit(static_cast<int>(number));
    visit(tag >> 3);
    const bool is_whole = in.Skip(in.BytesUntilLimit());
    in.PopLimit(limit);
    if (!is_whole) return;
  }
}

std::string Text(CodedInputStream& in) {
  constexpr int kLongest = 4096;
  std::string text;
  return in.ReadString(&text, std::min(in.BytesUntilLimit(), kLongest)) ? text : "";
}

int64_t ToSize(const std::string& text) {
  int64_t size = 0;
  return absl::SimpleAtoi(text, &size) ? std::clamp<int64_t>(size, 0, INT64_MAX / 2) : 0;
}

void AddTensor(CodedInputStream& in, DataReferences& found) {
  std::map<std::string, std::string> place;
  ForEachField(in, [&](uint32_t field) {
    if (field != kExternalData) return;
    std::map<uint32_t, std::string> entry;
    ForEachField(in, [&](uint32_t part) { entry[part] = Text(in); });
    place[entry[kKey]] = entry[kValue];
  });
  const std::string& location = place["location"];
  if (location.empty() || location.contains('\0')) return;
  int64_t& size = found.sizes[location];
  size = std::max(size, ToSize(place["offset"]) + ToSize(place["length"]));
}

}  // namespace

DataReferences ReadDataReferences(const std::filesystem::path& model) {
  DataReferences found;
  std::error_code not_regular;
  const uintmax_t size = std::filesystem::file_size(model, not_regular);
  if (not_regular || size >= INT32_MAX) return found;
  const Descriptor file(open(model.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.get() < 0) return found;
  google::protobuf::io::FileInputStream stream(file.get());
  CodedInputStream in(&stream);
  std::ignore = in.PushLimit(static_cast<int>(size));
  uint64_t version = 0;
  if (in.ReadTag() != kIrVersion << 3 || !in.ReadVarint64(&version)) return found;
  ForEachField(in, [&](uint32_t field) {
    if (field == kProducerName) found.is_ours = Text(in) == "p2o";
    if (field != kGraph) return;
    ForEachField(in, [&](uint32_t part) {
      if (part == kInitializer) AddTensor(in, found);
    });
  });
  return found;
}

}  // namespace p2o::cli
