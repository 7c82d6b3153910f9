#include "engine/base/file_set.h"

#include <utility>

namespace p2o {

bool FileMap::Add(std::string name, SharedBytes bytes) {
  return files_.emplace(std::move(name), std::move(bytes)).second;
}

std::vector<std::string> FileMap::Names() const {
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& [name, bytes] : files_) names.push_back(name);
  return names;
}

SharedBytes FileMap::Find(std::string_view name) const {
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : found->second;
}

}  // namespace p2o
