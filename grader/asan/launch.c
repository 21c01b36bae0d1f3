// Sets AddressSanitizer's options, and sees that it starts or is left out.
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "grader/asan/start.h"

// Before GCC 13.3, the heap has these addresses whatever lies there. With vm.mmap_rnd_bits at 32,
// that is the program itself in one start of four.
#define OLD_HEAP_START UINT64_C(0x5FFF00000000)
#define OLD_HEAP_END UINT64_C(0x640100000000)

static char **arguments, **settings;

const char *__asan_default_options(void) // NOLINT(bugprone-reserved-identifier)
{
    return
        // Findings, signals and leaks are our business, and so is which function frees what.
        "halt_on_error=0:suppress_equal_pcs=0:symbolize=0:print_legend=0:print_summary=0:"
        "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:detect_leaks=0:"
        "alloc_dealloc_mismatch=0:verify_asan_link_order=0:"
        // What works without it must work with it.
        "allocator_may_return_null=1:max_malloc_fill_size=0:new_delete_type_mismatch=0:"
        "detect_odr_violation=0:strict_memcmp=0:check_malloc_usable_size=0:"
        // A near miss lands in a margin, and freed memory counts little towards the limit.
        "redzone=64:quarantine_size_mb=32:"
        // With more room for the frames of functions that have returned, recursion is slow.
        "detect_stack_use_after_return=1:max_uar_stack_size_log=17:malloc_context_size=24";
}

// A new process has other addresses. The last try leaves AddressSanitizer out. Nothing here may
// call a function that it intercepts.
static void try_again(void)
{
    char **end = settings;
    while (*end)
        end++;
    if (end - settings < 2)
        return;
    char *tries = end[-2];
    for (const char *expected = TRIES_SETTING; *expected; expected++)
        if (*tries++ != *expected)
            return;
    if (--*tries == '0')
        end[-1] = NULL;
    syscall(SYS_execve, getauxval(AT_EXECFN), arguments, settings);
}

// With no limit on the stack, libraries may lie there.
static bool has_room_for_shadow(void)
{
    long start = syscall(SYS_mmap, SHADOW_START, SHADOW_BYTES, PROT_NONE, SHADOW_FLAGS, -1, 0);
    return start != -1 && syscall(SYS_munmap, start, SHADOW_BYTES) == 0;
}

static void on_death(void)
{
    // Until the program's own code runs, the environment is as start.c made it.
    try_again();
    // It stops when it finds its heap damaged, as the C library does.
    abort();
}

// The library is linked so that this comes before every other constructor.
__attribute__((constructor)) static void prepare(int count, char **given, char **environment)
{
    (void)count;
    arguments = given;
    settings = environment;
    uint64_t program = getauxval(AT_PHDR);
    if ((program >= OLD_HEAP_START && program < OLD_HEAP_END) || !has_room_for_shadow())
        try_again();
    __sanitizer_set_death_callback(on_death);
}
