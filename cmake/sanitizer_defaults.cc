// Linked into every sanitized program, so that none needs variables: a worker process inherits none.

// NOLINTBEGIN(readability-identifier-naming): the runtimes fix these names.
extern "C" {

// The prebuilt protobuf and Abseil do not keep the marks on containers and cords, and would give false
// reports. The tests of disk faults preload a library ahead of the runtime.
const char* __asan_default_options() {
  return "detect_container_overflow=0:allow_user_poisoning=0:verify_asan_link_order=0";
}

const char* __lsan_default_options() { return "print_suppressions=0"; }

// ONNX Runtime's survey of the processor loses 32 bytes on some machines, once.
const char* __lsan_default_suppressions() { return "leak:cpuinfo_x86_linux_init"; }

const char* __ubsan_default_options() { return "halt_on_error=1:print_stacktrace=1"; }
}
// NOLINTEND(readability-identifier-naming)
