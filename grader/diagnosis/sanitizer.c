#include "grader/diagnosis/sanitizer.h"

#include <stdlib.h>

#include "grader/support/text.h"

// It would take the guard zones for part of the buffers.
const char *const sanitizer_settings[] = {"CS344_NO_GUARDS=1", NULL};

struct location sanitizer_location(const struct source *source, const char *report)
{
    // "at kernel(int *)+0x90 in file.cu:12", "at 0x90 in /path/file.cu:12:kernel(int *)", and the
    // "Device Frame:" lines of an inlined function's callers.
    g_autoptr(GRegex) frame = g_regex_new("^=+ +(?:at|Device Frame:?).*?[ :]([^\\s:]+):(\\d+)\\b",
                                          TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(frame, report, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *path = g_match_info_fetch(match, 1);
        g_autofree char *digits = g_match_info_fetch(match, 2);
        const struct source_file *file = source_find(source, path);
        unsigned line = (unsigned)strtoul(digits, NULL, 10);
        if (file && line >= 1 && line <= file->line_count)
            return (struct location){.file = file, .line = line};
    }
    return (struct location){0};
}

struct finding *sanitizer_first_fault(const struct diagnosis *diagnosis)
{
    for (unsigned i = 0; i < diagnosis->findings->len; i++) {
        struct finding *finding = diagnosis->findings->pdata[i];
        if (finding->backend == BACKEND_GPU && kind_is_memory_fault(finding->kind) &&
            finding->kind != FINDING_DEVICE_POINTER)
            return finding;
    }
    return NULL;
}

static char *log_path(const struct executable *executable)
{
    return g_build_filename(executable->build.folder, "sanitizer.log", NULL);
}

char **sanitizer_words(const struct executable *executable)
{
    g_autofree char *sanitizer = toolkit_find_program(executable->toolkit, "compute-sanitizer");
    g_autofree char *log = log_path(executable);
    const char *words[] = {sanitizer, "--print-limit", "1", "--report-api-errors",
                           "no",      "--log-file",    log, NULL};
    return sanitizer ? g_strdupv((char **)words) : NULL;
}

void sanitizer_locate(const struct executable *executable, struct finding *fault)
{
    g_autofree char *path = log_path(executable);
    g_autofree char *report = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &report, NULL, NULL))
        return;
    struct location location = sanitizer_location(executable->source, report);
    if (!location.file)
        return;
    location.note = g_strdup("compute-sanitizer puts the access here");
    g_array_prepend_val(fault->locations, location);
}
