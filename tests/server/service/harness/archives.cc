#include "tests/server/service/harness/archives.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>
#include <stdexcept>

namespace p2o::test {
namespace {

void Describe(const Entry& entry, archive_entry* header) {
  using enum Entry::Kind;
  archive_entry_set_pathname(header, entry.name.c_str());
  archive_entry_set_perm(header, 0755);
  archive_entry_set_filetype(header, entry.kind == kFolder         ? AE_IFDIR
                                     : entry.kind == kSymbolicLink ? AE_IFLNK
                                     : entry.kind == kPipe         ? AE_IFIFO
                                                                   : AE_IFREG);
  archive_entry_set_size(header, entry.kind == kFile ? std::ssize(entry.bytes) : 0);
  if (entry.kind == kHardLink) archive_entry_set_hardlink(header, entry.bytes.c_str());
  if (entry.kind == kSymbolicLink) archive_entry_set_symlink(header, entry.bytes.c_str());
}

}  // namespace

std::vector<Entry> Entries(const Files& files, const std::string& prefix) {
  std::vector<Entry> entries;
  for (const auto& [name, bytes] : files) entries.push_back({.name = prefix + name, .bytes = bytes});
  return entries;
}

std::string MakeArchive(const char* extension, const std::vector<Entry>& entries, const char* options) {
  // So that names are marked as UTF-8, as a desktop's tools mark them.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  const TempFolder folder;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const auto check = [&](int64_t status) {
    if (status < ARCHIVE_WARN) throw std::runtime_error(archive_error_string(writer.get()));
  };
  check(archive_write_set_format_filter_by_ext(writer.get(), extension));
  check(archive_write_set_options(writer.get(), options));
  check(archive_write_set_passphrase(writer.get(), "secret"));  // Used only if the options ask.
  check(archive_write_open_filename(writer.get(), (folder / "archive").c_str()));
  for (const Entry& entry : entries) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                          archive_entry_free);
    Describe(entry, header.get());
    check(archive_write_header(writer.get(), header.get()));
    if (entry.kind == Entry::Kind::kFile)
      check(archive_write_data(writer.get(), entry.bytes.data(), entry.bytes.size()));
  }
  check(archive_write_close(writer.get()));
  uselocale(previous);
  return ReadFile(folder / "archive");
}

}  // namespace p2o::test
