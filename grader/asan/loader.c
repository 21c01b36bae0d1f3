// AddressSanitizer's dlopen() refuses RTLD_DEEPBIND, and hides its caller, whose search path should
// count. So this one jumps to the C library's.
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "grader/protocol/jump.h"

void *__interceptor_dlopen(const char *path, int flags); // NOLINT(bugprone-reserved-identifier)

static __typeof__(dlopen) open_first;
__attribute__((used)) static __typeof__(dlopen) *slot_dlopen = open_first;
__asm__(WEAK_JUMP("dlopen", ".weak"));

// The first call is the simulator's own.
static void *open_first(const char *path, int flags)
{
    slot_dlopen = dlsym(__interceptor_dlopen(LIBDL_SO, RTLD_LAZY), "dlopen");
    return slot_dlopen(path, flags);
}
