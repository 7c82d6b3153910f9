#include "engine/base/quoting.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <utf8_validity.h>

#include <algorithm>

#include "engine/base/error.h"

namespace p2o {
namespace {

bool IsShellSafe(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return absl::ascii_isalnum(c) || std::string_view("_-./:,=@%+").contains(c); });
}

// POSIX before 2024 has no $'..', so printf makes the characters.
std::string PrintedWord(std::string_view text) {
  const std::string_view body = text.substr(0, text.find_last_not_of('\n') + 1);
  std::string word = "\"$(printf '";
  for (const char c : body) {
    const bool is_literal = absl::ascii_isalnum(c) || std::string_view("_./:,=").contains(c);
    word += is_literal ? std::string(1, c) : Format("\\{:03o}", static_cast<unsigned char>(c));
  }
  word += "')";
  // The substitution would drop final newlines. A shell starts with a space, a tab and a newline in IFS.
  for (size_t i = body.size(); i < text.size(); ++i) word += "${IFS#??}";
  return word + '"';
}

}  // namespace

std::string JsonString(std::string_view text) {
  const bool is_utf8 = utf8_range::IsStructurallyValid(text);
  std::string json = "\"";
  for (const unsigned char byte : text) {
    if (byte == '"' || byte == '\\') json += '\\';
    if (absl::ascii_iscntrl(byte) || (byte > 0x7F && !is_utf8)) {
      json += Format("\\u{:04x}", byte);
    } else {
      json += static_cast<char>(byte);
    }
  }
  return json + '"';
}

bool IsPlainLine(std::string_view text) {
  if (!utf8_range::IsStructurallyValid(text)) return false;
  // UTF-8 sorts as its code points do.
  const auto starts_within = [](std::string_view rest, std::string_view first, std::string_view last) {
    const std::string_view start = rest.substr(0, first.size());
    return first <= start && start <= last;
  };
  for (; !text.empty(); text.remove_prefix(1)) {
    if (absl::ascii_isprint(text.front())) continue;
    // NOLINTBEGIN(misc-misleading-bidirectional): they are escapes.
    if (absl::ascii_iscntrl(text.front()) || starts_within(text, "\u0080", "\u009F") ||
        starts_within(text, "\xE2\x80\xA8", "\xE2\x80\xAE") ||
        starts_within(text, "\xE2\x81\xA6", "\xE2\x81\xA9")) {
      return false;
    }
    // NOLINTEND(misc-misleading-bidirectional)
  }
  return true;
}

std::string ShellWord(std::string_view text) {
  if (!text.empty() && IsShellSafe(text)) return std::string(text);
  if (!IsPlainLine(text)) return PrintedWord(text);
  return Format("'{}'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}));
}

std::string FlagItem(std::string_view name) {
  // A colon ends a name as trtexec writes shapes, but the reader knows that of "input:0".
  const bool has_separator = name.find_first_of(",=[\n") != std::string_view::npos || name.contains("，") ||
                             name.contains("：") || (name.contains(':') && !IsShellSafe(name));
  const bool has_edge = name.find_first_of("'\"{") == 0 || absl::StripAsciiWhitespace(name) != name;
  if (!has_separator && !has_edge) return std::string(name);
  return Format("\"{}\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}));
}

std::string ShellFlag(std::string_view flag, std::string_view value) {
  return Format("{}{}{}", flag, value.starts_with('-') ? '=' : ' ', ShellWord(value));
}

std::string OfferedName(std::string_view name) {
  const bool is_safe = IsPlainLine(name) && name.find_first_of("$`\\\"!") == std::string_view::npos;
  return is_safe && FlagItem(name) == name ? Quoted(name) : ShellWord(FlagItem(name));
}

}  // namespace p2o
