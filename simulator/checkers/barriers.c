// barrier_divergence: barriers and _sync calls that the threads do not reach together.
#include "simulator/checkers/checkers.h"

static const char *call_name(const struct instruction *instruction)
{
    static const char *const names[] = {
        [COLLECTIVE_SYNC] = "__syncwarp",
        [COLLECTIVE_SHUFFLE_UP] = "__shfl_up_sync",
        [COLLECTIVE_SHUFFLE_DOWN] = "__shfl_down_sync",
        [COLLECTIVE_SHUFFLE_XOR] = "__shfl_xor_sync",
        [COLLECTIVE_SHUFFLE_INDEX] = "__shfl_sync",
        [COLLECTIVE_ALL] = "__all_sync",
        [COLLECTIVE_ANY] = "__any_sync",
        [COLLECTIVE_UNIFORM] = "__uni_sync",
        [COLLECTIVE_BALLOT] = "__ballot_sync",
        [COLLECTIVE_MATCH_ANY] = "__match_any_sync",
        [COLLECTIVE_MATCH_ALL] = "__match_all_sync",
        [COLLECTIVE_REDUCE] = "__reduce_sync",
        [COLLECTIVE_ELECT] = "elect.sync",
    };
    return instruction->operation == OP_COLLECTIVE ? names[instruction->collective]
                                                   : "__syncthreads";
}

static void add_waiter(const struct reporter *reporter, struct finding_record *finding,
                       const struct site *site, uint32_t mask)
{
    struct place place = place_of_site(reporter, site);
    finding_add_place(finding, &place, "%s %s here%s", site_thread(site).text,
                      finding->place_count ? "waits" : "arrives",
                      mask ? words(", with mask 0x%08x", mask).text : "");
    finding->cause_places = finding->place_count;
}

static void report_mbarrier_deadlock(const struct reporter *reporter,
                                     const struct sync_error *error)
{
    struct finding_record finding = new_finding(FINDING_BARRIER_DIVERGENCE);
    struct place place = place_of_site(reporter, &error->site);
    finding.ends_case = true;
    finding.is_effect = reporter->has_race || reporter->has_bad_value;
    finding_add_place(&finding, &place, "%s waits here for ever", site_thread(&error->site).text);
    SET_TEXT(
        finding.message,
        "deadlock in kernel %s: a barrier in shared memory lacks %u of its %u arrivals, and no "
        "thread is left to make them",
        error->site.warp->block->launch->name, error->pending, error->expected);
    if (!error->expected)
        SET_TEXT(finding.message, "deadlock in kernel %s: a barrier in shared memory has no count",
                 error->site.warp->block->launch->name);
    SET_TEXT(
        finding.hint,
        "a cuda::barrier's count must be the number of threads that arrive in each phase. A "
        "thread that leaves early must call arrive_and_drop(). In a cuda::pipeline, each "
        "stage needs its commit before the wait, and its release before it is acquired again.");
    send_finding(&finding);
}

static void on_sync_error(void *checker, const void *event)
{
    struct reporter *reporter = checker;
    struct sync_error error = *(const struct sync_error *)event;
    if (error.kind == SYNC_MBARRIER_DEADLOCK)
        report_mbarrier_deadlock(reporter, &error);
    if (error.kind > SYNC_DEADLOCK)
        return;
    // The barrier that some threads skip comes before the one that they skip to.
    if (error.kind == SYNC_TWO_BARRIERS && error.other.instruction < error.site.instruction) {
        struct site later = error.site;
        error.site = error.other;
        error.other = later;
    }
    if (!is_new_cause(reporter, FINDING_BARRIER_DIVERGENCE, error.site.line, error.kind))
        return;

    struct finding_record finding = new_finding(FINDING_BARRIER_DIVERGENCE);
    const char *kernel = error.site.warp->block->launch->name,
               *call = call_name(error.site.instruction);
    finding.ends_case = error.kind == SYNC_DEADLOCK;
    finding.needs_review = error.kind == SYNC_TWO_BARRIERS;
    add_waiter(reporter, &finding, &error.site, error.mask);
    if (error.other.warp)
        add_waiter(reporter, &finding, &error.other, error.other_mask);

    if (error.kind == SYNC_NOT_IN_MASK) {
        SET_TEXT(finding.message, "lane %u calls %s with a mask that leaves it out, in kernel %s",
                 first_lane(error.site.lanes), call, kernel);
        SET_TEXT(
            finding.hint,
            "the mask has a bit for each lane that makes the call: 0xffffffff for a whole warp.");
    } else if (error.mask) {
        SET_TEXT(finding.message, "the mask of %s names a lane that never arrives, in kernel %s",
                 call, kernel);
        SET_TEXT(finding.hint,
                 "every lane in the mask must make the same call with the same mask. Move the call "
                 "out of the if or loop, or get the mask from __ballot_sync before it.");
    } else {
        SET_TEXT(finding.message, "only some threads of a block reach this barrier, in kernel %s",
                 kernel);
        SET_TEXT(finding.hint,
                 "all threads of a block must reach the same __syncthreads(), equally often. Move "
                 "it out of the if or loop, and guard only the work.");
    }
    send_finding(&finding);
}

static void on_barrier_skipped(void *checker, const void *event)
{
    struct reporter *reporter = checker;
    const struct skipped_barrier *skip = event;
    const struct launch *launch = skip->launch;
    if (!line_number(skip->barrier) || !line_number(skip->branch) ||
        !is_new_cause(reporter, FINDING_BARRIER_DIVERGENCE, skip->branch, UINT64_MAX))
        return;
    struct finding_record finding = new_finding(FINDING_BARRIER_DIVERGENCE);
    finding.severity = SEVERITY_WARNING;
    finding.unless_returned = true;
    struct place barrier = place_of_line(reporter, skip->barrier, launch->place),
                 branch = place_of_line(reporter, skip->branch, launch->place);
    finding_add_place(&finding, &barrier, "other threads of that block wait here");
    finding_add_place(&finding, &branch, "%s goes another way here, and ends without it",
                      thread_words(launch->grid, launch->block, skip->block, skip->thread).text);
    SET_TEXT(finding.message, "some threads of a block skip this barrier, in kernel %s",
             launch->name);
    SET_TEXT(finding.hint,
             "today's GPUs stop waiting for a thread once it has ended, but CUDA asks that all "
             "threads of a block reach a __syncthreads(), and one more after this would go wrong. "
             "Move it out of the if or loop, and guard only the work.");
    send_finding(&finding);
}

void barrier_checker_start(struct reporter *reporter)
{
    events_listen(reporter->events, EVENT_SYNC_ERROR, on_sync_error, reporter);
    events_listen(reporter->events, EVENT_BARRIER_SKIPPED, on_barrier_skipped, reporter);
}
