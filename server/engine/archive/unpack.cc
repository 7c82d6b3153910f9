#include "engine/archive/unpack.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>

#include "engine/archive/entry_reader.h"
#include "engine/archive/gzip.h"
#include "engine/base/file_names.h"

namespace p2o {
namespace {

using Contents = std::map<std::string, SharedBytes>;
using Links = std::map<std::string, std::string>;

// "./a//b" and "/a/b" give "a/b". This only edits text.
std::string Label(const std::filesystem::path& name) { return name.lexically_normal().relative_path(); }

// Null for a link that leads to no file of the archive.
SharedBytes Follow(std::string label, const Links& links, const Contents& contents) {
  constexpr int kLongestChain = 8;
  for (int i = 0; i < kLongestChain && links.contains(label); ++i) label = links.at(label);
  const auto found = contents.find(label);
  return found == contents.end() ? nullptr : found->second;
}

bool IsTar(const ByteSource& file) { return file.size() > 262 && file.ReadString(257, 5) == "ustar"; }

// It follows the tar's headers, so that a file past a limit is refused before it is expanded. Of anything but
// a tar it gives only the start.
SharedBytes ExpandTar(const ByteSource& archive, Expansion& expansion) {
  constexpr int64_t kHeaderBytes = 512;
  Gunzip gunzip(archive, expansion);
  if (SharedBytes start = gunzip.Reach(kHeaderBytes); !IsTar(*start)) return start;
  EntryReader reader(gunzip, expansion);
  while (const std::optional<ArchiveEntry> entry = reader.Next()) {
    if (entry->kind == ArchiveEntry::Kind::kFile) reader.Admit(entry->name);
  }
  return gunzip.Reach(INT64_MAX);  // The checksum is at the end.
}

EntryReader OpenEntries(const SharedBytes& archive, Expansion& expansion) {
  const SharedBytes file = IsGzip(*archive) ? ExpandTar(*archive, expansion) : archive;
  if (IsTar(*file)) return {file, EntryReader::Container::kTar, expansion};
  if (archive->ReadString(0, 2) == "PK") return {archive, EntryReader::Container::kZip, expansion};
  throw Error(Reason::kUnexpectedArchive,
              Format("{} is compressed, but is not a tar, tar.gz or zip archive", expansion.name()),
              "Unpack it, and give the folder.");
}

}  // namespace

void Unpack(std::string_view name, const SharedBytes& archive, const UnpackControl& control, FileMap& files) {
  constexpr size_t kLongestName = 1024;  // The names are held in memory.
  Expansion expansion(name, archive->size(), control);
  EntryReader reader = OpenEntries(archive, expansion);
  Contents contents;
  Links links;
  while (const std::optional<ArchiveEntry> entry = reader.Next()) {
    if (std::max(entry->name.size(), entry->target.size()) > kLongestName) continue;
    const std::string label = Label(entry->name);
    if (IsLitter(label)) continue;
    // Of two entries with one name the later counts, as when they are unpacked.
    contents.erase(label);
    links.erase(label);
    if (entry->kind == ArchiveEntry::Kind::kFile) contents[label] = reader.Contents(label);
    if (entry->kind == ArchiveEntry::Kind::kHardLink) links[label] = Label(entry->target);
    if (entry->kind == ArchiveEntry::Kind::kSymbolicLink)
      links[label] = Label(std::filesystem::path(label).parent_path() / entry->target);
  }
  for (const auto& [label, bytes] : contents) files.Add(label, bytes);
  for (const auto& [label, target] : links) {
    if (const SharedBytes bytes = Follow(target, links, contents)) files.Add(label, bytes);
  }
}

}  // namespace p2o
