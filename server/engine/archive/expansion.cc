#include "engine/archive/expansion.h"

#include <algorithm>
#include <utility>

#include "engine/base/cancellation.h"

namespace p2o {

namespace {

constexpr int64_t kFreeBytes = 128 << 20;
constexpr int64_t kFreeRatio = 10;  // Text and logs shrink about this much, and a run of zeros 1,000 times.
constexpr int64_t kMostNameBytes = 16 << 20;

}  // namespace

Expansion::Expansion(std::string_view name, int64_t archive_bytes, const UnpackControl& control)
    : name_(Quoted(name)),
      archive_bytes_(archive_bytes),
      control_(control),
      allowance_(kFreeBytes + kFreeRatio * archive_bytes) {}

Error Expansion::Damaged(std::string_view cause) const {
  return {Reason::kDamagedArchive, Format("the archive {} is truncated or damaged: {}", name_, cause),
          "Download it again. If other tools can read it, unpack it and give the folder."};
}

void Expansion::RequireEntries(int64_t count, int64_t name_bytes) const {
  ThrowIfCancelled(control_.stop);
  if (name_bytes > kMostNameBytes) {
    throw Error(Reason::kArchiveTooLarge,
                Format("the names in the archive {} take more than {} MiB", name_, kMostNameBytes >> 20),
                "Unpack it and give the model's folder.");
  }
  if (count <= control_.limits.entries) return;
  throw Error(Reason::kArchiveTooLarge,
              Format("the archive {} has more than the {} entries allowed", name_, control_.limits.entries),
              "Unpack it and give the model's folder, or raise the server's --max-files.");
}

void Expansion::RequireRoom(int64_t taken, int64_t bytes) const {
  if (bytes <= control_.limits.expanded_bytes - taken) return;
  throw Error(Reason::kArchiveTooLarge,
              Format("the archive {} expands to more than the {} bytes allowed", name_,
                     control_.limits.expanded_bytes),
              "Unpack it and give the model's folder, or raise the server's --max-expanded-bytes.");
}

Error Expansion::TooMuchElse(std::string_view example) const {
  return {Reason::kArchiveTooLarge,
          Format("the archive {} expands to more than {} bytes that are no part of a model{}", name_,
                 allowance_, example.empty() ? "" : ", such as " + Quoted(example)),
          "Leave the other files out of it, or unpack it and give the model's folder."};
}

void Expansion::Admit(std::string_view file, std::string head, int64_t size) {
  if (!control_.is_wanted || control_.is_wanted(*MemoryBytes(std::move(head)), size)) {
    RequireRoom(wanted_, size);
    wanted_ += size;
  } else if (size > allowance_ - std::max<int64_t>(size_ - wanted_, 0)) {
    throw TooMuchElse(file);
  }
}

void Expansion::Append(std::span<const std::byte> bytes) {
  RequireRoom(size_, std::ssize(bytes));
  if (size_ - wanted_ > allowance_) throw TooMuchElse("");
  if (!scratch_) scratch_.emplace(fd_ = control_.open_scratch());
  try {
    scratch_->Write(bytes);
  } catch (const Error& error) {
    throw Error(
        Reason::kIoError, Format("while expanding {}: {}", name_, error.what()),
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
