#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/byte_source.h"

namespace p2o {

// The files that a caller offers, by name. Names are labels with '/' between their parts.
class FileSet {
 public:
  FileSet() = default;
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  virtual ~FileSet() = default;

  // The files among which to look for a model, sorted. A folder lists only its top level.
  virtual std::vector<std::string> Names() const = 0;
  // Null if there is no such file. `name` may come from a model, so a set backed by a folder must not
  // follow it out of that folder.
  virtual SharedBytes Find(std::string_view name) const = 0;
};

// A set whose files are all at hand.
class FileMap final : public FileSet {
 public:
  // Returns false if the name is taken.
  bool Add(std::string name, SharedBytes bytes);

  std::vector<std::string> Names() const override;
  SharedBytes Find(std::string_view name) const override;

 private:
  std::map<std::string, SharedBytes, std::less<>> files_;
};

}  // namespace p2o
