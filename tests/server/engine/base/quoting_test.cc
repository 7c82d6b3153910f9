#include "engine/base/quoting.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <memory>

#include "engine/base/error.h"

namespace p2o {
namespace {

// The arguments that /bin/sh makes of some words, each between brackets.
std::string AsShellReads(const std::string& words) {
  const std::string command = "printf '[%s]' " + words;
  // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): the shell is the judge.
  const std::unique_ptr<FILE, int (*)(FILE*)> shell(popen(command.c_str(), "r"), pclose);
  std::string output(4096, '\0');
  output.resize(std::fread(output.data(), 1, output.size(), shell.get()));
  return output;
}

TEST(ShellWord, IsOneWordWithTheSameBytes) {
  std::string every_byte;
  for (int byte = 1; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  for (const std::string text : {"",
                                 "a/b.c:0",
                                 "a b",
                                 "$(echo x)",
                                 "`echo x`",
                                 "it's",
                                 "\"",
                                 "a\\",
                                 "*",
                                 "~",
                                 "#",
                                 "a;b",
                                 "模型 1",
                                 "\n",
                                 "a\nb\n\n",
                                 "-\t%s\\n",
                                 "\x01';echo x;#",
                                 "\x1b[2J1",
                                 "\u009B",
                                 "\u2028",
                                 "\xff",
                                 every_byte.c_str()}) {
    const std::string word = ShellWord(text);
    EXPECT_EQ(AsShellReads(word), "[" + text + "]") << word;
    EXPECT_TRUE(IsPlainLine(word) && !word.starts_with("$'")) << word;
  }
  EXPECT_EQ(ShellWord("out/model.onnx"), "out/model.onnx");
  EXPECT_EQ(ShellWord("模型 1"), "'模型 1'");
}

TEST(IsPlainLine, KnowsWhatATerminalWouldActOn) {
  for (const char* text : {"", "a b", "　é\u00A0\u2027"}) EXPECT_TRUE(IsPlainLine(text)) << text;
  for (const char* text : {"a\r", "\x7f", "\u0085", "a\u2029", "\xC2"})
    EXPECT_FALSE(IsPlainLine(text)) << Quoted(text);
}

TEST(ShellFlag, KeepsAValueFromBeingAFlagOrAList) {
  EXPECT_EQ(ShellFlag("--outputs", FlagItem("in:0")), "--outputs in:0");
  EXPECT_EQ(AsShellReads(ShellFlag("--outputs", FlagItem("--force"))), "[--outputs=--force]");
  EXPECT_EQ(AsShellReads(ShellFlag("--outputs", FlagItem("a,\"b"))), R"([--outputs]["a,""b"])");
}

TEST(OfferedName, MayBePasted) {
  EXPECT_EQ(OfferedName("relu_0.tmp_0"), "\"relu_0.tmp_0\"");
  for (const std::string name : {"a b", "$(echo x)", "`echo x`", "a\"b", "a\tb"})
    EXPECT_EQ(AsShellReads(OfferedName(name)), "[" + name + "]");
}

}  // namespace
}  // namespace p2o
