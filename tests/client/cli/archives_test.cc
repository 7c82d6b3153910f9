#include "tests/server/service/harness/archives.h"

#include <absl/strings/str_replace.h>

#include <array>
#include <cstdio>

#include "engine/archive/unpack.h"
#include "engine/base/error.h"
#include "tests/client/cli/fixture.h"

namespace p2o::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using enum Entry::Kind;

constexpr std::array kExtensions = {".tar", ".tar.gz", ".zip"};

TEST_P(Client, TakesEachKindOfArchiveWhateverItsName) {
  const Files side = {{"inference.yml", "a: 1"}};
  for (const char* extension : kExtensions) {
    SCOPED_TRACE(extension);
    std::vector<Entry> entries = Entries(With(TinyCnn(), side), "./release/文字 识别/");
    entries.append_range(Entries(TinyCnn(), "__MACOSX/release/"));
    entries.append_range(Entries(TinyCnn(), "release/.ipynb_checkpoints/"));
    entries.append_range(Entries(TinyCnn(), "release/文字 识别/._"));
    entries.append_range(
        std::vector<Entry>{{"release/.DS_Store", "x"}, {"release/empty/", "", kFolder}, {"empty", ""}});
    WriteFile(folder / "download", MakeArchive(extension, entries));
    ExpectModel({"convert", "download", "-o", "out/"}, "out/inference.onnx");
    EXPECT_EQ(ReadFolder(folder / "out"), side);
    EXPECT_EQ(Call({"inspect", "download/release/文字 识别"}).code, 0);
    EXPECT_THAT(ExpectRefusal({"convert", "download", "-o", "download"}), HasSubstr("model's own files"));
  }
}

// The names are in GBK, as Windows writes them in China.
TEST_P(Client, TakesAnArchiveOfOneFileForEachWeight) {
  const Files files = TinyCnn("fluid");
  const std::string gbk = "\xc4\xa3\xd0\xcd/";
  // libarchive would mark a zip's names as UTF-8, so they are put in afterwards.
  const std::string zip = absl::StrReplaceAll(MakeArchive(".zip", Entries(files, "NAME/")), {{"NAME/", gbk}});
  for (const std::string& archive : {MakeArchive(".tar", Entries(files, gbk)), zip}) {
    WriteFile(folder / "fluid", archive);
    ExpectModel({"convert", "fluid", "-o", "out.onnx"}, "out.onnx", EngineBytes(files));
  }
}

