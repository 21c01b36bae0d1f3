// Sorts a worker's profile records by kernel and line.
#include "grader/diagnosis/profile.h"

#include <string.h>

#include "grader/diagnosis/places.h"
#include "grader/support/text.h"

enum { MAX_RECORDS = 4000, MAX_HOST_PLACES = 200 };

const char *activity_name(enum activity activity)
{
    static const char *const names[ACTIVITY_COUNT] = {
        "global_load",   "global_store", "global_atomic",  "shared_load",  "shared_store",
        "shared_atomic", "branch",       "doubles",        "local_memory", "spills",
        "arithmetic",    "launch",       "copy_to_device", "copy_to_host", "copy_on_device",
        "memset",        "allocation",
    };
    return names[activity];
}

static bool has_sound_times(const struct profile_record *record)
{
    const struct kernel_estimate *estimate = &record->estimate;
    const struct division *division = &estimate->model.division;
    const double others[] = {
        record->microseconds,      division->blocks,  division->block_warps,
        division->resident_blocks, estimate->longest, estimate->on_card,
        estimate->alone,           estimate->in_run,  estimate->on_full_card,
    };
    return are_times(&record->demand, sizeof record->demand) &&
           are_times(&estimate->model.demand, sizeof estimate->model.demand) &&
           are_times(estimate->bounds, sizeof estimate->bounds) && are_times(others, sizeof others);
}

// The worker holds the executable, so nothing in a record is taken on trust.
static bool read_record(GBytes *body, struct profile_record *record)
{
    if (g_bytes_get_size(body) != sizeof *record)
        return false;
    memcpy(record, g_bytes_get_data(body, NULL), sizeof *record);
    record->kernel_name[sizeof record->kernel_name - 1] = '\0';
    record->place.file[sizeof record->place.file - 1] = '\0';
    return (unsigned)record->activity < ACTIVITY_COUNT && record->counts.times > 0 &&
           record->place.frame_count <= MAX_HOST_FRAMES && has_sound_times(record);
}

static int compare_lines(const void *first, const void *second)
{
    const struct profile_line *a = first, *b = second;
    if (a->location.file != b->location.file)
        return !a->location.file   ? 1
               : !b->location.file ? -1
                                   : strcmp(a->location.file->path, b->location.file->path);
    if (a->location.file && a->location.line != b->location.line)
        return a->location.line < b->location.line ? -1 : 1;
    return (int)a->activity - (int)b->activity;
}

// One line can be reached through several call stacks.
static void add_host_line(GArray *lines, const struct profile_line *line)
{
    for (unsigned i = 0; i < lines->len; i++) {
        struct profile_line *known = &g_array_index(lines, struct profile_line, i);
        if (compare_lines(known, line) == 0) {
            profile_counts_add(&known->counts, &line->counts);
            known->microseconds += line->microseconds;
            return;
        }
    }
    g_array_append_vals(lines, line, 1);
}

static void add_record(struct profile *profile, const struct profile_record *record,
                       struct location location)
{
    struct profile_line line = {record->activity, location,       record->counts,
                                record->demand,   record->sample, record->microseconds};
    if (record->activity == ACTIVITY_LAUNCH) {
        struct kernel_profile kernel = {text_printable(record->kernel_name), line,
                                        g_array_new(FALSE, FALSE, sizeof line), record->estimate};
        g_array_append_val(profile->kernels, kernel);
    } else if (record->activity > ACTIVITY_LAUNCH) {
        add_host_line(profile->host_lines, &line);
    } else if (record->kernel < profile->kernels->len) {
        g_array_append_val(
            g_array_index(profile->kernels, struct kernel_profile, record->kernel).lines, line);
    }
}

struct profile *profile_new(const struct card_model *card)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->card = *card;
    profile->kernels = g_array_new(FALSE, FALSE, sizeof(struct kernel_profile));
    profile->host_lines = g_array_new(FALSE, FALSE, sizeof(struct profile_line));
    profile->operations = g_array_new(FALSE, FALSE, sizeof(struct operation_record));
    return profile;
}

struct profile *profile_from_records(struct executable *executable, const struct records *records,
                                     const struct card_model *card, bool finds_host_lines)
{
    const GPtrArray *bodies = records->profiles;
    if (!bodies || bodies->len == 0)
        return NULL;
    struct profile *profile = profile_new(card);
    profile->run = records->run;
    unsigned host_places = 0;
    for (unsigned i = 0; i < MIN(bodies->len, MAX_RECORDS); i++) {
        struct profile_record record;
        if (!read_record(bodies->pdata[i], &record))
            continue;
        if (!*record.place.file && record.place.frame_count > 0 &&
            (!finds_host_lines || ++host_places > MAX_HOST_PLACES))
            record.place.frame_count = 0;
        add_record(profile, &record, place_resolve(executable, &record.place));
    }

    for (unsigned i = 0; i < records->operations->len; i++) {
        const struct operation_record *operation =
            &g_array_index(records->operations, struct operation_record, i);
        if (operation->activity != ACTIVITY_LAUNCH || operation->kernel < profile->kernels->len)
            g_array_append_vals(profile->operations, operation, 1);
    }
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        struct kernel_profile *kernel = &g_array_index(profile->kernels, struct kernel_profile, i);
        g_array_sort(kernel->lines, compare_lines);
        kernel_share_out_time(card, kernel);
    }
    g_array_sort(profile->host_lines, compare_lines);
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        struct kernel_profile *kernel = &g_array_index(profile->kernels, struct kernel_profile, i);
        g_free(kernel->name);
        g_array_unref(kernel->lines);
    }
    g_array_unref(profile->kernels);
    g_array_unref(profile->host_lines);
    g_array_unref(profile->operations);
    g_free(profile);
}
