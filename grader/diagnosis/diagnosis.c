#include "grader/diagnosis/diagnosis.h"

#include "grader/compile/host_checks.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

struct diagnosis diagnosis_new(const char *file, uint64_t seed)
{
    return (struct diagnosis){
        .file = text_printable(file),
        .seed = seed,
        .verdict = VERDICT_ERROR,
        .findings = finding_list_new(),
        .build_findings = finding_list_new(),
        .compiler_warnings = compiler_warnings_new(),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
    g_ptr_array_unref(diagnosis->findings);
    g_ptr_array_unref(diagnosis->build_findings);
    g_ptr_array_unref(diagnosis->notes);
    g_array_unref(diagnosis->compiler_warnings);
    g_clear_pointer(&diagnosis->source, source_unref);
    g_free(diagnosis->file);
    g_free(diagnosis->toolkit_version);
    g_free(diagnosis->gpu_name);
    g_free(diagnosis->error);
    g_free(diagnosis->compiler_output);
}

void diagnosis_note(struct diagnosis *diagnosis, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *note = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(diagnosis->notes, text_printable(note));
}

void diagnosis_note_toolkit(struct diagnosis *diagnosis, const struct toolkit *toolkit)
{
    diagnosis->toolkit_version = g_strdup(toolkit->version);
    if (toolkit->major != toolkit_expected_major())
        diagnosis_note(
            diagnosis,
            "cs344 was built for CUDA %u, so cudaDeviceProp will be wrong: see '%s doctor'.",
            toolkit_expected_major(), program_name());
    const char *obstacle = host_checks_obstacle(toolkit);
    if (obstacle)
        diagnosis_note(diagnosis, "Host memory is not checked: %s.", obstacle);
}

void diagnosis_add_build(struct diagnosis *diagnosis, const struct executable *executable)
{
    for (unsigned i = 0; i < executable->build_findings->len; i++)
        finding_list_add_shared(diagnosis->build_findings, executable->build_findings->pdata[i]);
    // Beside an error, they mostly follow from it.
    if (executable->build.state != BUILD_COMPILE_FAILED)
        compiler_warnings_add(diagnosis->compiler_warnings, diagnosis->source,
                              executable->build.log);
    if (*executable->build.log && (!diagnosis->compiler_output || !executable->can_run)) {
        g_free(diagnosis->compiler_output);
        diagnosis->compiler_output = source_restore_names(diagnosis->source, executable->build.log);
    }
}

const struct finding *diagnosis_first_error(const struct diagnosis *diagnosis)
{
    const struct finding *first = diagnosis->findings->len ? diagnosis->findings->pdata[0] : NULL;
    return first && first->is_error ? first : NULL;
}

enum exit_code diagnosis_exit_code(const struct diagnosis *diagnosis)
{
    static const enum exit_code codes[] = {EXIT_PASSED, EXIT_FAILED, EXIT_CANNOT_GRADE};
    return codes[diagnosis->verdict];
}

const char *verdict_name(enum verdict verdict)
{
    return (const char *[]){"pass", "fail", "error"}[verdict];
}
