#include "cli/interrupt.h"

#include <pthread.h>

#include <cstdlib>
#include <stop_token>
#include <tuple>
#include <utility>

namespace p2o::cli {
namespace {

// Wakes the watcher when it is no longer needed. It is ignored by default, so a stray one does no harm.
constexpr int kWakeSignal = SIGURG;

}  // namespace

InterruptGuard::InterruptGuard(std::function<void()> clean_up) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, kWakeSignal);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, &previous_mask_);

  watcher_ = std::jthread([signals, clean_up = std::move(clean_up)](const std::stop_token& done) {
    for (int signal = kWakeSignal; !done.stop_requested();) {
      sigwait(&signals, &signal);
      if (signal == kWakeSignal) continue;
      clean_up();
      pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
      std::ignore = std::raise(signal);
      std::_Exit(128 + signal);  // A container's first process cannot be killed by its own signal.
    }
  });
}

InterruptGuard::~InterruptGuard() {
  watcher_.request_stop();
  pthread_kill(watcher_.native_handle(), kWakeSignal);
  watcher_.join();
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

}  // namespace p2o::cli
