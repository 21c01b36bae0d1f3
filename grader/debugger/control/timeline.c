// A replay runs within one launch. From its end, the way on is the next launch's checkpoint.
#include "grader/debugger/control/inferior.h"

static const struct checkpoint_record *checkpoint_at(const struct inferior *inferior,
                                                     unsigned index)
{
    return index < inferior->checkpoints->len
               ? &g_array_index(inferior->checkpoints, struct checkpoint_record, index)
               : NULL;
}

// How many were made up to a time.
static unsigned checkpoints_until(const struct inferior *inferior, uint64_t time)
{
    unsigned count = inferior->checkpoints->len;
    while (count > 0 && checkpoint_at(inferior, count - 1)->time > time)
        count--;
    return count;
}

static bool is_live_in_launch(const struct inferior *inferior)
{
    return inferior->frontier.launch.serial != 0;
}

static uint64_t next_finding_time(const struct inferior *inferior)
{
    for (unsigned i = 0; i < inferior->findings->len; i++) {
        const struct noted_finding *noted = inferior->findings->pdata[i];
        if (noted->is_in_launch && noted->time > inferior_time(inferior))
            return noted->time;
    }
    return UINT64_MAX;
}

struct noted_finding *timeline_finding(const struct inferior *inferior)
{
    for (unsigned i = inferior->findings->len; i-- > 0 && inferior->stop.reason == STOP_FINDING;) {
        struct noted_finding *noted = inferior->findings->pdata[i];
        if (noted->time == inferior_time(inferior))
            return noted;
    }
    return NULL;
}

// Returns false once it has caught up with the live process.
static bool advance_replay(struct inferior *inferior, const GArray *triggers)
{
    while (inferior_time(inferior) < inferior->frontier.hit.time) {
        if (inferior->stop.reason == STOP_LAUNCH_END) {
            const struct checkpoint_record *next =
                checkpoint_at(inferior, checkpoints_until(inferior, inferior_time(inferior)));
            if (!next || !inferior_begin_replay(inferior, next))
                return false;
        }
        uint64_t finding = next_finding_time(inferior);
        inferior_run(inferior,
                     (struct run_order){.until = MIN(finding, inferior->frontier.hit.time)},
                     triggers, NULL);
        if (inferior->stop.reason == STOP_TIME && inferior_time(inferior) == finding)
            inferior->stop.reason = STOP_FINDING;
        if (inferior->stop.reason != STOP_TIME && inferior->stop.reason != STOP_LAUNCH_END)
            return true;
    }
    return false;
}

void timeline_advance(struct inferior *inferior, const GArray *triggers)
{
    if (inferior->replay) {
        if (advance_replay(inferior, triggers))
            return;
        inferior_end_replay(inferior);
    }
    if (inferior->stop.reason != STOP_END)
        inferior_run(inferior, (struct run_order){.until = UINT64_MAX}, triggers, NULL);
}

bool timeline_go_to(struct inferior *inferior, uint64_t time, const GArray *triggers)
{
    if (time == inferior->frontier.hit.time && (!triggers || !is_live_in_launch(inferior))) {
        inferior_end_replay(inferior);
        return true;
    }
    if (time == inferior_time(inferior) && !triggers)
        return true;
    unsigned count = checkpoints_until(inferior, time);
    if (count == 0 || !inferior_begin_replay(inferior, checkpoint_at(inferior, count - 1)))
        return false;
    // This is short, and a pause would leave the user at a time that they never asked for.
    do
        inferior_run(inferior, (struct run_order){.from = time, .until = time}, triggers, NULL);
    while (inferior->stop.reason == STOP_PAUSE && inferior_time(inferior) < time);
    return true;
}

// Returns false if the search is over.
static bool search_interval(struct inferior *inferior, struct search *search, unsigned index,
                            bool *is_paused)
{
    const struct checkpoint_record *start =
        &g_array_index(inferior->checkpoints, struct checkpoint_record, index);
    const struct checkpoint_record *next = checkpoint_at(inferior, index + 1);
    uint64_t until = MIN(next ? next->time - 1 : inferior->frontier.hit.time, search->before - 1);
    if (until <= search->after)
        return false;
    if (search->within.launch && start->launch > search->within.launch)
        return true;
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(struct hit));
    if (!inferior_begin_replay(inferior, start))
        return false;
    do
        inferior_run(inferior, (struct run_order){search->after + 1, until, .collects = true},
                     search->triggers, hits);
    while (inferior->stop.reason == STOP_PAUSE && inferior_time(inferior) < until &&
           inferior->observer.attend(inferior->observer.context) != PAUSE);
    if ((*is_paused = inferior->observer.attend(inferior->observer.context) == PAUSE))
        return false;
    for (unsigned i = hits->len; i-- > 0;) {
        search->last = g_array_index(hits, struct hit, i);
        if (!search->visit || !search->visit(search->context, &search->last))
            return false;
    }
    return !search->within.launch ||
           (start->launch == search->within.launch && start->blocks_begun > search->within.block);
}

bool timeline_search(struct inferior *inferior, struct search *search)
{
    struct stop before = inferior->stop;
    bool was_replay = inferior->replay, is_paused = false;
    search->last.time = 0;
    for (unsigned i = checkpoints_until(inferior, search->before - 1);
         i-- > 0 && search_interval(inferior, search, i, &is_paused);)
        ;
    inferior_end_replay(inferior);
    if (was_replay && timeline_go_to(inferior, before.hit.time, NULL) && inferior->replay)
        inferior->stop = before;
    return !is_paused;
}
