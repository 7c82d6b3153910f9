#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {

struct Entry {
  enum class Kind : uint8_t { kFile, kFolder, kHardLink, kSymbolicLink, kPipe };
  std::string name;
  std::string bytes;  // Or a link's target.
  Kind kind = Kind::kFile;
};

std::vector<Entry> Entries(const Files& files, const std::string& prefix = "");

// `extension` is one such as ".tar.gz", and `options` are libarchive's.
std::string MakeArchive(const char* extension, const std::vector<Entry>& entries, const char* options = "");

}  // namespace p2o::test
