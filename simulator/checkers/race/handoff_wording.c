// A race on data that a flag, a lock or a counter was meant to hand over: which part is missing.
#include "simulator/checkers/race/race.h"

static const char BLOCK_SCOPE_HINT[] =
    "an atomic with the scope of a block, such as atomicAdd_block, is atomic only among the "
    "threads "
    "of that block, and orders nothing between blocks. Leave out the _block.";
static const char BLOCK_FENCE_HINT[] =
    "__threadfence_block() orders nothing between blocks: use __threadfence().";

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
static bool explain_missing_acquire(const struct race_checker *checker,
                                    const struct conflict *conflict, struct handoff *handoff)
{
    const struct wait *wait = latest_wait(checker);
    *handoff = (struct handoff){
        .reason = ", with no __threadfence() since it waited",
        .line = wait->time ? wait->line : 0,
        .note = wait->kind == WAIT_LOCK     ? "it takes the lock here"
                : wait->kind == WAIT_TICKET ? "it learns here that the others are done"
                                            : "it waits here",
    };
    if (has_narrow_fence(checker, conflict)) {
        handoff->line = checker->warp->fences[SCOPE_BLOCK].line;
        handoff->note = "this fence reaches only its own block";
        handoff->hint = BLOCK_FENCE_HINT;
    } else if (!is_acquire_needed(checker, conflict)) {
        handoff->hint = "the writer has its fence, and the memory model asks the reader for one "
                        "too. Much code leaves it out and works on today's GPUs. To be sure, call "
                        "__threadfence() after the atomic or the wait, before using the data.";
    } else if (wait->kind == WAIT_LOCK) {
        handoff->hint = "a lock needs a fence on both sides. Call __threadfence() just after "
                        "taking it, or its holder may see old data.";
    } else {
        handoff->hint = "a flag needs a fence on both sides. Call __threadfence() after the wait, "
                        "or the reader may get an old copy of the data from its cache.";
    }
    return true;
}

// The first strong write to what the reader waited on, by the block of the earlier access and
// after it. One by the same warp is preferred.
static const struct signal *find_signal(const struct race_checker *checker, epoch earlier,
                                        const struct wait *wait)
{
    const struct sync_graph *graph = &checker->graph;
    const struct access_record *access = history_record(checker, earlier);
    const struct signal *by_warp = NULL, *by_block = NULL;
    for (uint32_t age = 1; age <= smaller(graph->signal_count, REMEMBERED_SIGNALS); age++) {
        const struct signal *signal =
            &graph->signals[(graph->signal_count - age) % REMEMBERED_SIGNALS];
        if (signal->time <= earlier)
            break;
        const struct access_record *record = history_record(checker, signal->time);
        if (signal->time < wait->time && signal->address == wait->address &&
            record->block == access->block)
            *(record->warp == access->warp ? &by_warp : &by_block) = signal;
    }
    return by_warp ? by_warp : by_block;
}

static bool explain_missing_release(const struct race_checker *checker,
                                    const struct conflict *conflict, struct handoff *handoff)
{
    const struct signal *signal = find_signal(checker, conflict->earlier, latest_wait(checker));
    if (!signal)
        return false;
    const struct access_record *access = history_record(checker, conflict->earlier),
                               *signaller = history_record(checker, signal->time);
    bool is_in_block = access->block == checker->block->index;
    const struct fence *narrow = &signal->fences[SCOPE_BLOCK];
    const struct fence *needed = is_in_block ? narrow : &signal->fences[SCOPE_DEVICE];
    bool is_own =
        access->warp == signaller->warp && signal->lanes >> (conflict->earlier & LANE_MASK) & 1;
    *handoff = (struct handoff){.reason = ", and the signal between the two does not order them",
                                .line = signaller->line,
                                .note = "this is the signal that the other thread waits for"};
    if (!is_own && signal->barrier <= conflict->earlier) {
        handoff->hint = "the thread that signals does not wait for the others of its block. Put a "
                        "__syncthreads() and then a __threadfence() before the signal.";
    } else if (needed->time > conflict->earlier && !is_in_block &&
               (signaller->is_block_scope || latest_wait(checker)->is_block_scope)) {
        handoff->hint = BLOCK_SCOPE_HINT;
    } else if (needed->time <= conflict->earlier && narrow->time > conflict->earlier) {
        handoff->line = narrow->line;
        handoff->note = "this fence reaches only its own block";
        handoff->hint = BLOCK_FENCE_HINT;
    } else if (needed->time <= conflict->earlier || !is_own) {
        handoff->hint = "the signal can arrive before the data, even if both are volatile. Call "
                        "__threadfence() just before setting a flag, counting a block as done or "
                        "giving a lock back, and again on the other side, after the wait.";
    }
    return handoff->hint;
}

bool explain_handoff(const struct race_checker *checker, const struct conflict *conflict,
                     struct handoff *handoff)
{
    if (!conflict->instruction || conflict->earlier < checker->operation_start)
        return false;
    if (conflict->lacks_acquire)
        return explain_missing_acquire(checker, conflict, handoff);
    const struct access_record *earlier = history_record(checker, conflict->earlier),
                               *later = history_record(checker, conflict->later);
    if (earlier->block != later->block && (earlier->is_block_scope || later->is_block_scope) &&
        (earlier->is_atomic || earlier->is_volatile) && (later->is_atomic || later->is_volatile)) {
        *handoff = (struct handoff){", in another block, which the atomic does not reach",
                                    .hint = BLOCK_SCOPE_HINT};
        return true;
    }
    return explain_missing_release(checker, conflict, handoff);
}
