#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/archive/expansion.h"
#include "engine/archive/gzip.h"

struct archive;
struct archive_entry;

namespace p2o {

struct ArchiveEntry {
  enum class Kind : uint8_t { kFile, kHardLink, kSymbolicLink, kOther };
  Kind kind;
  std::string name;    // As stored, in any encoding.
  std::string target;  // Of a link.
};

// Goes through the entries of a tar or a zip, with libarchive. `expansion` must outlive it.
class EntryReader {
 public:
  enum class Container : uint8_t { kTar, kZip };

  EntryReader(SharedBytes file, Container container, Expansion& expansion);
  // Of a tar that is expanded as it is read, and so has no Contents yet. `gunzip` must outlive it.
  EntryReader(Gunzip& gunzip, Expansion& expansion);
  EntryReader(const EntryReader&) = delete;
  EntryReader& operator=(const EntryReader&) = delete;

  // Empty after the last.
  std::optional<ArchiveEntry> Next();
  // Of the entry that Next gave, which is a file. Where a tar holds them whole, they are not copied.
  SharedBytes Contents(std::string_view name);
  // In place of Contents, for a tar that is being expanded: checks the file before it takes any room.
  void Admit(std::string_view name);

 private:
  void Open();
  void Reach(int64_t offset);
  void CountListed();
  int64_t Read(const void** block) noexcept;
  int64_t Seek(int64_t offset, int whence) noexcept;
  [[noreturn]] void Fail() const;

  SharedBytes file_;
  Container container_;
  Expansion& expansion_;
  Gunzip* gunzip_ = nullptr;
  int64_t offset_ = 0;
  int64_t entries_ = 0;
  int64_t name_bytes_ = 0;
  int64_t listed_ = 0;
  std::vector<std::byte> block_;
  std::exception_ptr failure_;  // Of a read, which must not unwind through libarchive.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  archive_entry* entry_ = nullptr;
};

}  // namespace p2o
