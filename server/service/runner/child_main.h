#pragma once

namespace p2o::service {

// A ProcessRunner starts its own program again under this name, with a socket as standard input. The
// program's main function must then return ChildMain().
inline constexpr const char* kChildName = "p2o-worker";

inline constexpr int kOutOfMemoryExitCode = 12;

// Runs the jobs that arrive, one at a time, until the socket closes.
int ChildMain();

}  // namespace p2o::service
