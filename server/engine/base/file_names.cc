#include "engine/base/file_names.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "engine/base/error.h"

namespace p2o {
namespace {

std::vector<std::string_view> Parts(std::string_view name) { return absl::StrSplit(name, '/'); }

}  // namespace

std::string Folder(std::string_view name) { return std::string(name.substr(0, name.rfind('/') + 1)); }

std::string_view BaseName(std::string_view name) { return name.substr(name.rfind('/') + 1); }

bool IsLitter(std::string_view name) {
  constexpr std::array kNames = {"__MACOSX", ".DS_Store",         ".git", ".gitattributes", ".gitignore",
                                 ".gitkeep", ".ipynb_checkpoints"};
  return std::ranges::any_of(Parts(name), [&](std::string_view part) {
    return part.starts_with("._") || std::ranges::contains(kNames, part);
  });
}

bool IsPlainRelativePath(std::string_view name) {
  constexpr size_t kLongestPart = 255;
  constexpr size_t kLongestPath = 1024;
  const auto is_plain = [](std::string_view part) {
    return !part.empty() && part != "." && part.size() <= kLongestPart;
  };
  return name.size() <= kLongestPath && !name.contains("..") && std::ranges::all_of(Parts(name), is_plain) &&
         std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == '\\'; });
}

std::string Listed(std::span<const std::string> names) {
  constexpr size_t kMostShown = 8;
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kMostShown); ++i)
    text += (i > 0 ? ", " : "") + Quoted(names[i]);
  return names.size() > kMostShown ? text + ", ..." : text;
}

}  // namespace p2o
