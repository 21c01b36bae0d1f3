// Turns a pair of accesses with no order into a finding, once for each cause.
#include "simulator/checkers/indices.h"
#include "simulator/checkers/race/race.h"

enum { MAX_FINDINGS_PER_BUFFER = 3 };

struct racing_access {
    const struct access_record *record;
    const struct past_operation *operation;
    unsigned lane;
};

enum distance { SAME_WARP, SAME_BLOCK, NEXT_ROUND, OTHER_BLOCK, OTHER_GRID, OTHER_STREAM };

static struct racing_access racing_access_of(struct race_checker *checker, epoch when)
{
    return (struct racing_access){history_record(checker, when), history_grid_of(checker, when),
                                  when & LANE_MASK};
}

static enum distance distance_between(const struct race_checker *checker, struct racing_access a,
                                      struct racing_access b)
{
    if (a.operation != b.operation)
        return a.operation->operation.serial == b.operation->operation.serial ? OTHER_GRID
                                                                              : OTHER_STREAM;
    if (a.record->block != b.record->block)
        return OTHER_BLOCK;
    // Both come after the latest barrier. If that stands between them, one has gone round a loop.
    source_line barrier = checker->block->barrier_line;
    if (smaller(a.record->line, b.record->line) < barrier &&
        barrier < larger(a.record->line, b.record->line))
        return NEXT_ROUND;
    return a.record->warp == b.record->warp ? SAME_WARP : SAME_BLOCK;
}

static const char *noun(const struct access_record *record)
{
    if (record->writes)
        return record->is_atomic ? "atomic" : "write";
    return "read";
}

static void add_access(const struct race_checker *checker, struct finding_record *finding,
                       struct racing_access access, bool names_kernel, const char *reason)
{
    const struct past_operation *past = access.operation;
    struct place place =
        place_of_line(checker->reporter, access.record->line, past->operation.place);
    struct words who = words("%s", past->operation.name);
    if (past->is_launch) {
        who = thread_words(past->grid, past->block, access.record->block,
                           access.record->warp * WARP_SIZE + access.lane);
        if (names_kernel)
            who = words("%s, in %s,", who.text, past->operation.name);
    }
    enum access_kind kind = access.record->is_atomic ? ACCESS_ATOMIC : ACCESS_WRITE;
    finding_add_place(finding, &place, "%s %s it here%s", who.text,
                      access_verb(access.record->writes ? kind : ACCESS_READ), reason);
}

struct explanation {
    const char *reason, *hint;
};

static struct explanation explain_operations(const struct stream_operation *a,
                                             const struct stream_operation *b)
{
    if (a->graph_launch && a->graph_launch == b->graph_launch)
        return (struct explanation){
            ", in another node of the graph, and neither depends on the other",
            "nodes run in any order unless edges lead from one to the other. Name the first among "
            "the dependencies of the second; in a capture, use cudaEventRecord and "
            "cudaStreamWaitEvent."};
    if (a->is_staged)
        return (struct explanation){
            ", in a stream that does not wait for that copy",
            "a cudaMemcpy from ordinary host memory may return before the bytes have reached the "
            "device. Call cudaDeviceSynchronize after it, or use cudaMemcpyAsync in the stream "
            "that needs them."};
    const char *hint = "work in different streams runs in any order: cudaEventRecord in the one, "
                       "and cudaStreamWaitEvent in the other.";
    if (a->device != b->device)
        return (struct explanation){", on another device, and nothing makes one wait for the other",
                                    "each device has a default stream of its own, and "
                                    "cudaDeviceSynchronize waits for the current device only. Use "
                                    "cudaEventRecord and cudaStreamWaitEvent, or wait for both."};
    if (a->host_thread != b->host_thread)
        return (struct explanation){
            ", in a stream of another host thread, and nothing makes one wait for the other", hint};
    if (a->ignores_default_stream != b->ignores_default_stream)
        hint = "a non-blocking stream and the default stream do not wait for each other, and "
               "cudaMemset or a copy within the device returns at once. Use one stream for both, "
               "or cudaEventRecord in the one and cudaStreamWaitEvent in the other.";
    else if (a->is_in_per_thread_stream != b->is_in_per_thread_stream)
        hint = "a thread's own default stream, cudaStreamPerThread, does not wait for other "
               "streams as the legacy one does: cudaEventRecord in the one, and "
               "cudaStreamWaitEvent in the other.";
    return (struct explanation){", in another stream, and nothing makes one wait for the other",
                                hint};
}

static struct explanation explain_grids(const struct race_checker *checker, epoch earlier)
{
    if (family_tree_is_ancestors(&checker->tree, earlier))
        return (struct explanation){
            ", and a parent runs beside its children",
            "a child sees only what the launching thread did or waited for before the launch, so "
            "put a __syncthreads() first if others prepare its input. To use a child's results, "
            "launch another kernel into cudaStreamTailLaunch."};
    return (struct explanation){
        ", and nothing makes one child wait for the other",
        "children run in order only within a stream, and each block has a stream 0 of its own. "
        "Give each child its own data, or launch the later one into cudaStreamTailLaunch."};
}

