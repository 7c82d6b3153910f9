#pragma once

// A *_kernels.cc includes this before Highway. It is then compiled for SSE2, AVX2 and AVX-512, and the best
// that the processor has is chosen at run time. Highway's other targets would gain nothing on code that waits
// for memory.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
