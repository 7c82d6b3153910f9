#include "engine/checkpoint/read.h"

#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <crc32c/crc32c.h>

#include "engine/checkpoint/edits.h"
#include "engine/checkpoint/optimizer_state.h"
#include "engine/checkpoint/paddle_folder.h"
#include "engine/checkpoint/pdparams.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/checkpoint/scan.h"
#include "engine/checkpoint/tensorflow.h"
#include "engine/paddle/file_kind.h"

namespace p2o::checkpoint {

Checkpoint Read(const FileSet& files, const Location& location, const Limits& limits,
                const std::stop_token& stop) {
  Checkpoint checkpoint;
  const std::string& path = location.path;
  if (location.latest_step) {
    checkpoint.warnings.push_back({.reason = Reason::kLatestStep,
                                   .message = Format("took the latest step, {}: {}", *location.latest_step,
                                                     Quoted(absl::StripSuffix(path, "/"))),
                                   .remedy = "To take another, give its path."});
  }
  if (location.format == FileFormat::kTensorFlow) {
    ReadTensorFlow(files, path, limits, stop, checkpoint);
  } else if (location.format == FileFormat::kPaddleFolder) {
    ReadPaddleFolder(files, path, location.files, stop, checkpoint);
  } else if (location.format == FileFormat::kPdparams) {
    ReadPdparams(path, files.Find(path), limits, stop, checkpoint);
    for (Entry& entry : checkpoint.entries)
      entry.is_optimizer_state = absl::EndsWithIgnoreCase(path, ".pdopt");
  } else {
    for (const std::string& name : location.files) {
      const SharedBytes file = files.Find(name);
      if (!IsSafetensors(*file)) throw paddle::NotACheckpoint(name, paddle::Identify(*file));
      ReadSafetensors(name, file, limits, checkpoint);
    }
  }
  RequireDistinctNames(checkpoint.entries);
  MarkOptimizerState(checkpoint.entries);
  return checkpoint;
}

void VerifyChecksums(const Checkpoint& checkpoint, const std::stop_token& stop) {
  for (const Checksum& checksum : checkpoint.checksums) {
    uint32_t crc = 0;
    Scan(*checksum.bytes, stop,
         [&](std::span<const uint8_t> piece) { crc = crc32c::Extend(crc, piece.data(), piece.size()); });
    if (crc != checksum.crc32c) throw Damaged(checksum.file, Quoted(checksum.tensor) + " fails its checksum");
  }
}

}  // namespace p2o::checkpoint
