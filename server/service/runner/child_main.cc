#include "service/runner/child_main.h"

#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <new>
#include <optional>

#include "engine/pipeline/pipeline.h"
#include "service/runner/channel.h"
#include "service/runner/confinement.h"
#include "service/runner/runner.h"

namespace p2o::service {
namespace {

// SIGALRM ends the process. Zero seconds turn it off.
void SetAlarm(double seconds) {
  const itimerval timer{.it_value = {.tv_sec = static_cast<time_t>(std::ceil(seconds))}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

JobEvent RunToEnd(const Job& job, const JobFiles& files, const Channel& channel) {
  JobEvent result;
  try {
    result = ThreadRunner().Run(job, files, [&](const JobEvent& event) { channel.Send(event); }, {});
  } catch (const Error& error) {
    JobEvent::Failure& failure = *result.mutable_failure();
    failure.set_kind(static_cast<int>(error.kind()));
    for (const Problem& problem : error.problems()) *failure.add_problems() = ToMessage(problem);
  }
  return result;
}

void ReturnMemoryIfIdle(const Channel& channel) {
  pollfd socket{.fd = channel.fd(), .events = POLLIN};
  const timespec patience{.tv_sec = 1};
  if (ppoll(&socket, 1, &patience, nullptr) == 0) malloc_trim(0);
}

}  // namespace

int ChildMain() {
  prctl(PR_SET_NAME, kChildName);
  Detach();
  // The names in a zip need this locale, whose files cannot be opened later. The C library keeps it loaded.
  [[maybe_unused]] static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  // No library's state is to be trusted after a failed allocation, so the next job gets a new process.
  std::set_new_handler([] { std::_Exit(kOutOfMemoryExitCode); });

  const Channel channel(STDIN_FILENO);
  JobEvent started;
  while (true) {
    ReturnMemoryIfIdle(channel);
    Job job;
    std::vector<int> spools;
    if (!channel.Receive(job, &spools)) return 0;
    if (const JobLimits& limits = job.limits(); !started.has_started()) {
      LimitResources(limits.memory_bytes(), std::max(limits.expanded_bytes(), limits.output_bytes()));
      started.mutable_started()->set_filters_system_calls(FilterSystemCalls());
    }
    channel.Send(started);
    if (job.kind() == Job::PING) continue;

    SetAlarm(job.limits().seconds());
    const JobEvent result =
        RunToEnd(job, {.input = spools.at(0), .scratch = spools.at(1), .output = spools.at(2)}, channel);
    SetAlarm(0);
    for (const int spool : spools) close(spool);
    if (!channel.Send(result)) return 1;
  }
}

}  // namespace p2o::service
