#include "tests/oracle/reporter.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <string>
#include <string_view>

namespace p2o::oracle {
namespace {

constexpr unsigned kSecondsPerCase = 120;

std::string current_case;

void NameCaseAndDie(int signal) {
  const std::string_view verdict = signal == SIGALRM ? "HUNG " : "CRASHED ";
  for (const std::string_view text : {verdict, std::string_view(current_case), std::string_view("\n")}) {
    if (write(STDOUT_FILENO, text.data(), text.size()) < 0) break;
  }
  raise(signal);
}

class Reporter final : public testing::EmptyTestEventListener {
 public:
  void OnTestStart(const testing::TestInfo& test) override {
    current_case = std::string(test.test_suite_name()) + "." + test.name();
    alarm(kSecondsPerCase);
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::string_view message = result.message();
    constexpr std::string_view kPreamble = "Failed\n";
    if (message.starts_with(kPreamble)) message.remove_prefix(kPreamble.size());
    if (message.ends_with('\n')) message.remove_suffix(1);
    std::string text = "FAILED " + current_case + "\n  ";
    for (const char c : message) text += c == '\n' ? std::string("\n  ") : std::string(1, c);
    std::cout << text + "\n" << std::flush;  // In one piece, as several shards share the stream.
  }

  void OnTestProgramEnd(const testing::UnitTest& tests) override {
    alarm(0);
    std::cout << "oracle: " << tests.successful_test_count() << " passed, " << tests.failed_test_count()
              << " failed\n";
  }
};

}  // namespace

void InstallReporter() {
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new Reporter);  // GoogleTest owns it.

  struct sigaction action = {};
  action.sa_handler = NameCaseAndDie;
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
    struct sigaction previous = {};
    sigaction(signal, nullptr, &previous);
    if (previous.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);  // A sanitizer's says more.
  }
}

}  // namespace p2o::oracle
