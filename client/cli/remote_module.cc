#include <dlfcn.h>
#include <sys/resource.h>

#include <utility>

#include "cli/converter.h"
#include "remote/remote_converter.h"

namespace p2o::cli {

// The module is never unloaded, as gRPC's threads outlive any call.
std::unique_ptr<Converter> MakeRemoteConverter(ServerChoice server, ConverterControl control) {
  // With less, gRPC may wait for ever for threads that it could not start.
  constexpr rlim_t kLeastAddressSpace = 200'000'000;
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < kLeastAddressSpace) {
    throw Error(Reason::kIoError,
                Format("calling a server needs {} MB of address space, and the limit is {} MB",
                       kLeastAddressSpace / 1'000'000, limit.rlim_cur / 1'000'000),
                "Raise the limit that ulimit -v sets.");
  }
  void* module = dlopen("libp2o_remote.so", RTLD_NOW | RTLD_LOCAL);
  void* entry = module ? dlsym(module, "P2oNewRemoteConverter") : nullptr;
  if (!entry) {
    throw Error(Reason::kIoError, Format("cannot load the part that calls servers: {}", Printable(dlerror())),
                "Keep p2o's folders bin and lib together, and check any limit on memory.");
  }
  const auto make = reinterpret_cast<decltype(&P2oNewRemoteConverter)>(entry);
  return std::unique_ptr<Converter>(make(std::move(server), std::move(control)));
}

}  // namespace p2o::cli
