// Gets AddressSanitizer into a process, however it was linked.
//
// Its library has to be loaded before all others, and a Makefile's own g++ knows nothing of it. So
// nothing is linked with it. Each function that instrumented code calls has a weak definition here,
// and the process starts again with the library preloaded. Where that cannot be done, as in an
// interpreter that has loaded a library of kernels, the functions do nothing.
#include "grader/asan/start.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/protocol/jump.h"

enum { EXIT_CANNOT_CHECK = 3 };

static uintptr_t do_nothing(void)
{
    return 0;
}

// clang-format off
#define EACH_SIZE(F, name) \
    F(name##1_noabort) F(name##2_noabort) F(name##4_noabort) F(name##8_noabort) F(name##16_noabort)
#define EACH_CLASS(F, name) \
    F(name##0) F(name##1) F(name##2) F(name##3) F(name##4) F(name##5) F(name##6) F(name##7) \
    F(name##8) F(name##9) F(name##10)
#define EACH_FUNCTION(F) \
    F(__asan_init) F(__asan_version_mismatch_check_v8) F(__asan_handle_no_return) \
    F(__asan_register_globals) F(__asan_unregister_globals) \
    F(__asan_before_dynamic_init) F(__asan_after_dynamic_init) \
    F(__asan_poison_stack_memory) F(__asan_unpoison_stack_memory) \
    F(__asan_alloca_poison) F(__asan_allocas_unpoison) \
    F(__asan_poison_memory_region) F(__asan_unpoison_memory_region) \
    F(__sanitizer_annotate_contiguous_container) \
    EACH_SIZE(F, __asan_report_load) F(__asan_report_load_n_noabort) \
    EACH_SIZE(F, __asan_report_store) F(__asan_report_store_n_noabort) \
    EACH_SIZE(F, __asan_load) F(__asan_loadN_noabort) \
    EACH_SIZE(F, __asan_store) F(__asan_storeN_noabort) \
    EACH_CLASS(F, __asan_stack_malloc_) EACH_CLASS(F, __asan_stack_free_)
// clang-format on

#define FORWARD(name)                                            \
    __attribute__((used)) static void *slot_##name = do_nothing; \
    __asm__(WEAK_JUMP(#name, ".hidden"));
EACH_FUNCTION(FORWARD)

// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak, visibility("hidden"))) int __asan_option_detect_stack_use_after_return;

static bool bind_to_sanitizer(void)
{
    const int *option = dlsym(RTLD_DEFAULT, "__asan_option_detect_stack_use_after_return");
    if (!option)
        return false;
#define SLOT(name) {#name, &slot_##name},
    static const struct {
        const char *name;
        void **slot;
    } forwarders[] = {EACH_FUNCTION(SLOT)};
    for (size_t i = 0; i < sizeof forwarders / sizeof *forwarders; i++)
        *forwarders[i].slot = dlsym(RTLD_DEFAULT, forwarders[i].name);
    __asan_option_detect_stack_use_after_return = *option;
    return true;
}

// Gives the program the environment that it was first started with.
static bool has_started_again(void)
{
    for (char **setting = environ; setting && *setting; setting++)
        if (strncmp(*setting, TRIES_SETTING, strlen(TRIES_SETTING)) == 0) {
            *setting = NULL;
            return true;
        }
    return false;
}

// The loader itself calls the constructors of the libraries that a program needs from the start.
static bool is_before_main(void)
{
    Dl_info ours, program, outermost;
    void *frames[32];
    int depth = backtrace(frames, sizeof frames / sizeof *frames);
    return dladdr((void *)do_nothing, &ours) && dladdr((void *)getauxval(AT_PHDR), &program) &&
           (ours.dli_fbase == program.dli_fbase ||
            (depth > 0 && dladdr(frames[depth - 1], &outermost) &&
             (uintptr_t)outermost.dli_fbase == getauxval(AT_BASE)));
}

// LD_PRELOAD has no way to quote.
static char *name_for_loader(const char *path)
{
    char *name = NULL;
    int file = strpbrk(path, " :$") ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return strdup(path);
    return asprintf(&name, "/proc/%d/fd/%d", getpid(), file) < 0 ? NULL : name;
}

// Returns only if it fails.
static void start_again(const char *library, char **arguments)
{
    char program[PATH_MAX] = "";
    // With no interpreter, /proc/self/exe is a loader that was told to run the program.
    if (!getauxval(AT_BASE) || readlink("/proc/self/exe", program, sizeof program - 1) < 0 ||
        access(library, R_OK) != 0 || access(LIBASAN, R_OK) != 0)
        return;
    size_t count = 0;
    while (environ[count])
        count++;
    char *settings[count + 3], *ours = name_for_loader(library), *theirs = name_for_loader(LIBASAN);
    const char *others = getenv("LD_PRELOAD");
    memcpy((void *)settings, (void *)environ, count * sizeof *settings);
    settings[count] = TRIES_SETTING "9";
    settings[count + 2] = NULL;
    // Of two settings of LD_PRELOAD, the loader follows the second.
    if (ours && theirs &&
        asprintf(&settings[count + 1], "LD_PRELOAD=%s %s %s", ours, theirs, others ? others : "") >
            0) {
        execve(program, arguments, settings);
        free(settings[count + 1]);
    }
    free(ours);
    free(theirs);
}

__attribute__((weak, visibility("hidden"))) bool cs344_start_asan(const char *library,
                                                                  char **arguments)
{
    bool is_second_start = has_started_again();
    // If there is a shadow already, another part of the process has chosen to do without.
    if (bind_to_sanitizer() || process_has_shadow())
        return true;
    // Instrumented code reads and writes the shadow in any event.
    void *shadow =
        mmap((void *)SHADOW_START, SHADOW_BYTES, PROT_READ | PROT_WRITE, SHADOW_FLAGS, -1, 0);
    int error = errno;
    if (library && !is_second_start && (shadow != MAP_FAILED || error == EEXIST) &&
        is_before_main())
        start_again(library, arguments);
    if (shadow != MAP_FAILED)
        madvise(shadow, SHADOW_BYTES, MADV_DONTDUMP);
    errno = error;
    return shadow == (void *)SHADOW_START;
}

__attribute__((weak, visibility("hidden"))) void cs344_start_program_asan(const char *library,
                                                                          char **arguments)
{
    if (cs344_start_asan(getenv("CS344_FAST") ? NULL : library, arguments))
        return;
    fprintf(stderr,
            "cs344: this program was built to have its host memory checked, which needs more "
            "addresses than it can get here (%s). Lift ulimit -v, or build it again under that "
            "limit.\n",
            strerror(errno));
    exit(EXIT_CANNOT_CHECK);
}
