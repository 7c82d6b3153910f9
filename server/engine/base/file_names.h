#pragma once

// The names of a FileSet, which are text with slashes. Nothing here looks at a disk.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace p2o {

// With its closing slash, or empty.
std::string Folder(std::string_view name);
std::string_view BaseName(std::string_view name);

// What macOS, Git, Jupyter and download tools leave in a folder.
bool IsLitter(std::string_view name);

// Whether a name is a path that stays within a folder, and the only spelling of that path.
bool IsPlainRelativePath(std::string_view name);

template <typename Predicate>
std::vector<std::string> Where(std::vector<std::string> names, const Predicate& keep) {
  std::erase_if(names, [&](const std::string& name) { return !keep(name); });
  return names;
}

// The first few, quoted, for a message.
std::string Listed(std::span<const std::string> names);

}  // namespace p2o
