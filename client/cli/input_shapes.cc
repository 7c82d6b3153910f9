#include "cli/input_shapes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cli/option_values.h"
#include "engine/base/error.h"

namespace p2o::cli {
namespace {

bool IsFree(std::string_view word) {
  return word == "-1" || word == "?" || word == "*" || absl::EqualsIgnoreCase(word, "none");
}

bool IsLength(std::string_view word) {
  return IsFree(word) || (!word.empty() && std::ranges::all_of(word, absl::ascii_isdigit));
}

bool IsAxisName(std::string_view word) {
  const auto starts = [](unsigned char c) { return absl::ascii_isalpha(c) || c == '_' || c >= 0x80; };
  const auto continues = [&](char c) { return starts(c) || absl::ascii_isdigit(c) || c == '.' || c == '-'; };
  return starts(word.front()) && std::ranges::all_of(word, continues);
}

class ShapeReader {
 public:
  ShapeReader(std::string_view typed, std::string_view rest) : typed_(typed), rest_(rest) {}

  // `first_name` has been taken off the text, if it is set.
  void ReadAll(const std::optional<std::string>& first_name, v1::ConvertOptions& options) {
    const bool braced = !first_name && Take("{");
    bool first = true;
    do {
      const std::optional<std::string> name = first && first_name ? first_name : TakeName();
      if (!name && !first) Fail(Format("{} has no input's name before it", Quoted(rest_)));
      v1::InputShape& input = *options.add_input_shapes();
      input.set_name(name.value_or(""));
      ReadAxes(input);
      Take(",;");
      first = false;
    } while (!AtEnd());
    if (Take("}") != braced || !rest_.empty()) Fail("its braces do not match");
  }

 private:
  [[noreturn]] void Fail(std::string_view fault) const {
    throw std::invalid_argument(
        Format("{} is not a shape such as x=1,3,height,-1: {}", Quoted(typed_), fault));
  }

  // Takes any one of these characters, and the spaces around it.
  bool Take(std::string_view any) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    if (rest_.empty() || !any.contains(rest_.front())) return false;
    rest_ = absl::StripLeadingAsciiWhitespace(rest_.substr(1));
    return true;
  }

  bool AtEnd() const { return rest_.empty() || rest_.front() == '}'; }

  std::string_view TakeWord() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    size_t end = rest_.find_first_of(" \t\r\n,;=[](){}");
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      end = rest_.find(rest_.front(), 1);
      if (end++ == std::string_view::npos) Fail("a quote is not closed");
    }
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(word.size());
    return word;
  }

  // Takes "NAME=", "NAME:" or the NAME of "NAME[", or else nothing. A name may hold colons of its own.
  std::optional<std::string> TakeName() {
    const std::string_view start = rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    const std::string_view word = TakeWord();
    if (Take("=:") || (rest_.starts_with('[') && !word.empty() && !word.ends_with(':'))) return ToName(word);
    const size_t colon = word.rfind(':');
    rest_ = start.substr(colon + 1);
    if (colon == std::string_view::npos) return std::nullopt;
    return ToName(word.substr(0, colon));
  }

  bool NameFollows() const { return ShapeReader(*this).TakeName().has_value(); }

  void ReadAxes(v1::InputShape& input) {
    if (Take("[(")) {
      while (!Take("])")) {
        if (AtEnd()) Fail("a bracket is not closed");
        AddAxes(TakeWord(), input);
        Take(",");
      }
      return;
    }
    do {
      AddAxes(TakeWord(), input);
      if (Take(";")) return;
      Take(",");
    } while (!AtEnd() && !NameFollows());
  }

  // One axis, or several as in "1x3x224x224".
  void AddAxes(std::string_view word, v1::InputShape& input) const {
    if (word.empty()) Fail("an axis is missing");
    const std::vector<std::string_view> parts =
        absl::StrSplit(word, absl::ByAnyChar(word == "*" ? "," : "xX*"));
    if (std::ranges::all_of(parts, IsLength)) {
      for (const std::string_view part : parts) AddLength(part, *input.add_shape());
      return;
    }
    if (parts.size() > 2 && std::ranges::any_of(parts, IsLength))
      Fail("put commas between axes if some have names");
    const std::string name = ToName(word);
    if (!IsAxisName(name)) Fail(Format("{} is not a length, a name or -1", Quoted(word)));
    input.add_shape()->set_name(name);
  }

  void AddLength(std::string_view word, v1::Dimension& axis) const {
    if (IsFree(word)) return;
    int64_t size = 0;
    if (!absl::SimpleAtoi(word, &size)) Fail(Format("{} is too large", word));
    if (size == 0) Fail("an axis is 0, and a free one is -1");
    axis.set_size(size);
  }

  std::string_view typed_;
  std::string_view rest_;
};

// Takes a first "NAME=", whose name may hold spaces and the like. With other marks it needs quotes.
std::optional<std::string> TakeFirstName(std::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const size_t quoted = QuotedLength(text);
  const size_t equals = text.find('=', quoted);
  if (equals == std::string_view::npos) return std::nullopt;
  const std::string_view bare = absl::StripAsciiWhitespace(text.substr(quoted, equals - quoted));
  const bool has_marks = bare.find_first_of(",:[") != std::string_view::npos || bare.contains("：") ||
                         bare.find_first_of("{'\"") == 0;
  if (quoted > 0 ? !bare.empty() : has_marks) return std::nullopt;
  return ToName(std::exchange(text, text.substr(equals + 1)).substr(0, equals));
}

}  // namespace

void AddInputShapes(std::string_view typed, v1::ConvertOptions& options) {
  std::string_view rest = typed;
  const std::optional<std::string> first_name = TakeFirstName(rest);
  // A Chinese keyboard gives the wide marks.
  const std::string text = absl::StrReplaceAll(rest, {{"，", ","}, {"：", ":"}, {"；", ";"}, {"×", "x"}});
  ShapeReader(typed, text).ReadAll(first_name, options);
}

}  // namespace p2o::cli
