// Preloaded into p2o-client, it prints each step that names, renames, removes or syncs a file, on a line of
// its own. These variables add faults:
//
//   KILL_AT=N, STOP_AT=N  The process gets SIGKILL or SIGSTOP just before step N, counted from 0.
//   FAIL_AT=N             That step fails.
//   PLAIN_DISK=1          There are no nameless files and no extended attributes, as on NFS 3.

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace {

int steps = 0;

bool IsDue(const char* variable) {
  const char* step = std::getenv(variable);
  return step != nullptr && std::strtol(step, nullptr, 10) == steps;
}

int Fail(int error) {
  errno = error;
  return -1;
}

template <typename... Operands>
int Step(const char* name, int call, Operands... operands) {
  dprintf(STDERR_FILENO, "%s\n", name);
  if (IsDue("KILL_AT")) kill(getpid(), SIGKILL);
  if (IsDue("STOP_AT")) kill(getpid(), SIGSTOP);
  const bool fails = IsDue("FAIL_AT");
  ++steps;
  return fails ? Fail(EIO) : static_cast<int>(syscall(call, operands...));
}

bool IsPlain() { return std::getenv("PLAIN_DISK") != nullptr; }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,cert-dcl50-cpp,modernize-avoid-variadic-functions)
extern "C" {

int rename(const char* from, const char* to) noexcept { return Step("rename", SYS_rename, from, to); }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return Step("link", SYS_linkat, from_folder, from, to_folder, to, flags);
}

int unlink(const char* path) noexcept { return Step("unlink", SYS_unlink, path); }

int fsync(int fd) { return Step("sync", SYS_fsync, fd); }

int open(const char* path, int flags, ...) {
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  if (is_nameless && IsPlain()) return Fail(EOPNOTSUPP);
  va_list more;
  va_start(more, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) != 0 ? va_arg(more, mode_t) : 0;
  va_end(more);
  return static_cast<int>(syscall(SYS_open, path, flags, mode));
}

int setxattr(const char* path, const char* name, const void* value, size_t size, int flags) noexcept {
  return IsPlain() ? Fail(EOPNOTSUPP)
                   : static_cast<int>(syscall(SYS_setxattr, path, name, value, size, flags));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,cert-dcl50-cpp,modernize-avoid-variadic-functions)
