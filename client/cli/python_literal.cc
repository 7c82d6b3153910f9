#include "cli/python_literal.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <stdexcept>

#include "engine/base/error.h"

namespace p2o::cli {
namespace {

using Kind = PythonLiteral::Kind;

constexpr int kMostDepth = 8;

class Parser {
 public:
  explicit Parser(std::string_view text) : typed_(text), rest_(text) {}

  // As in Python, the outermost tuple needs no brackets.
  PythonLiteral ReadAll() {
    if (AtEnd()) return {};
    PythonLiteral all{.kind = Kind::kList, .items = {Read(0)}};
    if (AtEnd()) return all.items.front();
    while (Take(',') && !AtEnd()) all.items.push_back(Read(0));
    if (!AtEnd()) Unexpected();
    return all;
  }

 private:
  [[noreturn]] void Unexpected() const {
    const std::string fault =
        rest_.empty() ? "it ends too soon. Put the whole value in quotes"
                      : Format("{} is out of place. Expressions are not evaluated", Quoted(rest_));
    throw std::invalid_argument(Format("{} is not a Python literal: {}", Quoted(typed_), fault));
  }

  bool AtEnd() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return rest_.empty();
  }

  bool Take(char mark) {
    if (AtEnd() || rest_.front() != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }

  PythonLiteral Read(int depth) {
    if (depth > kMostDepth) Unexpected();
    if (Take('[')) return ReadItems(Kind::kList, ']', depth);
    if (Take('(')) return ReadItems(Kind::kList, ')', depth);
    if (Take('{')) return ReadItems(Kind::kDict, '}', depth);
    const bool is_quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    std::string text = ReadScalar();
    if (!is_quoted && text == "None") return {};
    return {.kind = Kind::kScalar, .text = std::move(text)};
  }

  PythonLiteral ReadItems(Kind kind, char closing, int depth) {
    PythonLiteral all{.kind = kind};
    while (!Take(closing)) {
      if (kind == Kind::kDict) {
        all.keys.push_back(ReadScalar());
        if (!Take(':')) Unexpected();
      }
      all.items.push_back(Read(depth + 1));
      if (!Take(',') && !rest_.starts_with(closing)) Unexpected();
    }
    return all;
  }

  std::string ReadScalar() {
    if (Take('\'')) return ReadQuoted('\'');
    if (Take('"')) return ReadQuoted('"');
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n,:[](){}'\"+*="));
    if (word.empty()) Unexpected();
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  std::string ReadQuoted(char quote) {
    size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) rest_ = "";
    std::string text;
    if (rest_.empty() || !absl::CUnescape(rest_.substr(0, end), &text)) Unexpected();
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::string_view typed_;
  std::string_view rest_;
};

}  // namespace

PythonLiteral ParsePythonLiteral(std::string_view text) {
  // Web pages and Chinese keyboards give the curly and the wide marks.
  const std::string plain =
      absl::StrReplaceAll(text, {{"‘", "'"}, {"’", "'"}, {"“", "\""}, {"”", "\""}, {"，", ","}, {"：", ":"}});
  return Parser(plain).ReadAll();
}

}  // namespace p2o::cli
