// What is kept of the live process's past: checkpoints, copies and findings.
#include <errno.h>
#include <sys/wait.h>

#include "grader/debugger/control/inferior.h"
#include "grader/diagnosis/run.h"
#include "grader/diagnosis/shapes.h"

// docs/debugger.md states the first two.
#define HISTORY_BYTES (UINT64_C(2) << 30)
enum {
    MAX_CHECKPOINTS = 256,
    KEPT_RECENT = 8, // of those in the middle of a launch, which only save time
    MAX_TRANSFERS = 100000,
};

void end_process(pid_t process)
{
    kill(process, SIGKILL);
    while (waitpid(process, NULL, 0) < 0 && errno == EINTR)
        ;
}

static void drop_checkpoint(struct inferior *inferior, unsigned index)
{
    struct checkpoint_record *dropped =
        &g_array_index(inferior->checkpoints, struct checkpoint_record, index);
    end_process(dropped->process);
    inferior->has_lost_history |= index == 0;
    if (index + 1 < inferior->checkpoints->len)
        dropped[1].changed_bytes =
            index == 0
                ? 0
                : MIN(dropped[1].changed_bytes + dropped->changed_bytes, dropped->resident_bytes);
    g_array_remove_index(inferior->checkpoints, index);
}

void history_forget(struct inferior *inferior)
{
    while (inferior->checkpoints->len > 0)
        drop_checkpoint(inferior, 0);
}

static bool is_history_too_large(const GArray *checkpoints)
{
    uint64_t bytes = 0;
    for (unsigned i = 1; i < checkpoints->len; i++)
        bytes += g_array_index(checkpoints, struct checkpoint_record, i).changed_bytes;
    return checkpoints->len > MAX_CHECKPOINTS || (checkpoints->len > 2 && bytes > HISTORY_BYTES);
}

// The oldest in the middle of a launch, unless only recent ones are; else the oldest launch, if
// there is another.
static unsigned least_needed(const GArray *checkpoints)
{
    const struct checkpoint_record *all = (const struct checkpoint_record *)checkpoints->data;
    unsigned middle = 1;
    while (middle < checkpoints->len && all[middle].begins_launch)
        middle++;
    return middle == 1 || middle + KEPT_RECENT < checkpoints->len ? middle : 0;
}

void history_add_checkpoint(struct inferior *inferior, const struct checkpoint_record *record)
{
    if (record->process <= 0) {
        history_forget(inferior);
        return;
    }
    g_array_append_vals(inferior->checkpoints, record, 1);
    while (is_history_too_large(inferior->checkpoints))
        drop_checkpoint(inferior, least_needed(inferior->checkpoints));
}

void history_add_transfer(struct inferior *inferior, struct transfer_record *record)
{
    record->call[sizeof record->call - 1] = '\0';
    record->frame_count = MIN(record->frame_count, MAX_HOST_FRAMES);
    if (inferior->transfers->len == MAX_TRANSFERS) {
        g_array_remove_range(inferior->transfers, 0, MAX_TRANSFERS / 2);
        inferior->has_lost_history = true;
    }
    g_array_append_vals(inferior->transfers, record, 1);
}

void noted_finding_free(void *noted)
{
    finding_unref(((struct noted_finding *)noted)->finding);
    g_free(noted);
}

bool history_add_finding(struct inferior *inferior, const void *record, size_t bytes)
{
    struct target *target = inferior->target;
    struct record_header header = {RECORD_FINDING, (uint32_t)bytes};
    g_autoptr(GString) stream = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(stream, record, (gssize)bytes);
    struct records records;
    records_parse(&records, stream->str, stream->len);
    struct run run = {target->executable, &(struct process_limits){0}, &(struct process_outcome){0},
                      &records, .argument_names = (const char *const *)target->argument_names};
    struct diagnosis shaped = {.source = target->diagnosis.source, .findings = run_findings(&run)};
    bool stands = records.findings->len == 1 && shaped.findings->len == 1;
    if (stands && shapes_are_wanted(&shaped)) {
        g_autoptr(GPtrArray) ptx = g_ptr_array_new();
        for (unsigned i = 0; i < inferior->symbols->modules->len; i++)
            g_ptr_array_add(ptx,
                            ((struct debug_module *)inferior->symbols->modules->pdata[i])->text);
        shapes_add(&shaped, ptx);
    }
    if (stands) {
        struct noted_finding noted = {.record =
                                          g_array_index(records.findings, struct finding_record, 0),
                                      .finding = g_ptr_array_steal_index(shaped.findings, 0)};
        g_ptr_array_add(inferior->findings, g_memdup2(&noted, sizeof noted));
    }
    g_ptr_array_unref(shaped.findings);
    records_clear(&records);
    return stands;
}
