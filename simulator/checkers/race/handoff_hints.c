// A race on data that a flag, a lock or a counter was meant to hand over: which part is missing.
#include "simulator/checkers/race/wording.h"

static const struct explanation FLAWS[] = {
    [FLAW_NO_ACQUIRE] = {", with no __threadfence() since it waited",
                         "a flag needs a fence on both sides. Call __threadfence() after the wait, "
                         "or the reader may get an old copy of the data from its cache.",
                         .note = "it waits here"},
    [FLAW_NO_RELEASE] = {", and the signal between the two does not order them",
                         "the signal can arrive before the data, even if both are volatile. Call "
                         "__threadfence() just before setting a flag or counting a block as done, "
                         "and again on the other side, after the wait.",
                         .note = "this is the signal that the other thread goes by"},
    [FLAW_NO_BARRIER] = {", and the signal between the two does not order them",
                         "the thread that signals does not wait for the others of its block. Put a "
                         "__syncthreads() and then a __threadfence() before the signal.",
                         .note = "this is the signal that the other thread goes by"},
    [FLAW_LOCK_NOT_ACQUIRED] = {", and the lock does not order them",
                                "a lock needs a fence on both sides. Call __threadfence() just "
                                "after taking it, or its holder may see old data.",
                                .note = "the lock is taken here, with no fence after"},
    [FLAW_LOCK_NOT_RELEASED] = {", and the lock does not order them",
                                "a lock needs a fence on both sides, even if the data is volatile. "
                                "Call __threadfence() just after taking it, and just before giving "
                                "it back.",
                                .note = "the lock is given back here, with no fence before"},
    [FLAW_BLOCK_FENCE] = {", in another block",
                          "__threadfence_block() orders nothing between blocks: use "
                          "__threadfence().",
                          .note = "this fence reaches only its own block"},
    [FLAW_BLOCK_ATOMIC] =
        {", in another block",
         "an atomic with the scope of a block, such as atomicAdd_block, is atomic "
         "only among the threads of that block, and orders nothing between "
         "blocks. Leave out the _block.",
         .note = "this atomic reaches only its own block"},
    [FLAW_NOT_AWAITED] =
        {", and no wait for that asynchronous copy lies between the two",
         .hint = "__syncthreads() does not wait for a copy. The thread that starts one must "
                 "commit it and wait for its group, or wait at its cuda::barrier. "
                 "__pipeline_wait_prior(N) leaves the latest N groups in flight, and other "
                 "threads need a __syncthreads() after the wait."},
};

static struct explanation flaw_at(enum flaw flaw, source_line line)
{
    struct explanation explanation = FLAWS[flaw];
    explanation.line = line;
    return explanation;
}

static const struct wait *latest_wait(const struct race_checker *checker)
{
    const struct wait *own = &checker->warp->known.wait, *shared = &checker->block->known.wait;
    return own->time > shared->time ? own : shared;
}

static bool has_narrow_fence(const struct race_checker *checker, const struct conflict *conflict)
{
    return history_record(checker, conflict->earlier)->block != checker->block->index &&
           checker->warp->fences[SCOPE_BLOCK].time > latest_wait(checker)->time &&
           checker->warp->fences[SCOPE_DEVICE].time <= latest_wait(checker)->time;
}

// A GPU does not run ahead of a branch, so only its cache and the compiler can do harm. The last
// block of a reduction reads what its multiprocessor has had no reason to cache.
bool is_acquire_needed(const struct race_checker *checker, const struct conflict *conflict)
{
    const struct wait *wait = latest_wait(checker);
    const struct access_record *later = history_record(checker, conflict->later);
    bool is_fresh =
        later->is_atomic || later->is_volatile || conflict->instruction->memory.bypasses_l1;
    return wait->time && wait->kind != WAIT_TICKET &&
           (wait->kind == WAIT_LOCK || !is_fresh || has_narrow_fence(checker, conflict));
}

// The reader has seen the release, and has no fence of its own that acquires it.
static struct explanation explain_missing_acquire(const struct race_checker *checker,
                                                  const struct conflict *conflict)
{
    const struct wait *wait = latest_wait(checker);
    if (has_narrow_fence(checker, conflict))
        return flaw_at(FLAW_BLOCK_FENCE, checker->warp->fences[SCOPE_BLOCK].line);
    struct explanation explanation =
        flaw_at(wait->kind == WAIT_LOCK ? FLAW_LOCK_NOT_ACQUIRED : FLAW_NO_ACQUIRE, wait->line);
    if (wait->kind == WAIT_TICKET)
        explanation.note = "it learns here that the others are done";
    if (!is_acquire_needed(checker, conflict))
        explanation.hint = "the writer has its fence, and the memory model asks the reader for one "
                           "too. Much code leaves it out and works on today's GPUs. To be sure, "
                           "call __threadfence() after the atomic or the wait, before using the "
                           "data.";
    return explanation;
}

static struct explanation explain_missing_release(const struct race_checker *checker, epoch earlier,
                                                  const struct signal *signal)
{
    const struct wait *wait = latest_wait(checker);
    const struct access_record *access = history_record(checker, earlier),
                               *signaller = history_record(checker, signal->time);
    bool is_in_block = access->block == checker->block->index;
    const struct fence *narrow = &signal->fences[SCOPE_BLOCK];
    bool is_fenced = signal->fences[is_in_block ? SCOPE_BLOCK : SCOPE_DEVICE].time > earlier;
    bool is_own = access->warp == signaller->warp && signal->lanes >> (earlier & LANE_MASK) & 1;
    if (!is_own && signal->barrier <= earlier)
        return flaw_at(FLAW_NO_BARRIER, signaller->line);
    if (is_fenced && !is_in_block && (signaller->is_block_scope || wait->is_block_scope))
        return flaw_at(FLAW_BLOCK_ATOMIC, wait->is_block_scope ? wait->line : signaller->line);
    if (!is_fenced && narrow->time > earlier)
        return flaw_at(FLAW_BLOCK_FENCE, narrow->line);
    if (is_fenced && is_own)
        return (struct explanation){0};
    return flaw_at(signal->gives_lock_back ? FLAW_LOCK_NOT_RELEASED : FLAW_NO_RELEASE,
                   signaller->line);
}

struct explanation explain_handoff(const struct race_checker *checker,
                                   const struct conflict *conflict)
{
    if (!conflict->instruction || conflict->earlier < checker->operation_start)
        return (struct explanation){0};
    if (conflict->flaw)
        return conflict->flaw == FLAW_NO_ACQUIRE ? explain_missing_acquire(checker, conflict)
                                                 : flaw_at(conflict->flaw, conflict->flaw_line);
    const struct access_record *earlier = history_record(checker, conflict->earlier),
                               *later = history_record(checker, conflict->later);
    if (earlier->block != later->block && (earlier->is_block_scope || later->is_block_scope) &&
        (earlier->is_atomic || earlier->is_volatile) && (later->is_atomic || later->is_volatile))
        return flaw_at(FLAW_BLOCK_ATOMIC, 0);

    // A ticket may as well be a place in a queue, unless all that is asked is whether it is the
    // last.
    const struct wait *wait = latest_wait(checker);
    const struct signal *signal =
        find_signal(checker, conflict->earlier, wait->address, wait->time);
    if (!signal || (wait->kind == WAIT_TICKET && !wait->is_only_tested))
        return (struct explanation){0};
    struct explanation explanation = explain_missing_release(checker, conflict->earlier, signal);
    explanation.is_proven = explanation.hint != NULL;
    return explanation;
}
