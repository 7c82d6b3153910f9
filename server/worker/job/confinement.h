#pragma once

#include <cstdint>

namespace p2o::worker {

// What a worker does to itself before it reads a stranger's file. None of it can be undone.
// A sanitizer needs both address space and system calls of its own, so such a build limits neither.

inline constexpr int kOutOfMemoryExitCode = 12;

// Makes the process end with the thread that started it. A fork does not inherit that.
void DieWithParent();

// Also closes all but the three standard descriptors.
void Detach();

// `memory_bytes` are in addition to what the program has already mapped.
void LimitResources(int64_t memory_bytes, int64_t file_bytes);

// Leaves the process able to compute and to use the descriptors that it is given: opening a file, making a
// socket or a process, and signalling another all fail. Returns false where the kernel has no seccomp.
bool FilterSystemCalls();

}  // namespace p2o::worker
