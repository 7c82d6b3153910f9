#include "engine/metadata/bounded_yaml.h"

#include <absl/strings/ascii.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <istream>
#include <streambuf>

#include "engine/base/error.h"

namespace p2o {
namespace {

constexpr int64_t kLargestFile = 8 << 20;
constexpr int kDeepest = 64;
constexpr int64_t kMostItems = 500'000;  // yaml-cpp takes a microsecond for each.
constexpr int64_t kMostMarksAhead = 1 << 17;

Error PastLimit(std::string_view fault) {
  return {Reason::kLimitExceeded, Format("the model's inference.yml {}", fault),
          "Use the file that was exported with the model, or remove it."};
}

// Stands between the parser and both its text and its handler. While a bracket is open, yaml-cpp may give no
// event and hold every token, at hundreds of bytes each. A token takes a punctuation mark, so the marks that
// it has read since its last event bound that memory.
class Meter final : public std::streambuf, public YAML::EventHandler {
 public:
  Meter(std::string_view text, YAML::EventHandler& handler) : rest_(text), handler_(handler) {}

  void OnDocumentStart(const YAML::Mark& mark) override { Next(0).OnDocumentStart(mark); }
  void OnDocumentEnd() override { Next(0).OnDocumentEnd(); }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { Next(0).OnNull(mark, anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { Next(0).OnAlias(mark, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    Next(0).OnScalar(mark, tag, anchor, text);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    Next(1).OnSequenceStart(mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    Next(1).OnMapStart(mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { Next(-1).OnSequenceEnd(); }
  void OnMapEnd() override { Next(-1).OnMapEnd(); }

 protected:
  int_type underflow() override {
    constexpr size_t kPieceBytes = 4096;
    if (rest_.empty()) return traits_type::eof();
    piece_ = rest_.substr(0, kPieceBytes);
    rest_.remove_prefix(piece_.size());
    marks_ += std::ranges::count_if(piece_, absl::ascii_ispunct);
    if (marks_ > kMostMarksAhead)
      throw PastLimit(Format("has an item with more than {} brackets, commas and quotes", kMostMarksAhead));
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_.front());
  }

 private:
  YAML::EventHandler& Next(int deeper) {
    marks_ = 0;
    depth_ += deeper;
    if (depth_ > kDeepest) throw PastLimit(Format("nests more than {} deep", kDeepest));
    if (deeper >= 0 && ++items_ > kMostItems)
      throw PastLimit(Format("has more than {} keys and values", kMostItems));
    return handler_;
  }

  std::string_view rest_;
  std::string piece_;
  YAML::EventHandler& handler_;
  int depth_ = 0;
  int64_t items_ = 0;
  int64_t marks_ = 0;
};

}  // namespace

std::string ReadYaml(const ByteSource& file) {
  if (file.size() > kLargestFile) throw PastLimit(Format("is larger than {} MiB", kLargestFile >> 20));
  return file.ReadString(0, file.size());
}

void ParseYaml(std::string_view text, YAML::EventHandler& handler) {
  Meter meter(text, handler);
  std::istream stream(&meter);
  YAML::Parser(stream).HandleNextDocument(meter);
}

}  // namespace p2o
