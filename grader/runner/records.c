// Splits the stream into records, and checks each one's size, counts, enumerations and strings.
#include "grader/runner/records.h"

#include <math.h>
#include <string.h>

enum { MAX_KERNELS = 1000, MAX_POSITIONS = 64, MAX_MODULES = 1000, MAX_TRACE_LINES = 30000 };

#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

static bool copy_body(void *record, size_t record_bytes, const char *body, size_t body_bytes)
{
    if (body_bytes != record_bytes)
        return false;
    memcpy(record, body, body_bytes);
    return true;
}

// A bool that holds neither 0 nor 1 cannot even be tested safely.
static bool is_bool(const bool *flag)
{
    return *(const unsigned char *)flag <= 1;
}

static bool check_place(struct place *place)
{
    TERMINATE(place->file);
    TERMINATE(place->note);
    TERMINATE(place->callers);
    return place->frame_count <= MAX_HOST_FRAMES && is_bool(&place->callers_are_choices);
}

static bool check_finding(struct finding_record *checked, const char *body, size_t bytes)
{
    struct finding_record finding;
    if (!copy_body(&finding, sizeof finding, body, bytes) ||
        (unsigned)finding.kind >= FINDING_KIND_COUNT ||
        (unsigned)finding.severity > SEVERITY_ERROR_IF_WRONG || finding.place_count > MAX_PLACES ||
        !is_bool(&finding.ends_case) || !is_bool(&finding.needs_review) ||
        !is_bool(&finding.is_telling) || !is_bool(&finding.is_effect) ||
        !is_bool(&finding.is_about_local) || !is_bool(&finding.unless_returned) ||
        !is_bool(&finding.is_in_host_loop) || !is_bool(&finding.is_within_launch) ||
        !is_bool(&finding.indices_collide) || !is_bool(&finding.has_origin))
        return false;
    for (unsigned i = 0; i < finding.place_count; i++) {
        if (!check_place(&finding.places[i]))
            return false;
    }
    finding.cause_places = MIN(finding.cause_places, finding.place_count);
    TERMINATE(finding.message);
    TERMINATE(finding.hint);
    TERMINATE(finding.buffer);
    TERMINATE(finding.launch.kernel);
    *checked = finding;
    return true;
}

static bool read_into_list(GArray *list, unsigned capacity, const char *body, size_t bytes)
{
    struct finding_record finding;
    if (!check_finding(&finding, body, bytes))
        return false;
    if (list->len < capacity)
        g_array_append_val(list, finding);
    return true;
}

// A flood of warnings must not crowd out an error, nor anything the reason why the run ended.
static bool read_finding(struct records *records, const char *body, size_t bytes)
{
    struct finding_record finding;
    if (!check_finding(&finding, body, bytes))
        return false;
    unsigned alike = 0;
    for (unsigned i = 0; i < records->findings->len; i++) {
        const struct finding_record *known =
            &g_array_index(records->findings, struct finding_record, i);
        alike += known->severity == finding.severity && known->ends_case == finding.ends_case;
    }
    if (alike == MAX_FINDINGS) {
        records->dropped_findings++;
        return true;
    }
    g_array_append_val(records->findings, finding);
    records->has_fresh_doubt |= finding.needs_review && finding.severity == SEVERITY_ERROR;
    return true;
}

static bool read_progress(struct records *records, const char *body, size_t bytes)
{
    struct progress_record progress;
    if (!copy_body(&progress, sizeof progress, body, bytes) || !is_bool(&progress.launch_has_ended))
        return false;
    TERMINATE(progress.kernel);
    records->progress = progress;
    if (progress.launch_has_ended && records->has_fresh_doubt) {
        records->last_doubted_launch = progress.launches;
        records->has_fresh_doubt = false;
    }
    return true;
}

static bool read_module(struct records *records, const char *body, size_t bytes)
{
    struct module_record module;
    if (!copy_body(&module, sizeof module, body, bytes))
        return false;
    TERMINATE(module.path);
    if (records->modules->len < MAX_MODULES)
        g_array_append_val(records->modules, module);
    return true;
}

static bool read_kernel(struct records *records, const char *body, size_t bytes)
{
    struct kernel_record kernel;
    if (!copy_body(&kernel, sizeof kernel, body, bytes) || !check_place(&kernel.first_launch))
        return false;
    TERMINATE(kernel.name);
    TERMINATE(kernel.ignored_index);
    if (records->kernels->len < MAX_KERNELS)
        g_array_append_val(records->kernels, kernel);
    return true;
}

static bool read_writer(struct records *records, const char *body, size_t bytes)
{
    struct writer_record writer;
    if (!copy_body(&writer, sizeof writer, body, bytes) || !check_place(&writer.store) ||
        !check_place(&writer.launch))
        return false;
    if (records->writers->len < MAX_ARGUMENTS)
        g_array_append_val(records->writers, writer);
    return true;
}

static bool read_last_launch(struct records *records, const char *body, size_t bytes)
{
    struct launch_record launch;
    if (!copy_body(&launch, sizeof launch, body, bytes))
        return false;
    TERMINATE(launch.kernel);
    if (records->last_launches->len < MAX_KERNELS)
        g_array_append_val(records->last_launches, launch);
    return true;
}

