// Making and releasing findings, and the names of their kinds.
#include "grader/diagnosis/finding.h"

#include "grader/support/text.h"

static void location_clear(void *data)
{
    struct location *location = data;
    g_free(location->note);
    g_clear_pointer(&location->values, g_ptr_array_unref);
    g_clear_pointer(&location->callers, g_array_unref);
}

static GArray *location_list_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct location));
    g_array_set_clear_func(list, location_clear);
    return list;
}

struct finding *finding_new(enum finding_kind kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);

    struct finding *finding = g_atomic_rc_box_new0(struct finding);
    finding->kind = kind;
    finding->is_error = true;
    finding->rank = kind_rank(kind);
    finding->message = text_printable(message);
    finding->cause = g_strdup(finding->message);
    finding->locations = location_list_new();
    return finding;
}

static void finding_clear(void *data)
{
    struct finding *finding = data;
    g_free(finding->again);
    g_free(finding->debug);
    g_free(finding->message);
    g_free(finding->hint);
    g_free(finding->details);
    g_free(finding->cause);
    g_free(finding->buffer);
    g_free(finding->launch.kernel);
    g_array_unref(finding->locations);
}

void finding_unref(void *finding)
{
    g_atomic_rc_box_release_full(finding, finding_clear);
}

GPtrArray *finding_list_new(void)
{
    return g_ptr_array_new_with_free_func(finding_unref);
}

void finding_list_add_shared(GPtrArray *list, struct finding *finding)
{
    g_ptr_array_add(list, g_atomic_rc_box_acquire(finding));
}

void finding_locate(struct finding *finding, const struct source_file *file, unsigned line,
                    const char *note)
{
    if (!file || line < 1 || line > file->line_count)
        return;
    struct location location = {file, line, .note = note && *note ? text_printable(note) : NULL};
    g_array_append_val(finding->locations, location);
}

struct location *finding_shown_location(const struct finding *finding, unsigned index)
{
    for (unsigned i = 0; i < finding->locations->len; i++) {
        struct location *location = &g_array_index(finding->locations, struct location, i);
        unsigned callers = location->callers ? location->callers->len : 0;
        if (index <= callers)
            return index ? &g_array_index(location->callers, struct location, index - 1) : location;
        index -= 1 + callers;
    }
    return NULL;
}

void location_add_caller(struct location *location, const struct source_file *file, unsigned line,
                         const char *note)
{
    if (!location->callers)
        location->callers = location_list_new();
    g_array_append_val(location->callers, ((struct location){file, line, .note = g_strdup(note)}));
}

void location_add_value(struct location *location, const char *name, const char *value)
{
    g_autofree char *note = location->note;
    location->note = g_strconcat(note ? note : "here", location->values ? ", " : ", with ", name,
                                 " = ", value, NULL);
    if (!location->values)
        location->values = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(location->values, g_strdup(name));
    g_ptr_array_add(location->values, g_strdup(value));
}

void finding_offer_debugger(struct finding *finding, const char *start, const char *end)
{
    unsigned line = finding->locations->len ? finding_location(finding, 0)->line : 0;
    const char *kind = finding_kind_name(finding->kind);
    g_clear_pointer(&finding->debug, g_free);
    switch (finding->kind) {
    case FINDING_COMPILE_ERROR:
    case FINDING_NO_GPU_WORK:
    case FINDING_LIBRARY_USE:
    case FINDING_LEAK:
    case FINDING_UNSUPPORTED:
        break;
    default:
        finding->debug = line && finding->kind != FINDING_MISMATCH
                             ? g_strdup_printf("%s --finding %s:%u%s", start, kind, line, end)
                             : g_strdup_printf("%s --finding %s%s", start, kind, end);
    }
}

bool finding_has_same_cause(const struct finding *first, const struct finding *second)
{
    return first->kind == second->kind && g_str_equal(first->cause, second->cause);
}

struct finding *finding_list_error(const GPtrArray *list, enum finding_kind kind)
{
    for (unsigned i = 0; i < list->len; i++) {
        struct finding *finding = list->pdata[i];
        if (finding->is_error && finding->kind == kind)
            return finding;
    }
    return NULL;
}

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[FINDING_KIND_COUNT] = {
        [FINDING_COMPILE_ERROR] = "compile_error",
        [FINDING_LAUNCH_FAILURE] = "launch_failure",
        [FINDING_API_ERROR] = "api_error",
        [FINDING_MEMSET_VALUE] = "memset_value",
        [FINDING_BARRIER_DIVERGENCE] = "barrier_divergence",
        [FINDING_RACE] = "race",
        [FINDING_OUT_OF_BOUNDS] = "out_of_bounds",
        [FINDING_MISALIGNED] = "misaligned",
        [FINDING_USE_AFTER_FREE] = "use_after_free",
        [FINDING_HOST_POINTER] = "host_pointer",
        [FINDING_DEVICE_POINTER] = "device_pointer",
        [FINDING_WRONG_FREE] = "wrong_free",
        [FINDING_UNINITIALIZED_READ] = "uninitialized_read",
        [FINDING_TIMEOUT] = "timeout",
        [FINDING_CRASH] = "crash",
        [FINDING_INPUT_MODIFIED] = "input_modified",
        [FINDING_NO_GPU_WORK] = "no_gpu_work",
        [FINDING_LIBRARY_USE] = "library_use",
        [FINDING_MISMATCH] = "mismatch",
        [FINDING_REQUIREMENT] = "requirement",
        [FINDING_LEAK] = "leak",
        [FINDING_UNSUPPORTED] = "unsupported",
    };
    return names[kind];
}

const char *backend_name(enum backend backend)
{
    return backend == BACKEND_GPU ? "gpu" : "sim";
}

bool kind_is_memory_fault(enum finding_kind kind)
{
    return kind >= FINDING_OUT_OF_BOUNDS && kind <= FINDING_DEVICE_POINTER;
}

unsigned kind_rank(enum finding_kind kind)
{
    // Doubled, so that a finding can be ranked just after a kind.
    return 2 * (unsigned)(kind_is_memory_fault(kind) ? FINDING_OUT_OF_BOUNDS : kind);
}
