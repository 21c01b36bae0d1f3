// Turns a pair of accesses with no order into a finding, once for each cause.
#include "simulator/checkers/race/wording.h"

enum { MAX_FINDINGS_PER_BUFFER = 3 };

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
    if (past->launch) {
        place.thread = thread_of(access);
        who = thread_words(past->grid, past->block, place.thread.block, place.thread.index);
        if (names_kernel)
            who = words("%s, in %s,", who.text, past->operation.name);
    }
    enum access_kind kind = access.record->is_atomic ? ACCESS_ATOMIC : ACCESS_WRITE;
    finding_add_place(finding, &place, "%s %s it here%s", who.text,
                      access_verb(access.record->writes ? kind : ACCESS_READ), reason);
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

static enum severity severity_of(const struct race_checker *checker, const struct race *race)
{
    const struct access_record *writer = race->writer.record, *other = race->other.record;
    if (race->conflict->flaw == FLAW_NO_ACQUIRE && !is_acquire_needed(checker, race->conflict))
        return SEVERITY_WARNING;
    // Whoever has not asked for a non-blocking stream takes cudaMemcpy to be synchronous, as
    // textbooks do. Another device or thread is seldom quick enough to show that it is not.
    if (race->distance == OTHER_STREAM)
        return race->earlier.operation->operation.is_staged &&
                       !race->later.operation->operation.ignores_default_stream
                   ? SEVERITY_WARNING
                   : SEVERITY_ERROR;
    if (race->conflict->flaw)
        return SEVERITY_ERROR;
    if (race->tests_flag || (other->writes && updates_counter(writer) && updates_counter(other)))
        return SEVERITY_WARNING;
    if (!writer->is_atomic || other->writes || other->is_atomic)
        return SEVERITY_ERROR;
    // A plain read of what atomics update gives some value that was there, which may be all it
    // needs.
    return other->idiom == IDIOM_PRECEDES_ATOMIC ? SEVERITY_WARNING : SEVERITY_ERROR_IF_WRONG;
}

// Atomics in the kernel suggest that it counts or queues what it marks, which must happen only
// once.
static bool is_test_of_flag(const struct race_checker *checker, const struct race *race)
{
    return race->conflict->is_on_flags && race->other.record->idiom == IDIOM_ONLY_TESTED &&
           !race->writer.record->is_atomic && race->distance <= OTHER_BLOCK &&
           !checker->has_global_atomic;
}

static uint64_t line_key(struct racing_access access)
{
    return access.record->line ? access.record->line : (uintptr_t)access.operation->operation.place;
}

static struct race race_of(struct race_checker *checker, const struct conflict *conflict)
{
    struct race race = {conflict, racing_access_of(checker, conflict->earlier),
                        .later = racing_access_of(checker, conflict->later)};
    bool writer_is_earlier =
        !race.later.record->writes || (race.later.record->is_atomic && race.earlier.record->writes);
    race.writer = writer_is_earlier ? race.earlier : race.later;
    race.other = writer_is_earlier ? race.later : race.earlier;
    race.distance = distance_between(checker, race.earlier, race.later);
    race.is_scalar =
        conflict->region->size <= element_size(conflict->region->label, conflict->instruction);
    race.tests_flag = is_test_of_flag(checker, &race);
    return race;
}

// What a library's kernel does with its own threads is not the student's to answer for. Nor is what
// the lanes of a warp do inside one call of CUB, as in its raking reductions.
static bool is_in_library(const struct race *race)
{
    const struct instruction *instruction = race->conflict->instruction;
    source_line earlier = race->earlier.record->line, later = race->later.record->line;
    return (!earlier && !later && race->distance != OTHER_STREAM) ||
           (race->distance == SAME_WARP && earlier == later && instruction &&
            instruction->memory.is_in_cub);
}

static bool indices_collide(const struct race *race)
{
    return race->distance <= OTHER_BLOCK && !race->is_scalar && is_collision(race);
}