static bool read_timing(struct records *records, const char *body, size_t bytes)
{
    const struct timing_record *timing = &records->timing;
    records->has_timing = copy_body(&records->timing, sizeof *timing, body, bytes) &&
                          isfinite(timing->low_microseconds) &&
                          isfinite(timing->median_microseconds) &&
                          isfinite(timing->high_microseconds) && timing->median_microseconds >= 0;
    return records->has_timing;
}

bool are_times(const void *doubles, size_t bytes)
{
    const double longest = 1e18;
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        if (!(fabs(((const double *)doubles)[i]) < longest))
            return false;
    return true;
}

static bool read_operation(struct records *records, const char *body, size_t bytes)
{
    struct operation_record operation;
    if (!copy_body(&operation, sizeof operation, body, bytes) ||
        operation.activity < ACTIVITY_LAUNCH || operation.activity >= ACTIVITY_COUNT ||
        !are_times((double[]){operation.start, operation.end}, 2 * sizeof(double)) ||
        operation.start < 0 || operation.end < operation.start)
        return false;
    g_array_append_val(records->operations, operation);
    return records->operations->len <= MAX_OPERATIONS;
}

static bool read_record(struct records *records, enum record_type type, const char *body,
                        size_t bytes)
{
    switch (type) {
    case RECORD_FINDING:
        return read_finding(records, body, bytes);
    case RECORD_CALL_DONE:
        return ++records->calls_done <= MAX_CALLS;
    case RECORD_KERNEL:
        return read_kernel(records, body, bytes);
    case RECORD_TOTALS:
        records->has_totals = copy_body(&records->totals, sizeof records->totals, body, bytes);
        return records->has_totals;
    case RECORD_TIMING:
        return read_timing(records, body, bytes);
    case RECORD_TROUBLE:
        g_free(records->trouble);
        records->trouble = g_strndup(body, MIN(bytes, 1000));
        return true;
    case RECORD_NO_MEMORY:
        records->device_is_too_small = true;
        return true;
    case RECORD_TRACE:
        return read_into_list(records->trace, MAX_TRACE_LINES, body, bytes);
    case RECORD_OPERATION:
        return read_operation(records, body, bytes);
    case RECORD_RUN:
        return copy_body(&records->run, sizeof records->run, body, bytes) &&
               are_times(&records->run, offsetof(struct run_record, operations));
    case RECORD_PROFILE:
        g_ptr_array_add(records->profiles, g_bytes_new(body, bytes));
        return bytes > 0;
    case RECORD_PROGRESS:
        return read_progress(records, body, bytes);
    case RECORD_POSITION:
        return read_into_list(records->positions, MAX_POSITIONS, body, bytes);
    case RECORD_MODULE:
        return read_module(records, body, bytes);
    case RECORD_WRITER:
        return read_writer(records, body, bytes);
    case RECORD_LAST_LAUNCH:
        return read_last_launch(records, body, bytes);
    case RECORD_SNAPSHOT:
        g_ptr_array_add(records->snapshots, g_strndup(body, bytes));
        return records->snapshots->len <= MAX_PROBES;
    case RECORD_PTX:
        g_ptr_array_add(records->ptx, g_strndup(body, bytes));
        return records->ptx->len <= MAX_MODULES;
    }
    return false;
}

void records_follow(struct records *records, const char *bytes, size_t count)
{
    if (!records->findings)
        *records = (struct records){
            .findings = g_array_new(FALSE, FALSE, sizeof(struct finding_record)),
            .kernels = g_array_new(FALSE, FALSE, sizeof(struct kernel_record)),
            .profiles = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
            .operations = g_array_new(FALSE, FALSE, sizeof(struct operation_record)),
            .trace = g_array_new(FALSE, FALSE, sizeof(struct finding_record)),
            .positions = g_array_new(FALSE, FALSE, sizeof(struct finding_record)),
            .modules = g_array_new(FALSE, FALSE, sizeof(struct module_record)),
            .writers = g_array_new(FALSE, FALSE, sizeof(struct writer_record)),
            .last_launches = g_array_new(FALSE, FALSE, sizeof(struct launch_record)),
            .snapshots = g_ptr_array_new_with_free_func(g_free),
            .ptx = g_ptr_array_new_with_free_func(g_free),
        };
    struct record_header header;
    while (!records->is_garbled && count - records->parsed_bytes >= sizeof header) {
        size_t body = records->parsed_bytes + sizeof header;
        memcpy(&header, bytes + records->parsed_bytes, sizeof header);
        if (header.body_bytes > count - body)
            return;
        records->is_garbled = !read_record(records, header.type, bytes + body, header.body_bytes);
        records->parsed_bytes = body + header.body_bytes;
    }
}

void records_parse(struct records *records, const char *bytes, size_t count)
{
    *records = (struct records){0};
    records_follow(records, bytes, count);
    records->is_garbled |= records->parsed_bytes < count;
}

void records_clear(struct records *records)
{
    if (!records->findings)
        return;
    g_array_unref(records->findings);
    g_array_unref(records->kernels);
    g_ptr_array_unref(records->profiles);
    g_array_unref(records->operations);
    g_array_unref(records->trace);
    g_array_unref(records->positions);
    g_array_unref(records->modules);
    g_array_unref(records->writers);
    g_array_unref(records->last_launches);
    g_ptr_array_unref(records->snapshots);
    g_ptr_array_unref(records->ptx);
    g_free(records->trouble);
    *records = (struct records){0};
}
