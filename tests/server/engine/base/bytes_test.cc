#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/base/byte_sink.h"
#include "engine/base/error.h"

namespace p2o {
namespace {

class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { close(fd); }

  std::string Contents() const { return FileBytes({fd, 0}, lseek(fd, 0, SEEK_END))->ReadString(0, 1 << 30); }

  const int fd = memfd_create("scratch", 0);
};

TEST(ByteSource, JoinedPartsReadAsOneAtEveryRange) {
  const SharedBytes joined = JoinedBytes(
      {MemoryBytes("ab"), MemoryBytes(""), SubBytes(MemoryBytes("_cde_"), 1, 3), RepeatedBytes("xy", 5)});
  const std::string expected = "abcdexyxyx";
  for (int offset = 0; offset <= 10; ++offset) {
    for (int length = 0; length <= 11; ++length)
      EXPECT_EQ(joined->ReadString(offset, length), expected.substr(offset, length));
  }
}

TEST(ByteSource, RefusesARangeOutsideIt) {
  EXPECT_THROW(SubBytes(MemoryBytes("abc"), 2, 2), Error);
  EXPECT_THROW(MemoryBytes("abc")->ReadString(4, 1), Error);
}

TEST(ByteSource, AFileThatShrankIsAnError) {
  const ScratchFile empty;
  EXPECT_THROW(FileBytes({empty.fd, 0}, 4)->ReadString(0, 4), Error);
}

TEST(FileSink, MixesCopiesFromFilesAndFromMemory) {
  const ScratchFile from;
  FileSink(from.fd).Copy(*MemoryBytes("0123456789"), 0, 10);
  const ScratchFile to;
  FileSink sink(to.fd);
  sink.Copy(*MemoryBytes("<"), 0, 1);
  sink.Copy(*SubBytes(FileBytes({from.fd, 1}, 9), 2, 6), 1, 3);
  sink.Copy(*MemoryBytes(">"), 0, 1);
  EXPECT_EQ(to.Contents(), "<456>");
}

TEST(FileSink, WritesMorePartsThanOneCallTakes) {
  std::vector<std::string_view> parts;
  std::string expected;
  for (size_t i = 0; i < 3000; ++i) expected += parts.emplace_back(std::string_view("abcdef").substr(i % 7));
  const ScratchFile to;
  FileSink(to.fd).WriteParts(parts);
  EXPECT_EQ(to.Contents(), expected);
}

TEST(FileSink, CopiesLongRangesWhetherOrNotTheKernelDoes) {
  std::string bytes(3 * kFilePieceBytes + 77, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i % 251);
  const ScratchFile from;
  FileSink(from.fd).Copy(*MemoryBytes(bytes), 0, std::ssize(bytes));
  for (const int flags : {0, O_APPEND}) {  // The kernel splices into no file that is open to append.
    const ScratchFile to;
    ASSERT_EQ(fcntl(to.fd, F_SETFL, flags), 0);
    FileSink sink(to.fd);
    sink.Copy(*MemoryBytes("<"), 0, 1);
    for (const int offset : {5, 2})
      sink.Copy(*FileBytes({from.fd, 1}, std::ssize(bytes) - 1), offset, 700'000);
    sink.Expect(1 << 20);
    EXPECT_TRUE(to.Contents() == "<" + bytes.substr(6, 700'000) + bytes.substr(3, 700'000)) << flags;
    EXPECT_THROW(sink.Copy(*FileBytes({from.fd, 1}, std::ssize(bytes)), 0, std::ssize(bytes)), Error);
  }
}

TEST(FileSink, ReportsAFullDisk) {
  const int full = open("/dev/full", O_WRONLY);
  EXPECT_THROW(FileSink(full).Copy(*MemoryBytes("x"), 0, 1), Error);
  close(full);
}

TEST(Printable, KeepsChineseAndEscapesControlCodes) {
  EXPECT_EQ(Printable("模型\x1b[2J\xff"), R"(模型\u{1b}[2J\x{ff})");
}

}  // namespace
}  // namespace p2o
