// Passes on each access that AddressSanitizer finds wrong.
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "grader/asan/asan.h"

enum {
    REMEMBERED_ACCESSES = 64,
    // AddressSanitizer is slow to put each into words, so a loop that makes this many is stopped.
    MAX_LIBRARY_REPORTS = 10000,
};

const struct host_listener *listener;

static void silence_sanitizer(void)
{
    // No file has this descriptor. Given /dev/null as a path, it would make /dev/null.PID.
    __sanitizer_set_report_fd((void *)INT_MAX);
}

static bool report(uintptr_t address, size_t bytes, bool writes)
{
    static _Thread_local bool is_reporting;
    if (!listener || !address || is_reporting)
        return true;
    int error = errno;
    is_reporting = true;
    bool is_mistake = listener->on_access(address, bytes, writes);
    is_reporting = false;
    errno = error;
    return is_mistake;
}

// A loop repeats its mistake. Where it writes, the listener has to see how far it goes.
static void on_instruction(const void *instruction, uintptr_t address, size_t bytes, bool writes)
{
    static _Thread_local uintptr_t seen[REMEMBERED_ACCESSES];
    uintptr_t key = (uintptr_t)instruction + (writes ? address * 0x9E3779B97F4A7C15U : 0);
    uintptr_t *slot = &seen[(key ^ key >> 32) % REMEMBERED_ACCESSES];
    if (*slot != key && report(first_poisoned(address, bytes), bytes, writes))
        *slot = key;
}

// What instrumented code calls: the first when its own check fails, the second in a long function.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define ENTRIES(failed, unchecked, parameters, bytes, writes)                    \
    void __asan_report_##failed##_noabort parameters                             \
    {                                                                            \
        on_instruction(__builtin_return_address(0), address, bytes, writes);     \
    }                                                                            \
    void __asan_##unchecked##_noabort parameters                                 \
    {                                                                            \
        if (first_poisoned(address, bytes))                                      \
            on_instruction(__builtin_return_address(0), address, bytes, writes); \
    }
#define OF_SIZE(bytes)                                                   \
    ENTRIES(load##bytes, load##bytes, (uintptr_t address), bytes, false) \
    ENTRIES(store##bytes, store##bytes, (uintptr_t address), bytes, true)
OF_SIZE(1)
OF_SIZE(2)
OF_SIZE(4)
OF_SIZE(8)
OF_SIZE(16)
ENTRIES(load_n, loadN, (uintptr_t address, size_t bytes), bytes, false)
ENTRIES(store_n, storeN, (uintptr_t address, size_t bytes), bytes, true)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

// memcpy, fread, strlen and their like are checked within AddressSanitizer's library.
static void on_library_report(const char *text)
{
    (void)text;
    static unsigned count;
    uintptr_t address = (uintptr_t)__asan_get_report_address();
    size_t bytes = __asan_get_report_access_size();
    if (bytes && report(address, bytes, __asan_get_report_access_type()) &&
        ++count == MAX_LIBRARY_REPORTS)
        abort();
}

static void start_listening(const struct host_listener *chosen)
{
    listener = chosen;
    silence_sanitizer();
    __asan_set_error_report_callback(on_library_report);
    // A child would otherwise open a file of its own.
    pthread_atfork(NULL, NULL, silence_sanitizer);
}

static void set_poisoned(uintptr_t start, size_t bytes, bool is_poisoned)
{
    (is_poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)((void *)start,
                                                                                bytes);
}

static void set_margins(uintptr_t start, size_t bytes, size_t margin, bool is_poisoned)
{
    set_poisoned(start - margin, margin, is_poisoned);
    set_poisoned(start + bytes, margin, is_poisoned);
}

const struct host_sanitizer cs344_host_sanitizer = {start_listening, first_poisoned, find_block,
                                                    set_margins, set_poisoned};
