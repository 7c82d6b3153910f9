#include "engine/archive/expansion.h"

#include <algorithm>

#include "engine/base/cancellation.h"

namespace p2o {

Error Expansion::Damaged(std::string_view cause) const {
  return {ErrorKind::kInvalidInput, "DAMAGED_ARCHIVE",
          Format("the archive {} is truncated or damaged: {}", name_, cause),
          "Download it again. If other tools can read it, unpack it and give the folder."};
}

void Expansion::CountEntry() {
  ThrowIfCancelled(control_.stop);
  if (++entries_ <= control_.limits.entries) return;
  throw Error(ErrorKind::kLimitExceeded, "ARCHIVE_TOO_LARGE",
              Format("the archive {} has more than the {} entries allowed", name_, control_.limits.entries),
              "Unpack it and give the model's folder, or raise the server's --max-files.");
}

void Expansion::RequireRoom(int64_t bytes) const {
  if (bytes <= control_.limits.expanded_bytes - size_) return;
  throw Error(ErrorKind::kLimitExceeded, "ARCHIVE_TOO_LARGE",
              Format("the archive {} expands to more than the {} bytes allowed", name_,
                     control_.limits.expanded_bytes),
              "Unpack it and give the model's folder, or raise the server's --max-expanded-bytes.");
}

void Expansion::Append(std::span<const std::byte> bytes) {
  RequireRoom(std::ssize(bytes));
  if (!scratch_) scratch_.emplace(fd_ = control_.open_scratch());
  try {
    scratch_->Write(bytes);
  } catch (const Error& error) {
    throw Error(
        ErrorKind::kIo, "IO_ERROR", Format("while expanding {}: {}", name_, error.what()),
        "Make room in $TMPDIR or the server's spool folder, or unpack the archive and give the folder.");
  }
  size_ += std::ssize(bytes);
  Reached(reached_);
}

void Expansion::Reached(int64_t offset) {
  constexpr int64_t kStepBytes = 8 << 20;
  ThrowIfCancelled(control_.stop);
  reached_ = std::clamp(offset, reached_, archive_bytes_);
  // Output counts as work too, since little of an archive may expand to much.
  if (reached_ + size_ - reported_ < kStepBytes || !control_.on_progress) return;
  reported_ = reached_ + size_;
  control_.on_progress(reached_, archive_bytes_);
}

SharedBytes Expansion::Since(int64_t start) const {
  return start == size_ ? MemoryBytes("") : FileBytes({.fd = fd_, .offset = start}, size_ - start);
}

}  // namespace p2o
