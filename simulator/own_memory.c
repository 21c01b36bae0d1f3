// Keeps the simulator's own memory away from AddressSanitizer, which is there for the program's.
// Its heap would add to what counts towards the limit on memory, and would put our data where the
// program's stray writes land. The linker sends the simulator's calls here: see CMakeLists.txt.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>

#include "grader/protocol/host_memory.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
int __sanitizer_get_ownership(const volatile void *pointer) __attribute__((weak));
__typeof__(malloc) __real_malloc, __libc_malloc;
__typeof__(calloc) __real_calloc, __libc_calloc;
__typeof__(realloc) __real_realloc, __libc_realloc;
__typeof__(free) __real_free, __libc_free;

// The C library allocates for us too, as in strdup().
static bool is_libcs(const void *pointer)
{
    return host_sanitizer() && !(pointer && __sanitizer_get_ownership(pointer));
}

void *__wrap_malloc(size_t bytes)
{
    return host_sanitizer() ? __libc_malloc(bytes) : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return host_sanitizer() ? __libc_calloc(count, bytes) : __real_calloc(count, bytes);
}

void *__wrap_realloc(void *pointer, size_t bytes)
{
    return is_libcs(pointer) ? __libc_realloc(pointer, bytes) : __real_realloc(pointer, bytes);
}

void __wrap_free(void *pointer)
{
    (is_libcs(pointer) ? __libc_free : __real_free)(pointer);
}

#define UNCHECKED(type, name, parameters, arguments)           \
    __typeof__(name) __real_##name;                            \
    static __typeof__(name) *unchecked_##name = __real_##name; \
    type __wrap_##name parameters                              \
    {                                                          \
        return unchecked_##name arguments;                     \
    }
// clang-format off
UNCHECKED(void *, memcpy, (void *to, const void *from, size_t bytes), (to, from, bytes))
UNCHECKED(void *, memmove, (void *to, const void *from, size_t bytes), (to, from, bytes))
UNCHECKED(void *, memset, (void *to, int value, size_t bytes), (to, value, bytes))
UNCHECKED(int, memcmp, (const void *a, const void *b, size_t bytes), (a, b, bytes))
// clang-format on
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

__attribute__((constructor(101))) static void find_unchecked_functions(void)
{
    void *libc = host_sanitizer() ? dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!libc)
        return;
    unchecked_memcpy = dlsym(libc, "memcpy");
    unchecked_memmove = dlsym(libc, "memmove");
    unchecked_memset = dlsym(libc, "memset");
    unchecked_memcmp = dlsym(libc, "memcmp");
}
