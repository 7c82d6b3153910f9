#pragma once

// Reads tar, tar.gz and zip archives as sets of files. An entry's name is only ever a label in that set.

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>

#include "engine/base/file_set.h"

namespace p2o {

struct ArchiveLimits {
  int64_t expanded_bytes = int64_t{64} << 30;  // What goes to the scratch file. A plain tar needs none.
  int64_t entries = 65'536;
};

struct UnpackControl {
  // Gives an empty file to read and write, which the caller keeps open for as long as it uses the entries.
  // It is called at most once.
  std::function<int()> open_scratch;
  ArchiveLimits limits;
  std::stop_token stop;
  // Gets how much of the archive has been read, every few megabytes. It may be empty, or throw to stop.
  std::function<void(int64_t done_bytes, int64_t total_bytes)> on_progress;
  // Tells from a file's first bytes and its size whether it is wanted. The others may expand only in
  // proportion to the archive. If it is empty, all are wanted.
  std::function<bool(const ByteSource& head, int64_t size)> is_wanted;
};

// Adds the archive's regular files to `files`, and its links to them, by their normalised names. What macOS,
// Git and Jupyter leave in a folder is passed over. `name` is for messages.
void Unpack(std::string_view name, const SharedBytes& archive, const UnpackControl& control, FileMap& files);

}  // namespace p2o