// Had either thread read the place first, as += does, that read would have been reported instead.
static bool is_collision(const struct access_record *writer, const struct access_record *other)
{
    return writer->line == other->line && other->writes;
}

static struct thread_id thread_of(struct racing_access access)
{
    return (struct thread_id){access.record->block, access.record->warp * WARP_SIZE + access.lane};
}

static const char *hint_for(enum distance distance, const struct access_record *writer,
                            const struct access_record *other, bool kernel_signals, bool is_scalar)
{
    if (is_collision(writer, other) && is_scalar)
        return "several threads store different values in this one place, and only one survives. "
               "Let one thread store it, or combine the values with an atomic such as atomicAdd.";
    if (is_collision(writer, other))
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

// Unrolled code repeats one missing barrier over many pairs of lines.
static bool is_new_race(struct reporter *reporter, const struct label *label, uint64_t a,
                        uint64_t b, unsigned sort)
{
    uint64_t buffer =
        (label->allocated_at ? (uintptr_t)label->allocated_at : (uintptr_t)label) + sort;
    bool has_new_line = is_new_cause(reporter, FINDING_RACE, buffer, a);
    has_new_line |= is_new_cause(reporter, FINDING_RACE, buffer, b);
    for (uint64_t i = 0; has_new_line && i < MAX_FINDINGS_PER_BUFFER; i++)
        if (is_new_cause(reporter, FINDING_RACE, buffer, UINT64_MAX - i))
            return true;
    return false;
}

static bool updates_counter(const struct access_record *record)
{
    return (record->is_atomic && !record->is_block_scope) || record->idiom == IDIOM_CLAMP;
}

static enum severity severity_of(const struct access_record *writer,
                                 const struct access_record *other, enum distance distance)
{
    if (other->writes && distance != OTHER_STREAM && updates_counter(writer) &&
        updates_counter(other))
        return SEVERITY_WARNING;
    if (!writer->is_atomic || other->writes || other->is_atomic || distance == OTHER_STREAM)
        return SEVERITY_ERROR;
    // A plain read of what atomics update gives some value that was there, which may be all it
    // needs.
    return other->idiom == IDIOM_PRECEDES_ATOMIC ? SEVERITY_WARNING : SEVERITY_ERROR_IF_WRONG;
}

// Atomics in the kernel suggest that it counts or queues what it marks, which must happen only
// once.
static bool is_test_of_flag(const struct race_checker *checker, const struct conflict *conflict,
                            const struct access_record *writer, const struct access_record *other,
                            enum distance distance)
{
    return conflict->is_on_flags && other->idiom == IDIOM_ONLY_TESTED && !writer->is_atomic &&
           distance <= OTHER_BLOCK && !checker->has_global_atomic;
}

static uint64_t line_key(struct racing_access access)
{
    return access.record->line ? access.record->line : (uintptr_t)access.operation->operation.place;
}

void report_race(struct race_checker *checker, const struct conflict *conflict)
{
    static const char *const reasons[] = {
        [SAME_WARP] = ", with no barrier or __syncwarp() between the two",
        [SAME_BLOCK] = ", and no barrier lies between the two",
        [NEXT_ROUND] = ", in another round of the loop, and no barrier lies between the rounds",
        [OTHER_BLOCK] = ", and blocks run in any order",
    };
    struct racing_access earlier = racing_access_of(checker, conflict->earlier),
                         later = racing_access_of(checker, conflict->later);
    enum distance distance = distance_between(checker, earlier, later);
    // What a library's kernel does with its own threads is not the student's to answer for.
    if (!earlier.record->line && !later.record->line && distance != OTHER_STREAM)
        return;
    // Nor is what the lanes of a warp do inside one call of CUB, as in its raking reductions.
    if (distance == SAME_WARP && earlier.record->line == later.record->line &&
        conflict->instruction && conflict->instruction->memory.is_in_cub)
        return;
    // A barrier would mend a race within a block and leave the same one between blocks, so that is
    // the one to show.
    bool is_telling = distance >= OTHER_BLOCK;
    uint64_t signature = (line_key(earlier) * 31 + line_key(later)) * 4 + is_telling +
                         (conflict->lacks_acquire ? 2 : 0) + (uintptr_t)conflict->region->label;
    if (signature == checker->last_conflict)
        return;
    checker->last_conflict = signature;

    bool writer_is_earlier =
        !later.record->writes || (later.record->is_atomic && earlier.record->writes);
    struct racing_access writer = writer_is_earlier ? earlier : later,
                         other = writer_is_earlier ? later : earlier;
    const struct label *label = conflict->region->label;
    struct finding_record finding = new_finding(FINDING_RACE);
    bool tests_flag = is_test_of_flag(checker, conflict, writer.record, other.record, distance);
    finding.severity =
        tests_flag ? SEVERITY_WARNING : severity_of(writer.record, other.record, distance);
    // Whoever has not asked for a non-blocking stream takes cudaMemcpy to be synchronous, as
    // textbooks do. Another device or thread is seldom quick enough to show that it is not.
    if (distance == OTHER_STREAM && earlier.operation->operation.is_staged &&
        !later.operation->operation.ignores_default_stream)
        finding.severity = SEVERITY_WARNING;
    if (conflict->lacks_acquire && !is_acquire_needed(checker, conflict)) {
        finding.severity = SEVERITY_WARNING;
        // One fence mends all of these.
        if (!is_new_cause(checker->reporter, FINDING_RACE, (uintptr_t)checker->launch->kernel, 0))
            return;
    }
    if (!is_new_race(checker->reporter, label, line_key(writer), line_key(other),
                     finding.severity * 2 + is_telling))
        return;
    finding.is_telling = is_telling;
    // A scatter whose places were computed from bad values sends several threads to one.
    finding.is_effect = checker->reporter->has_bad_value && distance != OTHER_STREAM &&
                        other.record->writes && line_key(writer) == line_key(other);
    bool is_scalar = conflict->region->size <= element_size(label, conflict->instruction);
    bool indices_collide =
        distance <= OTHER_BLOCK && !is_scalar && is_collision(writer.record, other.record);
    // Indices that collide are wrong already.
    checker->reporter->has_race |= finding.severity == SEVERITY_ERROR && !indices_collide;

    // The optimiser may hoist a load out of its `if` where it knows the address to be valid.
    finding.needs_review = label->symbol && finding.severity != SEVERITY_WARNING &&
                           !other.record->is_atomic && !other.record->is_volatile;
    finding.cause_places = 2;
    struct explanation explanation;
    struct handoff handoff = {0};
    if (explain_handoff(checker, conflict, &handoff))
        explanation = (struct explanation){handoff.reason, handoff.hint};
    else if (distance == OTHER_STREAM)
        explanation =
            explain_operations(&earlier.operation->operation, &later.operation->operation);
    else if (distance == OTHER_GRID)
        explanation = explain_grids(checker, conflict->earlier);
    else
        explanation = (struct explanation){
            reasons[distance],
            hint_for(distance, writer.record, other.record, checker->has_global_atomic, is_scalar)};
    add_access(checker, &finding, writer, distance >= OTHER_GRID, "");
    add_access(checker, &finding, other, distance >= OTHER_GRID, explanation.reason);
    if (line_number(handoff.line)) {
        struct place place = place_of_line(checker->reporter, handoff.line, checker->launch->place);
        finding_add_place(&finding, &place, "%s", handoff.note);
    }
    struct words element = element_at_words(&finding, label, conflict->offset,
                                            element_size(label, conflict->instruction));
    bool is_one_line = line_key(writer) == line_key(other);
    SET_TEXT(finding.message, "race on %s with %s %s %s%s", element.text,
             is_one_line ? "another thread's" : "the", noun(other.record),
             is_one_line ? "on the same line" : "at {line:1}",
             distance >= OTHER_GRID ? "" : words(", in %s", later.operation->operation.name).text);

    if (handoff.hint) {
        SET_TEXT(finding.hint, "%s", handoff.hint);
        send_finding(&finding);
        return;
    }
    bool trusts_volatile =
        finding.severity == SEVERITY_ERROR && writer.record->is_volatile && distance != SAME_WARP;
    SET_TEXT(finding.hint, "%s%s%s",
             trusts_volatile ? "volatile does not make threads take turns: " : "",
             tests_flag
                 ? "every thread stores the same value here, so the test sees either that or the "
                   "old one. That does no harm if both give the right result, as when a search "
                   "marks a vertex twice. If only one thread may go on, use atomicCAS."
             : finding.severity == SEVERITY_WARNING && distance != OTHER_STREAM
                 ? "the read may see an old value. That does no harm if the atomic after it makes "
                   "up for it, as in an atomicCAS loop."
                 : explanation.hint,
             finding.severity == SEVERITY_ERROR && distance == SAME_WARP && !other.record->writes
                 ? " In code that only one warp runs, the barrier is __syncwarp()."
                 : "");
    if (finding.severity == SEVERITY_ERROR && distance <= OTHER_BLOCK && !is_scalar &&
        checker->launch) {
        struct words ignored =
            index_ignored_between(checker->launch, thread_of(writer), thread_of(other));
        if (*ignored.text)
            SET_TEXT(finding.hint, IGNORED_INDEX_HINT, checker->launch->name, ignored.text);
    }
    send_finding(&finding);
}
