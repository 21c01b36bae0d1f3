// Why two accesses have no order, and what to do about it.
#include "simulator/checkers/indices.h"
#include "simulator/checkers/race/wording.h"

static struct explanation explain_operations(const struct stream_operation *a,
                                             const struct stream_operation *b)
{
    if (a->graph_launch && a->graph_launch == b->graph_launch)
        return (struct explanation){
            ", in another node of the graph, and neither depends on the other",
            .hint = "nodes run in any order unless edges lead from one to the other. Name the "
                    "first among "
                    "the dependencies of the second; in a capture, use cudaEventRecord and "
                    "cudaStreamWaitEvent."};
    if (a->is_staged)
        return (struct explanation){
            ", in a stream that does not wait for that copy",
            .hint =
                "a cudaMemcpy from ordinary host memory may return before the bytes have reached "
                "the "
                "device. Call cudaDeviceSynchronize after it, or use cudaMemcpyAsync in the stream "
                "that needs them."};
    const char *hint = "work in different streams runs in any order: cudaEventRecord in the one, "
                       "and cudaStreamWaitEvent in the other.";
    if (a->device != b->device)
        return (struct explanation){
            ", on another device, and nothing makes one wait for the other",
            .hint = "each device has a default stream of its own, and "
                    "cudaDeviceSynchronize waits for the current device only. Use "
                    "cudaEventRecord and cudaStreamWaitEvent, or wait for both."};
    if (a->host_thread != b->host_thread)
        return (struct explanation){
            ", in a stream of another host thread, and nothing makes one wait for the other",
            .hint = hint};
    if (a->ignores_default_stream != b->ignores_default_stream)
        hint = "a non-blocking stream and the default stream do not wait for each other, and "
               "cudaMemset or a copy within the device returns at once. Use one stream for both, "
               "or cudaEventRecord in the one and cudaStreamWaitEvent in the other.";
    else if (a->is_in_per_thread_stream != b->is_in_per_thread_stream)
        hint = "a thread's own default stream, cudaStreamPerThread, does not wait for other "
               "streams as the legacy one does: cudaEventRecord in the one, and "
               "cudaStreamWaitEvent in the other.";
    return (struct explanation){", in another stream, and nothing makes one wait for the other",
                                .hint = hint};
}

static struct explanation explain_grids(const struct race_checker *checker, epoch earlier)
{
    if (family_tree_is_ancestors(&checker->tree, earlier))
        return (struct explanation){", and a parent runs beside its children",
                                    .hint = "a child sees only what the launching thread did or "
                                            "waited for before the launch, so "
                                            "put a __syncthreads() first if others prepare its "
                                            "input. To use a child's results, "
                                            "launch another kernel into cudaStreamTailLaunch."};
    return (struct explanation){
        ", and nothing makes one child wait for the other",
        .hint =
            "children run in order only within a stream, and each block has a stream 0 of its own. "
            "Give each child its own data, or launch the later one into cudaStreamTailLaunch."};
}

static const char *hint_for(const struct race *race, bool kernel_signals)
{
    const struct access_record *writer = race->writer.record, *other = race->other.record;
    enum distance distance = race->distance;
    if (is_collision(race) && race->is_scalar)
        return "several threads store different values in this one place, and only one survives. "
               "Let one thread store it, or combine the values with an atomic such as atomicAdd.";
    if (is_collision(race))
        return "these two threads arrive at the same index with different values, and only one "
               "value survives. Work out how each gets that index, and whether both should be "
               "storing at all.";
    if (distance == OTHER_BLOCK && writer->line == other->line)
        return "blocks run in any order, and nothing inside a kernel orders them. To add to one "
               "place, use an atomic such as atomicAdd; otherwise read from one buffer and write "
               "to another.";
    if (distance == OTHER_BLOCK && other->writes)
        return "__syncthreads() orders the threads of one block only. Clear a buffer before the "
               "launch, with cudaMemset; or split the kernel in two: a launch waits for the one "
               "before it.";
    if (distance == OTHER_BLOCK && kernel_signals && !writer->is_atomic)
        return "nothing orders two blocks, unless the one writes, calls __threadfence() and then "
               "signals with an atomic, which the other reads with an atomic. Or split the kernel "
               "in two: a launch waits for the one before it.";
    if (distance == OTHER_BLOCK)
        return "__syncthreads() orders the threads of one block only. Read from one buffer and "
               "write to another, or split the kernel in two: a launch waits for the one before "
               "it.";
    if (writer->line == other->line)
        return "this line reads and writes at once. Read into a variable, __syncthreads(), then "
               "write; or, if threads add to one place, use an atomic such as atomicAdd.";
    if (distance == NEXT_ROUND)
        return "the barrier between these lines covers one round of the loop. Add a "
               "__syncthreads() at the end of the loop, so that no thread starts the next round "
               "early.";
    if (other->writes)
        return "put a __syncthreads() between the two, so that it is clear which comes last.";
    return writer->line < other->line ? "put a __syncthreads() between the two: every thread must "
                                        "finish writing before any thread reads."
                                      : "put a __syncthreads() between the two: every thread must "
                                        "finish reading before any thread writes.";
}

