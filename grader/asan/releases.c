// The C library's allocator, where AddressSanitizer's would crash on a pointer of CUDA's, or is
// stricter than the one that it replaces.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "grader/asan/asan.h"

// NOLINTBEGIN(bugprone-reserved-identifier): AddressSanitizer's, for which GCC has no header
int __sanitizer_get_ownership(const volatile void *pointer);
void __interceptor_free(void *pointer);
void *__interceptor_realloc(void *pointer, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier)

// Returns false if there is nothing that could be released.
static bool check_release(void *pointer, enum host_storage storage)
{
    if (!pointer || !listener)
        return true;
    bool is_live = __sanitizer_get_ownership(pointer);
    if (is_live && (has_own_operators() || storage_of(pointer) == storage))
        return true;
    int error = errno;
    bool is_explained = listener->on_release((uintptr_t)pointer, storage);
    errno = error;
    return is_live || !is_explained;
}

void release(void *pointer, enum host_storage storage)
{
    if (check_release(pointer, storage))
        __interceptor_free(pointer);
}

void free(void *pointer)
{
    release(pointer, STORAGE_MALLOC);
}

void *realloc(void *pointer, size_t bytes)
{
    return __interceptor_realloc(check_release(pointer, STORAGE_MALLOC) ? pointer : NULL, bytes);
}

// glibc does not ask that the size be a multiple of the alignment.
void *aligned_alloc(size_t alignment, size_t bytes)
{
    return memalign(alignment, bytes);
}
