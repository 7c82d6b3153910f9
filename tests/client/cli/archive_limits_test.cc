#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstdio>

#include "engine/sources/archived_model.h"
#include "tests/server/service/harness/archives.h"
#include "tests/server/service/harness/models.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;

struct Unpacked {
  std::string message;
  int64_t scratch_bytes;
};

Unpacked Open(std::string archive, const ArchiveLimits& limits = {}, const JobControl& job = {}) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> scratch(std::tmpfile(), std::fclose);
  std::string message = "unpacked";
  try {
    const ArchivedModel model("a", MemoryBytes(std::move(archive)), "",
                              {.open_scratch = [&] { return fileno(scratch.get()); }, .limits = limits}, job);
  } catch (const Error& error) {
    message = error.what();
  }
  struct stat status{};
  fstat(fileno(scratch.get()), &status);
  return {message, status.st_size};
}

TEST(ArchiveLimits, ABystanderIsRefusedBeforeItIsExpandedAndWeightsAreNot) {
  for (const char* extension : {".tar.gz", ".zip"}) {
    SCOPED_TRACE(extension);
    std::vector<Entry> entries = Entries(TinyCnn());
    entries.push_back({"padding", std::string(140 << 20, '\0')});
    const Unpacked padded = Open(MakeArchive(extension, entries, "compression-level=1"));
    EXPECT_THAT(padded.message, HasSubstr(R"(no part of a model, such as "padding")"));
    EXPECT_LT(padded.scratch_bytes, 1 << 20);

    entries.back().bytes.insert(0, TinyCnn().at("inference.pdiparams"));
    EXPECT_EQ(Open(MakeArchive(extension, entries, "compression-level=1")).message, "unpacked");
  }
}

TEST(ArchiveLimits, WhatFollowsATarCounts) {
  std::string archive = MakeArchive(".tar.gz", Entries(TinyCnn()));
  const std::string zeros = MakeArchive(".tar.gz", {{"zeros", std::string(4 << 20, '\0')}});
  for (int i = 0; i < 100; ++i) archive += zeros;
  const Unpacked unpacked = Open(archive);
  EXPECT_THAT(unpacked.message, HasSubstr("no part of a model"));
  EXPECT_LT(unpacked.scratch_bytes, 150 << 20);
}

TEST(ArchiveLimits, AGraphPastItsLimitIsNotExpanded) {
  Files files = TinyCnn();
  files["inference.json"].append(4 << 20, ' ');
  const Unpacked unpacked =
      Open(MakeArchive(".tar.gz", Entries(files)), {}, {.limits = {.graph_bytes = 1 << 20}});
  EXPECT_THAT(unpacked.message, HasSubstr("larger than 1048576 bytes"));
  EXPECT_LT(unpacked.scratch_bytes, 1 << 20);
}

TEST(ArchiveLimits, EntriesAndTheirNamesAreBounded) {
  const std::string zip = MakeArchive(".zip", std::vector<Entry>(6000, {"a", "b"}), "compression=store");
  const Unpacked listed = Open(zip, {.entries = 100});
  EXPECT_THAT(listed.message, HasSubstr("100 entries"));
  EXPECT_EQ(listed.scratch_bytes, 0);
  EXPECT_THAT(Open(MakeArchive(".tar", std::vector<Entry>(300, {std::string(60'000, 'a')}))).message,
              HasSubstr("the names in the archive"));
}

}  // namespace
}  // namespace p2o::test
