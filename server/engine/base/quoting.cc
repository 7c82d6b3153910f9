#include "engine/base/quoting.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <utf8_validity.h>

#include <algorithm>

#include "engine/base/error.h"

namespace p2o {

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

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-./:,=@%+").contains(c);
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  const auto is_c1_control = [](unsigned char first, unsigned char second) {
    return first == 0xC2 && second < 0xA0;
  };
  if (std::ranges::any_of(text, absl::ascii_iscntrl) ||
      std::ranges::adjacent_find(text, is_c1_control) != text.end() ||
      !utf8_range::IsStructurallyValid(text)) {
    return Format("$'{}'", absl::CEscape(text));
  }
  return Format("'{}'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}));
}

}  // namespace p2o