TEST_P(Client, ChoosesAmongTheModelsOfAnArchive) {
  std::vector<Entry> entries = Entries(TinyCnn(), "det/");
  entries.append_range(Entries(AddModel(300'000), "rec/"));
  WriteFile(folder / "all.tgz", MakeArchive(".tar.gz", entries));
  EXPECT_THAT(ExpectRefusal({"convert", "all.tgz", "-o", "out.onnx"}),
              AllOf(HasSubstr(R"("det/inference.json", "rec/inference.json")"), HasSubstr("all.tgz/FOLDER")));
  for (const char* model :
       {"all.tgz/det", "all.tgz/det/", "./all.tgz/det/inference", "all.tgz/det/inference.json"})
    ExpectModel({"convert", model, "-o", "out.onnx"}, "out.onnx");
  ExpectModel({"convert", "all.tgz/rec", "-o", "out.onnx"}, "out.onnx", EngineBytes(AddModel(300'000)));
  EXPECT_THAT(ExpectRefusal({"inspect", "all.tgz/cls"}), HasSubstr("no file or folder \"cls\""));

  WriteFile(folder / "odd.zip", MakeArchive(".zip", {{"inference.json", TinyCnn().at("inference.json")},
                                                     {"inference.pdiparams", "not these"},
                                                     {"w/best", TinyCnn().at("inference.pdiparams")}}));
  for (const char* params : {"odd.zip/w/best", "model/inference.pdiparams"})
    ExpectModel({"convert", "odd.zip", "--params", params, "-o", "out.onnx"}, "out.onnx");
}

TEST_P(Client, AnEntryNeverLeadsToTheDisk) {
  const std::string graph = TinyCnn().at("inference.json");
  WriteFile(folder / "links.tar", MakeArchive(".tar", {{"blobs/1", "an older version"},
                                                       {"blobs/1", graph},
                                                       {"blobs/2", TinyCnn().at("inference.pdiparams")},
                                                       {"../m/inference.json", "blobs/1", kHardLink},
                                                       {"../m/inference.pdiparams", "weights", kSymbolicLink},
                                                       {"../m/weights", "blobs/2", kHardLink},
                                                       {"../m/inference.yml", "inference.yml", kSymbolicLink},
                                                       {"../m/scaler.pkl", "", kPipe},
                                                       {folder / "planted", "x"}}));
  const Files before = ReadFolder(folder.path());
  ExpectModel({"convert", "links.tar", "-o", "./"}, "inference.onnx");
  EXPECT_TRUE(ReadFolder(folder.path()) == before);

  const Entry outside = {"inference.pdiparams", folder / "model/inference.pdiparams", kSymbolicLink};
  WriteFile(folder / "outside.tar", MakeArchive(".tar", {{"inference.json", graph}, outside}));
  EXPECT_THAT(ExpectRefusal({"convert", "outside.tar", "-o", "out.onnx"}), HasSubstr("weights are missing"));
}

TEST_P(Client, RefusesABadArchiveWithItsCause) {
  const std::vector<Entry> entries = Entries(AddModel(100'000));
  const auto refusal = [&](const std::string& bytes) {
    WriteFile(folder / "bad", bytes);
    return ExpectRefusal({"convert", "bad", "-o", "out.onnx"});
  };
  for (const char* extension : kExtensions) {
    const std::string archive = MakeArchive(extension, entries);
    EXPECT_THAT(refusal(archive.substr(0, archive.size() / 2)), HasSubstr("truncated")) << extension;
    EXPECT_THAT(refusal(MakeArchive(extension, {{"inner.tar", archive}})), HasSubstr("archive inside it"));
  }
  // Uncompressed, so that only the checksum can tell.
  for (std::string archive : {MakeArchive(".tar.gz", entries, "compression-level=0"),
                              MakeArchive(".zip", entries, "compression=store")}) {
    archive[archive.size() / 2] ^= 1;
    EXPECT_THAT(refusal(archive), HasSubstr("damaged"));
  }
  std::string deflate64 = MakeArchive(".zip", entries, "compression=store");
  for (const auto& [magic, method] : {std::pair("PK\3\4", 8U), std::pair("PK\1\2", 10U)}) {
    for (size_t at = deflate64.find(magic); at != std::string::npos; at = deflate64.find(magic, at + 1))
      deflate64[at + method] = 9;
  }
  EXPECT_THAT(refusal(deflate64), HasSubstr("Unpack it with the tool that made it"));
  EXPECT_THAT(refusal(MakeArchive(".zip", entries, "encryption=zipcrypt")), HasSubstr("encrypted"));
  EXPECT_THAT(refusal(MakeArchive(".7z", entries, "compression=store")),
              HasSubstr("not a tar, tar.gz or zip"));
}

TEST(Unpack, ReadsAPlainTarInPlace) {
  FileMap files;
  const std::string name = std::string(200, 'n') + "/w";  // It needs an extra header.
  Unpack("a.tar", MemoryBytes(MakeArchive(".tar", {{"v", "first"}, {name, "second"}})),
         {.limits = {.expanded_bytes = 0}}, files);
  EXPECT_EQ(files.Find("v")->ReadString(0, 100), "first");
  EXPECT_EQ(files.Find(name)->ReadString(0, 100), "second");
}

TEST(Unpack, StopsSoonAfterItIsCancelled) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> scratch(std::tmpfile(), std::fclose);
  for (const char* extension : {".tar.gz", ".zip"}) {
    std::stop_source stop;
    int calls = 0;
    const UnpackControl control{.open_scratch = [&] { return fileno(scratch.get()); },
                                .stop = stop.get_token(),
                                .on_progress =
                                    [&](int64_t, int64_t) {
                                      ++calls;
                                      stop.request_stop();
                                    }};
    FileMap files;
    const SharedBytes archive = MemoryBytes(MakeArchive(extension, {{"zeros", std::string(20 << 20, '\0')}}));
    EXPECT_THAT([&] { Unpack("a", archive, control, files); },
                testing::ThrowsMessage<Error>(HasSubstr("cancelled")));
    EXPECT_EQ(calls, 1);
  }
}

}  // namespace
}  // namespace p2o::test
