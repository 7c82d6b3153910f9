#include "engine/archive/entry_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <utility>

#include "engine/archive/utf8_locale.h"

namespace p2o {
namespace {

constexpr int64_t kHeadBytes = 4096;

Error NotRead(const Expansion& expansion, std::string_view cause) {
  return {Reason::kUnexpectedArchive, Format("p2o cannot unpack the archive {}: {}", expansion.name(), cause),
          "Unpack it with the tool that made it, and give the folder."};
}

}  // namespace

EntryReader::EntryReader(SharedBytes file, Container container, Expansion& expansion)
    : file_(std::move(file)),
      container_(container),
      expansion_(expansion),
      archive_(nullptr, archive_read_free) {
  Open();
}

EntryReader::EntryReader(Gunzip& gunzip, Expansion& expansion)
    : file_(gunzip.Reach(0)),
      container_(Container::kTar),
      expansion_(expansion),
      gunzip_(&gunzip),
      archive_(nullptr, archive_read_free) {
  Open();
}

void EntryReader::Open() {
  archive_.reset(archive_read_new());
  if (!archive_) throw std::bad_alloc();
  const Utf8Locale locale;
  archive* reader = archive_.get();
  if (container_ == Container::kTar) {
    archive_read_support_format_tar(reader);
  } else {
    archive_read_support_format_zip_seekable(reader);
  }
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(reader, [](archive*, void* self, const void** block) {
    return static_cast<EntryReader*>(self)->Read(block);
  });
  archive_read_set_seek_callback(reader, [](archive*, void* self, int64_t offset, int whence) {
    return static_cast<EntryReader*>(self)->Seek(offset, whence);
  });
  archive_read_set_skip_callback(reader, [](archive*, void* self, int64_t count) {
    auto& entries = *static_cast<EntryReader*>(self);
    const int64_t start = entries.offset_;
    return entries.Seek(count, SEEK_CUR) - start;
  });
  if (archive_read_open1(reader) == ARCHIVE_OK) return;
  if (container_ == Container::kZip && !failure_) throw expansion_.Damaged("its list of files is missing");
  Fail();
}

void EntryReader::Reach(int64_t offset) {
  if (failure_) std::rethrow_exception(failure_);
  if (gunzip_ != nullptr && offset > file_->size()) file_ = gunzip_->Reach(offset);
}

// libarchive loads a zip's whole list of files before it gives the first.
void EntryReader::CountListed() {
  constexpr int64_t kRereadRecords = 4096;  // It reads the end of the file more than once.
  const std::string_view block(reinterpret_cast<const char*>(block_.data()), block_.size());
  for (size_t at = block.find("PK\1\2"); at != std::string_view::npos; at = block.find("PK\1\2", at + 1))
    ++listed_;
  expansion_.RequireEntries(listed_ - kRereadRecords, 0);
}

int64_t EntryReader::Read(const void** block) noexcept {
  constexpr int64_t kBlockBytes = 64 << 10;
  try {
    Reach(offset_ + kBlockBytes);
    block_.resize(std::min(kBlockBytes, file_->size() - offset_));
    file_->Read(offset_, block_);
    offset_ += std::ssize(block_);
    // Before the first entry, a zip is read at its end.
    if (container_ == Container::kZip && entries_ == 0) CountListed();
    expansion_.Reached(entries_ > 0 && gunzip_ == nullptr ? offset_ : 0);
    *block = block_.data();
    return std::ssize(block_);
  } catch (...) {
    failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

int64_t EntryReader::Seek(int64_t offset, int whence) noexcept {
  try {
    if (whence == SEEK_CUR) Reach(offset_ + std::min(offset, INT64_MAX - offset_));
  } catch (...) {
    failure_ = std::current_exception();
  }
  const int64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? offset_ : file_->size();
  return offset_ = base + std::clamp(offset, -base, file_->size() - base);
}

void EntryReader::Fail() const {
  if (failure_) std::rethrow_exception(failure_);
  const char* cause = archive_error_string(archive_.get());
  // Such as Deflate64, with which Windows packs large files.
  if (cause != nullptr && std::string_view(cause).starts_with("Unsupported ZIP compression"))
    throw NotRead(expansion_, Printable(cause));
  throw expansion_.Damaged(cause != nullptr ? Printable(cause) : "it ends too soon");
}

std::optional<ArchiveEntry> EntryReader::Next() {
  const Utf8Locale locale;
  const int status = archive_read_next_header(archive_.get(), &entry_);
  if (failure_) Fail();
  if (status == ARCHIVE_EOF) return std::nullopt;
  // A warning is about a name's encoding, or an attribute that does not matter here.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) Fail();
  const char* name = archive_entry_pathname(entry_);
  if (name == nullptr) throw NotRead(expansion_, "the name of a file cannot be decoded");
  ArchiveEntry entry{ArchiveEntry::Kind::kOther, name};
  if (const char* hard = archive_entry_hardlink(entry_)) {
    entry = {ArchiveEntry::Kind::kHardLink, name, hard};
  } else if (const char* symbolic = archive_entry_symlink(entry_)) {
    entry = {ArchiveEntry::Kind::kSymbolicLink, name, symbolic};
  } else if (archive_entry_filetype(entry_) == AE_IFREG) {
    entry.kind = ArchiveEntry::Kind::kFile;
  }
  name_bytes_ += std::ssize(entry.name) + std::ssize(entry.target);
  expansion_.RequireEntries(++entries_, name_bytes_);
  return entry;
}

void EntryReader::Admit(std::string_view name) {
  const int64_t size = std::max<int64_t>(archive_entry_size(entry_), 0);
  const int64_t start = archive_filter_bytes(archive_.get(), 0);
  Reach(start + kHeadBytes);
  expansion_.Admit(name, file_->ReadString(start, std::min(size, kHeadBytes)), size);
}

SharedBytes EntryReader::Contents(std::string_view name) {
  if (archive_entry_is_encrypted(entry_) != 0) {
    throw Error(Reason::kEncryptedArchive, Format("the archive {} is encrypted", expansion_.name()),
                "Unpack it with its password, and give the folder.");
  }
  const int64_t size = archive_entry_size(entry_);
  if (container_ == Container::kTar && archive_entry_sparse_count(entry_) == 0) {
    const int64_t start = archive_filter_bytes(archive_.get(), 0);
    if (size < 0 || size > file_->size() - start) throw expansion_.Damaged("it ends inside a file");
    return SubBytes(file_, start, size);
  }
  const int64_t start = expansion_.size();
  std::vector<std::byte> buffer(std::clamp<int64_t>(size, kHeadBytes, 256 << 10));
  const auto read = [&] {
    const int64_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (count < 0) Fail();
    return std::span(buffer).first(count);
  };
  std::span<const std::byte> piece = read();
  expansion_.Admit(name,
                   {reinterpret_cast<const char*>(piece.data()), std::min<size_t>(piece.size(), kHeadBytes)},
                   std::max<int64_t>(size, 0));
  for (; !piece.empty(); piece = read()) expansion_.Append(piece);
  // Reading stops at a hole that ends a sparse file.
  std::ranges::fill(buffer, std::byte{0});
  while (container_ == Container::kTar && expansion_.size() - start < size)
    expansion_.Append(
        std::span(buffer).first(std::min(std::ssize(buffer), size - (expansion_.size() - start))));
  return expansion_.Since(start);
}

}  // namespace p2o
