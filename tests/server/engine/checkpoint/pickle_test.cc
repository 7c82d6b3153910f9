// Pickles that no small sample holds: huge tensors' pieces, Python 2's forms, and hostile ones.

#include <gmock/gmock.h>

#include <string>

#include "engine/checkpoint/pdparams.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::checkpoint {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

// As Python 2 writes them.
std::string Str(const std::string& text) { return "U"s + static_cast<char>(text.size()) + text; }
std::string Int(int value) { return "K"s + static_cast<char>(value); }
std::string Tuple(const std::string& items) { return "(" + items + "t"; }
std::string Dict(const std::string& items) { return "}(" + items + "u"; }
std::string Call(const std::string& module, const std::string& name, const std::string& arguments) {
  return "c" + module + "\n" + name + "\n" + Tuple(arguments) + "R";
}

std::string Array(const std::string& elements, const std::string& code = "u1",
                  const std::string& order = "|") {
  const std::string dtype =
      Call("numpy", "dtype", Str(code) + Int(0) + Int(1)) + Tuple(Int(3) + Str(order)) + "b";
  return Call("numpy.core.multiarray", "_reconstruct", "cnumpy\nndarray\n" + Tuple(Int(0)) + Str("b")) +
         Tuple(Int(1) + Tuple(Int(static_cast<int>(elements.size()))) + dtype + "\x89" + Str(elements)) + "b";
}

std::map<std::string, std::string> ReadWhole(const std::string& file) {
  Checkpoint checkpoint;
  ReadPdparams("model.pdparams", MemoryBytes(file), {}, {}, checkpoint);
  std::map<std::string, std::string> tensors;
  for (const Entry& entry : checkpoint.entries)
    tensors[entry.name] = TypeText(entry) + entry.bytes->ReadString(0, entry.bytes->size());
  return tensors;
}

std::map<std::string, std::string> Read(const std::string& body) {
  return ReadWhole("\x80\x02" + body + ".");
}

std::string Refusal(const std::string& body) {
  try {
    Read(body);
  } catch (const Error& error) {
    return std::string(CodeOf(error.reason())) + " " + error.what();
  }
  return "none";
}

TEST(Pickle, JoinsThePiecesOfAHugeTensor) {
  const auto file = [](const std::string& pieces) {
    const std::string cut =
        Dict(Str("OriginShape") + Tuple(Int(2) + Int(3)) + Str("slices") + "](" + pieces + "e");
    return Dict(Str("w@@.1") + Array("ef") + Str("w@@.0") + Array("abcd") + Str("UnpackBigParamInfor@@") +
                Dict(Str("w") + cut));
  };
  EXPECT_THAT(Read(file(Str("w@@.0") + Str("w@@.1"))), ElementsAre(Pair("w", "uint8[2, 3]abcdef")));
  EXPECT_THAT(Refusal(file(Str("w@@.0"))), HasSubstr("has 4 bytes"));
  EXPECT_THAT(Refusal(file(Str("w@@.0") + Str("w@@.2"))), HasSubstr("is missing"));
}

TEST(Pickle, ReadsPython2sOrderedDict) {
  EXPECT_THAT(Read(Call("collections", "OrderedDict", "](](" + Str("w") + Array("ab") + "ee")),
              ElementsAre(Pair("w", "uint8[2]ab")));
}

TEST(Pickle, MatchesPaddlesEvalAndNoOther) {
  const auto file = [](const std::string& code) {
    return Dict(Str("w") + Call("builtins", "eval", Str(code) + Dict(Str("data") + Array("a"))));
  };
  EXPECT_THAT(Read(file("data")), ElementsAre(Pair("w", "uint8[1]a")));
  EXPECT_THAT(Refusal(file("data + 1")),
              HasSubstr(R"(UNSAFE_PICKLE "model.pdparams" holds a call of "builtins.eval")"));
}

TEST(Pickle, NamesWhatItRefuses) {
  EXPECT_THAT(Refusal(Call("os", "system", Str("true"))), HasSubstr(R"("os.system")"));
  EXPECT_THAT(Refusal("(ios\nsystem\n"), HasSubstr(R"("os.system")"));
  EXPECT_THAT(Refusal(Str("key") + "Q"), HasSubstr("BINPERSID"));
  EXPECT_THAT(Refusal(Array("a", "M8")), HasSubstr("|M8"));
  EXPECT_THAT(Refusal(Array("", "f4", ">")), HasSubstr(">f4"));
  EXPECT_THAT(Refusal(Array("abc", "f4", "<")), HasSubstr("do not fit"));
}

TEST(Pickle, EndsCyclesAndSharedBlowUps) {
  EXPECT_THAT(Refusal("}q\x01" + Str("self") + "h\x01s"), HasSubstr("hold themselves"));
  // Each dict holds the one before it ten times.
  std::string body = "}q\x01";
  for (int level = 0; level < 12; ++level) {
    body += "0}(";
    for (int key = 0; key < 10; ++key) body += Int(key) + "h\x01";
    body += "uq\x01";
  }
  EXPECT_THAT(Refusal(body), HasSubstr("LIMIT_EXCEEDED"));
}

TEST(Pickle, RefusesEveryTruncation) {
  for (const char* name : {"protocol2", "protocol4"}) {
    const std::string file = testing::ReadFile(Format("tests/data/checkpoints/{}.pdparams", name));
    EXPECT_EQ(ReadWhole(file).size(), 9);
    for (size_t size = 0; size < file.size(); ++size)
      EXPECT_THROW(ReadWhole(file.substr(0, size)), Error) << size;
  }
}

}  // namespace
}  // namespace p2o::checkpoint
