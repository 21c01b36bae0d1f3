// Says how a file's entry points differ from those that its set calls.
#include <string.h>

#include "grader/diagnosis/build_errors.h"
#include "grader/grading/submission.h"
#include "grader/support/text.h"

static struct finding *wrong_signature(const struct entry_point *entry,
                                       const struct definition *found, const char *hint)
{
    struct finding *finding = finding_new(
        FINDING_COMPILE_ERROR, "`%s` does not have the signature that the set calls", entry->name);
    finding->details =
        g_strdup_printf("expected: %s\nfound:    %s", entry->signature, found->signature);
    finding->hint = g_strdup(hint);
    finding_locate(finding, found->file, found->line, NULL);
    return finding;
}

static struct finding *missing_entry_point(const struct submission *submission,
                                           const struct entry_point *entry)
{
    struct finding *finding =
        finding_new(FINDING_COMPILE_ERROR, "this file does not define `%s`", entry->name);
    g_autoptr(GPtrArray) names = definition_list(submission->executable.source);
    GString *details = g_string_new(NULL);
    g_string_printf(details, "expected: %s", entry->signature);
    // The entry point usually comes last, and its name usually begins as ours does.
    const char *likeliest = names->len ? names->pdata[names->len - 1] : NULL;
    for (unsigned i = 0; i < names->len; i++) {
        if (g_ascii_strncasecmp(names->pdata[i], entry->name, 4) == 0)
            likeliest = names->pdata[i];
    }
    if (likeliest) {
        struct definition found = definition_find(submission->executable.source, likeliest);
        g_string_append_printf(details, "\nfound:    %s", found.signature);
        finding_locate(finding, found.file, found.line, NULL);
        definition_clear(&found);
    }
    finding->details = g_string_free(details, FALSE);
    finding->hint = g_strdup_printf("check the function's name, and that this is your file for %s.",
                                    submission->options->set->name);
    return finding;
}

// The linker does not see the return type, nor whether a function is a kernel.
static const char *find_unlinked_difference(const struct entry_point *entry,
                                            const struct definition *found)
{
    if (!found->file || found->has_namesakes)
        return NULL;
    if (g_str_has_prefix(found->before_name, "__global__"))
        return "the set calls a host function, which then launches your kernels.";
    // Any other word may be another name for the right type.
    g_autofree char *type =
        text_capture("\\b(void|bool|unsigned|int|float|double)(?: int)?$", found->before_name);
    g_autofree char *wanted = text_capture(
        "^(?:extern \"C\" )?(bool|unsigned|int|float|double)(?: int)? \\w+\\(", entry->signature);
    if (type && wanted && !g_str_equal(type, wanted))
        return "the return type must be the same too.";
    return NULL;
}

// Device code is called from the end of its own file, so the compiler judges it, not the linker.
static void check_device_code(struct submission *submission, const struct entry_point *entry,
                              const struct definition *found)
{
    g_autofree char *complaint = g_strdup_printf(ADAPTER_FILE "/%s[(:].*\\berror\\b", entry->name);
    if (submission->executable.build.state == BUILD_READY ||
        !text_matches(complaint, submission->executable.build.log))
        return;
    build_errors_add(&submission->executable,
                     found->file ? wrong_signature(entry, found,
                                                   "declare it just as expected, with the word "
                                                   "before its type, and outside any namespace.")
                                 : missing_entry_point(submission, entry));
}

static void check_host_function(struct submission *submission, const struct entry_point *entry,
                                const struct definition *found)
{
    g_autofree char *complaint = g_strdup_printf("undefined reference to `%s[(']", entry->name);
    const char *difference = find_unlinked_difference(entry, found);
    if (text_matches(complaint, submission->executable.build.log) && !difference) {
        if (!found->file)
            build_errors_add(&submission->executable, missing_entry_point(submission, entry));
        difference = g_str_has_prefix(entry->signature, "extern")
                         ? "it must be extern \"C\"."
                         : "the types must match exactly, a const before * included, and the "
                           "function must not be static, extern \"C\" or in a namespace.";
    }
    if (found->file && difference)
        build_errors_add(&submission->executable, wrong_signature(entry, found, difference));
}

void submission_check_entry_points(struct submission *submission)
{
    for (unsigned i = 0; i < submission->entry_points->len; i++)
        (submission->adapter.follows_source ? check_device_code : check_host_function)(
            submission, &submission->options->set->entry_points[i],
            &g_array_index(submission->entry_points, struct definition, i));
}

struct finding *submission_lack(const struct submission *submission, const char *entry_point)
{
    const struct entry_point *entry = submission->options->set->entry_points;
    while (!g_str_equal(entry->name, entry_point))
        entry++;
    struct finding *finding = finding_new(
        FINDING_MISMATCH, "this file does not define `%s`, so it earns nothing for that part",
        entry->name);
    finding->pattern = "entry_point_missing";
    finding->details = g_strdup_printf("expected: %s", entry->signature);
    finding->hint =
        g_strdup("each function is scored by itself. To pass, put them all in one file.");
    return finding;
}
