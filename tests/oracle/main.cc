// Replays Paddle's recordings for tools/dev/replay.py. For each case in turn it prints the line "OUTCOME
// SIZE", and then that many bytes: the survey of a case that passed, or else the reason.

#include <unistd.h>

#include <iostream>

#include "tests/oracle/job.h"
#include "tests/oracle/replay.h"
#include "tests/oracle/survey.h"

namespace p2o::oracle {
namespace {

constexpr unsigned kSecondsPerCase =
    300;  // More than a runtime gets, whose hanging is then reported as such.

void ReplayAll(const Job& job) {
  Replayer replayer(job);
  for (const auto& [name, folder] : job.cases) {
    alarm(kSecondsPerCase);
    const Verdict verdict = replayer.Replay(name, ReadRecording(folder));
    std::cout << verdict.outcome << " " << verdict.text.size() << "\n" << verdict.text << std::flush;
  }
}

}  // namespace
}  // namespace p2o::oracle

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("usage: oracle_test JOB.json | --registry");
    if (argv[1] == std::string_view("--registry")) {
      std::cout << p2o::oracle::SurveyRegistry();
    } else {
      p2o::oracle::ReplayAll(p2o::oracle::ReadJob(argv[1]));
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
