#include "grader/compile/host_checks.h"

#include <sys/mman.h>

#include "grader/asan/start.h"
#include "grader/compile/stand_ins.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define FLAGS " -fsanitize=address -fsanitize-recover=address -fno-omit-frame-pointer"
// It marks where size() ends.
#define VECTOR_FLAG " -D_GLIBCXX_SANITIZE_VECTOR"

// Fewer bits of address leave no room for ours beside the shadow.
#define SMALLEST_SHADOW_BYTES (UINT64_C(1) << 44)

const char *host_checks_obstacle(const struct toolkit *toolkit)
{
    g_autofree char *library = path_of_library(ASAN_LIBRARY);
    if (!toolkit->host_is_gcc)
        return "nvcc's host compiler is not GCC";
    if (!g_file_test(library, G_FILE_TEST_EXISTS) || !g_file_test(LIBASAN, G_FILE_TEST_EXISTS))
        return "GCC's libasan is missing, or was when cs344 was built";
    void *shadow = mmap(NULL, SHADOW_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shadow != MAP_FAILED)
        munmap(shadow, SHADOW_BYTES);
    return shadow == MAP_FAILED || SHADOW_BYTES < SMALLEST_SHADOW_BYTES
               ? "AddressSanitizer needs more addresses than this system allows (see ulimit -v)"
               : NULL;
}

static bool has_other_ideas(const struct nvcc_argument *option)
{
    const char *text = option->value ? option->value : *option->words;
    if (g_strcmp0(option->name, "ccbin") == 0)
        return g_regex_match_simple("(clang|icp?[cx]|nvc)[^/]*$", text, TEXT_BYTES, 0);
    return g_regex_match_simple("-f(no-)?sanitize=", text, TEXT_BYTES, 0);
}

static bool brings_other_code(const struct nvcc_argument *argument)
{
    g_auto(GStrv) names =
        g_strsplit(g_strcmp0(argument->name, "l") == 0 ? argument->value : "", ",", -1);
    for (char **name = names; *name; name++)
        if (!is_library_name(*name) &&
            !g_regex_match_simple("^(m|c|dl|rt|pthread|gomp|stdc\\+\\+)$", *name, TEXT_BYTES, 0))
            return true;
    return argument->role == NVCC_BINARY;
}

const char *host_checks_flags(const struct toolkit *toolkit, const struct nvcc_line *line)
{
    if (host_checks_obstacle(toolkit))
        return "";
    // Code without the marks would grow a vector and leave them behind: a false alarm.
    bool sees_all_code = !line || !nvcc_line_find(line, "c dlink lib shared");
    for (unsigned i = 0; line && i < line->arguments->len; i++) {
        const struct nvcc_argument *argument = line->arguments->pdata[i];
        if (argument->role == NVCC_OPTION && has_other_ideas(argument))
            return "";
        sees_all_code &= !brings_other_code(argument);
    }
    return sees_all_code ? FLAGS VECTOR_FLAG : FLAGS;
}
