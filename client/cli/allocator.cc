// glibc's heap scatters a large graph's nodes, so that each sweep waits for memory. The array and nothrow
// forms call these. mimalloc's own replacements would abort when memory runs out.

#include <mimalloc.h>

#include <cstddef>
#include <new>

namespace {

// By default it reserves 1 GiB of addresses at once, which under `ulimit -v` could leave none for threads.
void ReserveInSmallSteps() { mi_option_set_default(mi_option_arena_reserve, 64L << 10); }  // In KiB.

// This runs before any library's static objects allocate.
[[gnu::section(".preinit_array"), gnu::used]] const auto kFirstOfAll = &ReserveInSmallSteps;

}  // namespace

void* operator new(std::size_t size) {
  void* memory = mi_malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { mi_free(memory); }

void operator delete(void* memory, std::size_t /*size*/) noexcept { mi_free(memory); }