static void send_race(const struct race_checker *checker, const struct race *race,
                      struct explanation handoff)
{
    const struct conflict *conflict = race->conflict;
    const struct label *label = conflict->region->label;
    const struct access_record *other = race->other.record;
    bool is_one_line = line_key(race->writer) == line_key(race->other);
    bool names_kernels = race->distance >= OTHER_GRID;
    struct finding_record finding = new_finding(FINDING_RACE);
    finding.severity = race->severity;
    finding.is_telling = race->distance >= OTHER_BLOCK;
    // A scatter whose places were computed from bad values sends several threads to one.
    finding.is_effect = checker->reporter->has_bad_value && race->distance != OTHER_STREAM &&
                        other->writes && is_one_line;
    // The optimiser may hoist a plain load out of its `if` where it knows the address to be valid.
    finding.needs_review = label->symbol && finding.severity != SEVERITY_WARNING &&
                           !other->is_atomic && !other->is_volatile;
    finding.cause_places = 2;
    finding.later_place =
        race->writer.record != race->later.record || race->writer.lane != race->later.lane;
    finding.contested_address = conflict->region->address + conflict->offset;
    finding.is_within_launch = race->distance <= OTHER_BLOCK && !handoff.hint;
    finding.indices_collide = finding.is_within_launch && indices_collide(race);

    if (handoff.hint)
        SET_TEXT(finding.hint, "%s", handoff.hint);
    const char *reason = handoff.hint ? handoff.reason : explain_race(checker, race, &finding);
    add_access(checker, &finding, race->writer, names_kernels, "");
    add_access(checker, &finding, race->other, names_kernels, reason);
    if (handoff.hint && line_number(handoff.line)) {
        struct place place = place_of_line(checker->reporter, handoff.line, checker->launch->place);
        finding_add_place(&finding, &place, "%s", handoff.note);
    }
    struct words element = element_at_words(&finding, label, conflict->offset,
                                            element_size(label, conflict->instruction));
    SET_TEXT(finding.message, "race on %s with %s %s %s%s", element.text,
             is_one_line ? "another thread's" : "the", noun(other),
             is_one_line ? "on the same line" : "at {line:1}",
             names_kernels ? "" : words(", in %s", race->later.operation->operation.name).text);
    send_finding(&finding);
}

void report_race(struct race_checker *checker, const struct conflict *conflict)
{
    struct race race = race_of(checker, conflict);
    // A barrier would mend a race within a block and leave the same one between blocks, so that is
    // one to show too.
    bool is_far = race.distance >= OTHER_BLOCK;
    const struct label *label = conflict->region->label;
    uint64_t signature = (line_key(race.earlier) * 31 + line_key(race.later)) * 16 +
                         (uint64_t)conflict->flaw * 2 + is_far + (uintptr_t)label;
    if (is_in_library(&race) || signature == checker->last_conflict)
        return;
    checker->last_conflict = signature;

    struct reporter *reporter = checker->reporter;
    race.severity = severity_of(checker, &race);
    // One fence mends all of a kernel's warnings about it.
    if (race.severity == SEVERITY_WARNING && conflict->flaw == FLAW_NO_ACQUIRE &&
        !is_new_cause(reporter, FINDING_RACE, (uintptr_t)checker->launch->kernel, 0))
        return;
    if (!is_new_race(reporter, label, line_key(race.writer), line_key(race.other),
                     race.severity * 2 + is_far))
        return;
    struct explanation handoff = explain_handoff(checker, conflict);
    if (handoff.is_proven && race.severity == SEVERITY_ERROR_IF_WRONG)
        race.severity = SEVERITY_ERROR;
    // Indices that collide are wrong already.
    reporter->has_race |= race.severity == SEVERITY_ERROR && !indices_collide(&race);
    send_race(checker, &race, handoff);
}