static struct explanation explain_threads(const struct race_checker *checker,
                                          const struct race *race)
{
    static const char *const reasons[] = {
        [SAME_WARP] = ", with no barrier or __syncwarp() between the two",
        [SAME_BLOCK] = ", and no barrier lies between the two",
        [NEXT_ROUND] = ", in another round of the loop, and no barrier lies between the rounds",
        [OTHER_BLOCK] = ", and blocks run in any order",
    };
    if (race->earlier.record->is_landing)
        return (struct explanation){
            ", and no barrier lies between this and the wait for that asynchronous copy",
            .hint = checker->block->mbarriers.count
                        ? "every thread that uses the copy must wait at its cuda::barrier."
                        : "a thread waits for its own copies only. Put a __syncthreads() after "
                          "the wait, before any thread uses what another has copied."};
    if (race->distance != OTHER_BLOCK && checker->block->mbarriers.count)
        return (struct explanation){
            ", and no barrier orders the two",
            .hint =
                "a cuda::barrier orders what one thread did before it arrived, and what another "
                "does after it has waited for that phase. Check that both are there, and that "
                "the barrier's count is the number of threads that arrive."};
    const char *hint = hint_for(race, checker->has_global_atomic);
    if (race->tests_flag)
        hint = "every thread stores the same value here, so the test sees either that or the old "
               "one. That does no harm if both give the right result, as when a search marks a "
               "vertex twice. If only one thread may go on, use atomicCAS.";
    else if (race->severity == SEVERITY_WARNING)
        hint = "the read may see an old value. That does no harm if the atomic after it makes up "
               "for it.";
    return (struct explanation){reasons[race->distance], .hint = hint};
}

const char *explain_race(const struct race_checker *checker, const struct race *race,
                         struct finding_record *finding)
{
    struct explanation explanation;
    if (race->distance == OTHER_STREAM)
        explanation = explain_operations(&race->earlier.operation->operation,
                                         &race->later.operation->operation);
    else if (race->distance == OTHER_GRID)
        explanation = explain_grids(checker, race->conflict->earlier);
    else
        explanation = explain_threads(checker, race);

    bool is_error_in_grid = race->severity == SEVERITY_ERROR && race->distance <= OTHER_BLOCK;
    struct words ignored = {""};
    if (is_error_in_grid && !race->is_scalar && checker->launch)
        ignored =
            index_ignored_between(checker->launch, thread_of(race->writer), thread_of(race->other));
    bool is_in_warp = race->distance == SAME_WARP;
    if (*ignored.text)
        SET_TEXT(finding->hint, IGNORED_INDEX_HINT, checker->launch->name, ignored.text);
    else
        SET_TEXT(finding->hint, "%s%s%s",
                 is_error_in_grid && race->writer.record->is_volatile && !is_in_warp
                     ? "volatile does not make threads take turns: "
                     : "",
                 explanation.hint,
                 is_error_in_grid && is_in_warp && !race->other.record->writes
                     ? " A warp's threads need not run in lock step: in code that only one warp "
                       "runs, the barrier is __syncwarp()."
                     : "");
    return explanation.reason;
}
