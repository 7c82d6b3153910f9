#include <gmock/gmock.h>

#include <algorithm>

#include "engine/paddle/read_program.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using ::testing::HasSubstr;

std::string Times(int64_t count, std::string_view text) {
  std::string all;
  for (int64_t i = 0; i < count; ++i) all += text;
  return all;
}

std::string Varint(uint64_t number) {
  return number < 128 ? std::string(1, static_cast<char>(number))
                      : static_cast<char>(number | 128) + Varint(number >> 7);
}

std::string Number(int field, int64_t number) { return Varint(field << 3) + Varint(number); }

std::string Bytes(int field, const std::string& bytes) {
  return Varint(field << 3 | 2) + Varint(bytes.size()) + bytes;
}

std::string Port(int side, const std::string& name, const std::string& variable) {
  return Bytes(side, Bytes(1, name) + Bytes(2, variable));
}

std::string Int(const std::string& name, int64_t number) {
  return Bytes(4, Bytes(1, name) + Number(3, number));
}

// A program that fetches "x" after `body`.
std::string Protobuf(const std::string& body) {
  const std::string fetch = Bytes(4, Bytes(3, "fetch") + Port(1, "X", "x") + Int("col", 0));
  return Bytes(1, Number(1, 0) + Number(2, -1) + body + fetch);
}

std::string Attribute(const std::string& fields) { return Protobuf(Bytes(4, Bytes(4, fields))); }

