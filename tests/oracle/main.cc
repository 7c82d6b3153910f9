// Replays Paddle's recordings, one test for each. `./dev oracle` makes them and runs this program.

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <sstream>
#include <utility>

#include "engine/pipeline/pipeline.h"
#include "tests/oracle/replay.h"
#include "tests/oracle/reporter.h"
#include "tests/oracle/survey.h"

namespace p2o::oracle {
namespace {

// Its function returns what is wrong, or nothing.
class Check : public testing::Test {
 public:
  explicit Check(std::function<std::string()> find_fault) : find_fault_(std::move(find_fault)) {}

 private:
  void TestBody() override {
    if (const std::string fault = find_fault_(); !fault.empty()) ADD_FAILURE() << fault;
  }

  std::function<std::string()> find_fault_;
};

void Register(const std::string& suite, const std::string& name, const std::function<std::string()>& check) {
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [check] { return new Check(check); });
}

// Reads "all", or a list such as "7-12,17".
std::vector<int> ParseOpsets(const std::string& text) {
  const v1::Capabilities capabilities = GetCapabilities();
  const std::string all = Format("{}-{}", capabilities.min_opset(), capabilities.max_opset());
  std::vector<int> opsets;
  std::istringstream ranges(text == "all" ? all : text);
  for (std::string range; std::getline(ranges, range, ',');) {
    const size_t dash = range.find('-');
    const bool is_numeric = !range.empty() && range.find_first_not_of("0123456789-") == std::string::npos;
    const int first = is_numeric ? std::stoi(range) : 0;
    const int last = is_numeric && dash != std::string::npos ? std::stoi(range.substr(dash + 1)) : first;
    if (first < capabilities.min_opset() || last < first || last > capabilities.max_opset()) {
      throw std::invalid_argument(Format("{} is not within the opsets {}", Quoted(range), all));
    }
    for (int opset = first; opset <= last; ++opset) opsets.push_back(opset);
  }
  if (opsets.empty()) throw std::invalid_argument("no opset is given");
  return opsets;
}

// A case that passes leaves its survey in the folder `surveys`.
void RegisterAll(const Index& index, const std::vector<int>& opsets, const std::filesystem::path& failures,
                 const std::filesystem::path& surveys) {
  for (const auto& [name, folder] : index) {
    const size_t dot = name.rfind('.');
    std::string stem = name;
    std::ranges::replace(stem, '/', '.');
    Register(name.substr(0, dot), name.substr(dot + 1), [=] {
      const Recording recording = ReadRecording(folder);
      std::string fault = Replay(recording, opsets, failures / stem);
      if (fault.empty()) {
        const std::string survey = Survey(recording);
        std::ofstream(surveys / stem) << survey;
      }
      return fault;
    });
  }
}

}  // namespace
}  // namespace p2o::oracle

int main(int argc, char** argv) {
  using p2o::oracle::ParseOpsets;
  using p2o::oracle::ReadIndex;
  testing::InitGoogleTest(&argc, argv);
  try {
    if (argc == 2 && argv[1] == std::string_view("--registry")) {
      std::cout << p2o::oracle::SurveyRegistry();
      return 0;
    }
    if (argc != 5)
      throw std::invalid_argument("usage: oracle_test INDEX.json OPSETS FAILURES/ SURVEYS/ | --registry");
    p2o::oracle::RegisterAll(ReadIndex(argv[1]), ParseOpsets(argv[2]), argv[3], argv[4]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
  p2o::oracle::InstallReporter();
  return RUN_ALL_TESTS();
}
