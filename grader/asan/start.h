// How a process with instrumented code gets AddressSanitizer: see start.c.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

// In lib/cs344/.
#define ASAN_LIBRARY "libcs344_asan.so"
// Tells a worker its path.
#define ASAN_VARIABLE "CS344_ASAN"

// The path of AddressSanitizer's own library, if the build found one.
#ifndef LIBASAN
#define LIBASAN ""
#endif

// The last but one of the settings of a process that has been started again, and then LD_PRELOAD.
// Its value is one digit: how many more tries there may be.
#define TRIES_SETTING "CS344_ASAN_TRIES="

// Runs before any instrumented code, and may start the process again. `library` is the path of
// ASAN_LIBRARY, or NULL to do without. Returns false, with errno set, if the code cannot run.
bool cs344_start_asan(const char *library, char **arguments);
// The same for a whole program, which then ends. compile/stand_ins.c writes the call.
void cs344_start_program_asan(const char *library, char **arguments);

// Puts a function before the constructors that GCC adds to instrumented code, which have 99.
#define ASAN_START_SECTION ".init_array.00098"
#define BEFORE_INSTRUMENTED_CODE __attribute__((used, section(ASAN_START_SECTION)))

// One byte of shadow stands for eight, and the stack ends the address space.
#if defined(__x86_64__)
#define SHADOW_START UINT64_C(0x7FFF8000)
#else
#define SHADOW_START (UINT64_C(1) << 36)
#endif
#define SHADOW_BYTES \
    (UINT64_C(1) << (64 - __builtin_clzll((uintptr_t)__builtin_frame_address(0)) - 3))
#define SHADOW_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE)

// Whether this process has instrumented code, be that checked or not.
static inline bool process_has_shadow(void)
{
    return mincore((void *)SHADOW_START, 1, &(unsigned char){0}) == 0;
}
