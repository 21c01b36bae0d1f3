// new and delete. AddressSanitizer's own end the process where they should throw, and pass over
// those that a program has replaced.
#include <new>

#include "grader/asan/asan.h"

extern "C" {
// These names stay with the definitions below, whatever the program defines.
__attribute__((visibility("hidden"), alias("_Znwm"), malloc, alloc_size(1))) void *our_new(size_t);
__attribute__((visibility("hidden"), alias("_ZdlPv"))) void our_delete(void *) noexcept;
}

bool has_own_operators(void)
{
    void *(*volatile chosen_new)(size_t) = operator new;
    void (*volatile chosen_delete)(void *) = operator delete;
    return chosen_new != our_new || chosen_delete != our_delete;
}

template <typename Attempt> static void *insist(Attempt attempt)
{
    for (;;) {
        if (void *memory = attempt())
            return memory;
        std::new_handler handler = std::get_new_handler();
        if (!handler)
            throw std::bad_alloc();
        handler();
    }
}

void *operator new(size_t bytes)
{
    return insist([=] { return operator new(bytes, std::nothrow); });
}

void *operator new[](size_t bytes)
{
    return has_own_operators() ? operator new(bytes)
                               : insist([=] { return operator new[](bytes, std::nothrow); });
}

void operator delete(void *pointer) noexcept
{
    release(pointer, STORAGE_NEW);
}

void operator delete[](void *pointer) noexcept
{
    if (has_own_operators())
        operator delete(pointer);
    else
        release(pointer, STORAGE_NEW_ARRAY);
}

void operator delete(void *pointer, size_t) noexcept
{
    operator delete(pointer);
}

void operator delete[](void *pointer, size_t) noexcept
{
    operator delete[](pointer);
}