std::string Tensor(int id, const std::string& dims) {
  return Format(R"({{"%":{},"TT":{{"#":"0.t_dtensor","D":[{{"#":"0.t_f32"}},[{}]]}}}})", id, dims);
}

// A program whose input is value 1, and which fetches value `result` after `ops`.
std::string Pir(const std::string& ops, const std::string& dims = "1", int result = 1) {
  const auto named = [](std::string_view name) {
    return Format(R"("A":[{{"N":"name","AT":{{"#":"0.a_str","D":"{}"}}}},)"
                  R"({{"N":"col","AT":{{"#":"0.a_i32","D":0}}}}])",
                  name);
  };
  return Format(R"({{"base_code":{{"magic":"pir","version":4}},"program":{{"regions":[{{"blocks":[{{"ops":[)"
                R"({{"#":"1.data",{},"O":[{}]}},{}{{"#":"1.fetch",{},"I":[{{"%":{}}}]}}]}}]}}]}}}})",
                named("x"), Tensor(1, dims), ops, named("y"), result);
}

// Notes the most that was read at once.
class Watched final : public ByteSource {
 public:
  explicit Watched(std::string bytes) : bytes_(MemoryBytes(std::move(bytes))) {}
  int64_t size() const override { return bytes_->size(); }
  size_t longest_read() const { return longest_read_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    longest_read_ = std::max(longest_read_, out.size());
    bytes_->Read(offset, out);
  }

  SharedBytes bytes_;
  mutable size_t longest_read_ = 0;
};

constexpr Limits kLimits{.operators = 1000};

std::string Verdict(const SharedBytes& graph) {
  FileMap files;
  files.Add("graph", graph);
  try {
    paddle::ReadProgram(files, "graph", kLimits);
    return "read";
  } catch (const Error& error) {
    return Format("{}: {}", CodeOf(error.reason()), error.what());
  }
}

struct Row {
  const char* limit;
  int64_t most;  // The largest argument that is within it.
  std::string (*graph)(int64_t);
};

void ExpectRefusedUnloaded(const Row& row, std::string graph) {
  const auto watched = std::make_shared<Watched>(std::move(graph));
  EXPECT_THAT(Verdict(watched), ::testing::AllOf(HasSubstr("LIMIT_EXCEEDED"), HasSubstr(row.limit)));
  EXPECT_LE(watched->longest_read(), 64 << 10);
}

TEST(GraphLimits, HoldForProtobufBeforeItIsLoaded) {
  const std::vector<Row> rows = {
      {"1000 operators", 999, [](int64_t n) { return Protobuf(Times(n, Bytes(4, ""))); }},
      {"1000 operands", 999, [](int64_t n) { return Protobuf(Bytes(4, Bytes(1, Times(n, Bytes(2, "x"))))); }},
      {"1000 operands", 999, [](int64_t n) { return Attribute(Times(n, Bytes(18, "x"))); }},
      {"1000 variables", 1000, [](int64_t n) { return Protobuf(Times(n, Bytes(3, ""))); }},
      {"1000 variables", 1000,
       [](int64_t n) { return Protobuf(Bytes(4, Bytes(2, Times(n, Bytes(2, "t"))))); }},
      {"1000 blocks", 999, [](int64_t n) { return Protobuf("") + Times(n, Bytes(1, "")); }},
      {"16 axes", 16,
       [](int64_t n) { return Protobuf(Bytes(3, Bytes(2, Bytes(3, Bytes(1, Times(n, Number(2, 1))))))); }},
      {"16 axes", 16,
       [](int64_t n) { return Protobuf(Bytes(3, Bytes(2, Bytes(4, Bytes(1, Bytes(2, Times(n, "\1"))))))); }},
      {"1024 bytes", 1024, [](int64_t n) { return Protobuf(Bytes(3, Bytes(1, Times(n, "a")))); }},
      {"1024 bytes", 1024, [](int64_t n) { return Protobuf(Bytes(4, Port(2, "Out", Times(n, "a")))); }},
      {"256 bytes", 256, [](int64_t n) { return Protobuf(Bytes(4, Bytes(3, Times(n, "a")))); }},
      {"256 bytes", 256, [](int64_t n) { return Attribute(Bytes(1, Times(n, "a"))); }},
      {"256 attributes", 256, [](int64_t n) { return Protobuf(Bytes(4, Times(n, Bytes(4, "")))); }},
      {"1048576 bytes", 1 << 20, [](int64_t n) { return Attribute(Bytes(5, Times(n, "a"))); }},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(row.limit);
    EXPECT_EQ(Verdict(MemoryBytes(row.graph(row.most))), "read");
    ExpectRefusedUnloaded(row, row.graph(row.most + 1) + Bytes(9, std::string(100'000, ' ')));
  }
  ExpectRefusedUnloaded({"list items"}, Attribute(Bytes(6, std::string((1 << 24) + 1, '\0'))));
  EXPECT_EQ(Verdict(MemoryBytes(Attribute(Bytes(1, "op_callstack") + Bytes(8, std::string(2 << 20, 'a'))))),
            "read");
}

std::string WithAttribute(const std::string& name, const std::string& data) {
  return Pir(Format(R"({{"#":"1.a","A":[{{"N":"{}","AT":{{"#":"0.a_any","D":{}}}}}]}},)", name, data));
}

TEST(GraphLimits, HoldForPirOfAnySize) {
  const std::vector<Row> rows = {
      {"1000 operators", 998, [](int64_t n) { return Pir(Times(n, R"({"#":"1.a"},)")); }},
      {"1000 operands", 999,
       [](int64_t n) { return Pir(R"({"#":"1.a","I":[{"%":0})" + Times(n - 1, R"(,{"%":1})") + "]},"); }},
      {"1000 variables", 999,
       [](int64_t n) {
         std::string results = Tensor(2, "");
         for (int id = 3; id < n + 2; ++id) results += "," + Tensor(id, "");
         return Pir(R"({"#":"1.a","O":[)" + results + "]},");
       }},
      {"1000 blocks", 999,
       [](int64_t n) {
         return Pir(R"({"#":"1.if","I":[{"%":1}],"regions":[{})" + Times(n - 1, ",{}") + "]},");
       }},
      {"16 axes", 16, [](int64_t n) { return Pir("", "1" + Times(n - 1, " , 1")); }},
      {"256 attributes", 256,
       [](int64_t n) {
         const std::string attribute = R"({"N":"]\"\\","AT":{"#":"0.a_any"}})";
         return Pir(R"({"#":"1.a","A":[)" + attribute + Times(n - 1, "," + attribute) + "]},");
       }},
      {"1048576 bytes", 1 << 20, [](int64_t n) { return WithAttribute("a", '"' + Times(n, "a") + '"'); }},
      {"256 levels", 245, [](int64_t n) { return WithAttribute("a", Times(n, "[") + "1" + Times(n, "]")); }},
      {"256 bytes", 256, [](int64_t n) { return WithAttribute(Times(n, "a"), "1"); }},
      {"256 bytes", 254, [](int64_t n) { return Pir(R"({"#":"1.)" + Times(n, "a") + R"("},)"); }},
      {"1024 bytes", 1024,
       [](int64_t n) {
         return Pir(Format(R"({{"#":"p","A":[0,1,1,"{}"],"O":{}}},)", Times(n, "a"), Tensor(2, "")));
       }},
      {"1024 bytes", 1024,
       [](int64_t n) {
         return Pir(
             Format(R"({{"#":"1.data","A":[{{"AT":{{"#":"0.a_str","D":"{}"}},"N":"name"}}],"O":[{}]}},)",
                    Times(n, "\\u0061"), Tensor(2, "")));
       }},
  };
  const std::string padding(4 << 20, ' ');
  for (const Row& row : rows) {
    SCOPED_TRACE(row.limit);
    EXPECT_EQ(Verdict(MemoryBytes(row.graph(row.most))), "read");
    EXPECT_EQ(Verdict(MemoryBytes(row.graph(row.most) + padding)), "read");
    EXPECT_THAT(Verdict(MemoryBytes(row.graph(row.most + 1))), HasSubstr(row.limit));
    ExpectRefusedUnloaded(row, row.graph(row.most + 1) + padding);
  }
  ExpectRefusedUnloaded({"list items"}, WithAttribute("a", "[0" + Times(1 << 24, ",0") + "]"));
}

TEST(GraphLimits, CountWhatNestedBranchesCarry) {
  const auto nested = [](int depth) {
    const auto branch = [](int block) {
      return Bytes(4, Bytes(3, "conditional_block") + Port(1, "Cond", "x") + Int("sub_block", block));
    };
    std::string declared;
    std::string writes;
    for (int i = 0; i < 100; ++i) {
      declared += Bytes(3, Bytes(1, std::to_string(i)));
      writes += Bytes(4, Port(2, "Out", std::to_string(i)));
    }
    std::string graph = Protobuf(declared + branch(1));
    for (int block = 1; block < depth; ++block) graph += Bytes(1, branch(block + 1));
    return MemoryBytes(graph + Bytes(1, writes));
  };
  EXPECT_EQ(Verdict(nested(10)), "read");
  EXPECT_THAT(Verdict(nested(11)), HasSubstr("1000 variables"));
}

// The checker infers the shapes again, with the functions of the file's opset.
TEST(GraphLimits, LeaveLongLengthsExact) {
  for (const int64_t length : {(int64_t{1} << 30) + 1, (int64_t{1} << 55) + 1}) {
    const std::string ops =
        R"({"#":"0.combine","I":[{"%":1},{"%":1}],"O":[{"%":2}]},)"
        R"({"#":"1.concat","A":[{"N":"axis","AT":{"#":"0.a_i32","D":0}}],"I":[{"%":2}],"O":[)" +
        Tensor(3, "-1") + "]},";
    for (const int opset : {9, 11, 17}) {
      v1::ConvertOptions options;
      options.set_opset(opset);
      const Outcome outcome = ConvertFiles({{"m.json", Pir(ops, std::to_string(length), 3)}}, options);
      ASSERT_EQ(outcome.reason(), "none") << outcome.error->what();
      EXPECT_EQ(outcome.report.outputs(0).shape(0).size(), 2 * length);
    }
  }
}

TEST(YamlLimits, RefuseWhatWouldFillTheParser) {
  const auto verdict = [](std::string yaml) {
    Files files = PirSample();
    files["inference.yml"] = std::move(yaml);
    return ConvertFiles(files).reason();
  };
  EXPECT_EQ(verdict(Times(64, "[") + Times(64, "]")), "none");
  EXPECT_EQ(verdict("a: [" + Times(30'000, "'b', ") + "]"), "none");
  EXPECT_EQ(verdict(Times(70'000, "- 'b'\n")), "none");
  std::string aliases = "a0: &a0 [b, b]\n";
  for (int i = 1; i < 100; ++i) aliases += Format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_EQ(verdict(aliases), "none");
  for (const std::string& yaml :
       {Times(65, "[") + Times(65, "]"), Times(65, "- "), Times(1 << 20, "["), "[" + Times(1 << 20, "b,"),
        Times(250'001, "a: b\n"), std::string((8 << 20) + 1, ' ')})
    EXPECT_EQ(verdict(yaml), "LIMIT_EXCEEDED") << yaml.substr(0, 8);
}

}  // namespace
}  // namespace p2o::testing
