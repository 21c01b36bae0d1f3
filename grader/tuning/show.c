#include "grader/check/show.h"

#include "grader/report/terminal.h"
#include "grader/tuning/tuning.h"

#define NO_KERNEL "It launches no kernel, so there is no profile.\n"

void tuning_print_case(FILE *stream, const struct result *result, const struct tuning *tuning,
                       enum profile_detail detail)
{
    if (tuning) {
        profile_print(stream, &tuning->report, detail);
        return;
    }
    terminal_report(stream, result, detail == PROFILE_ALL_LINES);
    const struct case_result *only = result->cases->len > 0 ? result->cases->pdata[0] : NULL;
    if (only && only->status == CASE_SKIPPED)
        fprintf(stream, "There is no profile: %s.\n", only->reason);
    else
        fputs(result->diagnosis.verdict == VERDICT_PASS
                  ? NO_KERNEL
                  : "There is a profile once this case passes.\n",
              stream);
}

// A program that is only there to be timed seldom frees its memory, so a leak gets few words.
static void print_warnings(FILE *stream, const struct check_result *result, bool shows_all)
{
    struct diagnosis shown = result->diagnosis;
    g_autoptr(GPtrArray) findings = shown.findings = g_ptr_array_new();
    bool has_leak = false;
    for (unsigned i = 0; i < result->diagnosis.findings->len; i++) {
        struct finding *finding = result->diagnosis.findings->pdata[i];
        if (finding->kind == FINDING_LEAK && !shows_all)
            has_leak = true;
        else
            g_ptr_array_add(findings, finding);
    }
    for (unsigned i = 0; i < shown.notes->len; i++)
        fprintf(stream, "%s\n", (const char *)shown.notes->pdata[i]);
    terminal_findings(stream, &shown, shows_all);
    terminal_compiler_warnings(stream, &shown);
    if (has_leak)
        fputs("Some memory is never freed. profile --all shows where.\n", stream);
}

void tuning_print_program(FILE *stream, FILE *findings, const struct check_result *result,
                          const struct tuning *tuning, enum profile_detail detail)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    if (!tuning) {
        check_print(findings, result, detail == PROFILE_ALL_LINES);
        if (!diagnosis->error)
            fputs(diagnosis_first_error(diagnosis)
                      ? "There is a profile once the program has no errors.\n"
                      : NO_KERNEL,
                  findings);
        return;
    }
    print_warnings(findings, result, detail == PROFILE_ALL_LINES);
    if (result->out.text->len > 0)
        fputc('\n', stream);
    profile_print(stream, &tuning->report, detail);
    fflush(stream);
    if (result->exit_code != 0)
        fprintf(findings, "\nThe program returned %d.\n", result->exit_code);
}
