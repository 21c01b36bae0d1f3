// The checkers, and the words that they share. Each checker is one file, which starts by listening
// to the events that it needs.
#pragma once

#include "grader/protocol/channel.h"
#include "simulator/events.h"

struct reporter {
    struct events *events;
    const struct program *program;
    const struct job *job; // NULL outside a worker
    // What has been reported so far, and may be behind a later finding.
    bool has_race;
    bool has_bad_value;          // kernels went on after a stray access, or with an undefined value
    bool host_has_garbage;       // the host fetched an undefined value, such as a count
    bool has_refused_allocation; // which left a null pointer
    struct table causes;         // already reported
    struct table launched;       // has an entry for each launch's place and kernel's number
    struct table sizes;          // by label: see sizes.c
};

// Host threads use this without the runtime's lock.
struct system_calls {
    _Atomic unsigned count; // under way; no page is protected meanwhile
    _Atomic bool may_fail;  // since some page is
};

void barrier_checker_start(struct reporter *reporter);
void bounds_checker_start(struct reporter *reporter);
void deadlock_checker_start(struct reporter *reporter);
void halt_checker_start(struct reporter *reporter);
void input_checker_start(struct reporter *reporter);
void leak_checker_start(struct reporter *reporter);
void lifetime_checker_start(struct reporter *reporter);
void matrix_checker_start(struct reporter *reporter);
void memset_checker_start(struct reporter *reporter);
void peer_checker_start(struct reporter *reporter);
void size_checker_start(struct reporter *reporter);
void texture_checker_start(struct reporter *reporter);
// These return what events_dismiss() takes.
void *race_checker_start(struct reporter *reporter);
void *host_race_checker_start(struct reporter *reporter, struct system_calls *system_calls);
void *undefined_checker_start(struct reporter *reporter);
// These are started once the job is known.
void work_checker_start(struct reporter *reporter);
void trace_checker_start(struct reporter *reporter);
void progress_checker_start(struct reporter *reporter);
void profile_checker_start(struct reporter *reporter, const struct card_model *card);
void launch_checker_start(struct reporter *reporter);
void snapshot_checker_start(struct reporter *reporter, void (*stop)(void));

// Thousands of threads repeat each mistake. `a` and `b` are whatever tells one cause from another.
bool is_new_cause(struct reporter *reporter, enum finding_kind kind, uint64_t a, uint64_t b);

static inline struct finding_record new_finding(enum finding_kind kind)
{
    return (struct finding_record){.kind = kind, .cause_places = 1};
}

// A program goes on after a kernel has faulted, as on a GPU. A problem set's case does not.
static inline bool fault_ends_case(const struct reporter *reporter)
{
    return reporter->job && !reporter->job->is_program;
}

// With no job at all, the rules are those for a program too.
static inline bool is_program(const struct reporter *reporter)
{
    return !reporter->job || reporter->job->is_program;
}

static inline void send_finding(const struct finding_record *finding)
{
    channel_send(RECORD_FINDING, finding, sizeof *finding);
}

// In a library's kernel no line is the student's, and `launch` stands in for it.
struct place place_of_line(const struct reporter *reporter, source_line line,
                           const struct place *launch);
// For a line that may have run in another kernel than that of `launch`.
struct place place_in_any_kernel(const struct reporter *reporter, source_line line,
                                 const struct place *launch);
struct place place_of_site(const struct reporter *reporter, const struct site *site);

struct access_probe fault_probe(const struct fault *fault);

struct words {
    char text[200];
};

__attribute__((format(printf, 1, 2))) struct words words(const char *format, ...);

// "thread 32 of block (1, 0)"
struct words thread_words(const uint32_t grid[3], const uint32_t block[3], uint64_t block_index,
                          uint32_t thread);
struct words site_thread(const struct site *site);
struct words block_words(const struct block_id *block);
// "warps 0 to 3 of block 2 wait at a barrier here", of all that are where `position` is
struct words position_words(const struct positions *positions, const struct position *position);

// "shared `tile`" and "shared `tile[32]`". These may add the line of an allocation to the finding,
// so they come after the places that matter.
struct words buffer_words(struct finding_record *finding, const struct label *label);
struct words element_words(struct finding_record *finding, const struct label *label,
                           int64_t index);
// The same for the element of `element_bytes` at a byte's offset. Of a variable, cs344 can then
// give the element as it is declared: `tile[2][5]`.
struct words element_at_words(struct finding_record *finding, const struct label *label,
                              int64_t offset, uint32_t element_bytes);
// The same for the element that an undefined value was read from.
struct words origin_words(const struct reporter *reporter, struct finding_record *finding,
                          struct origin origin);

// These replace a finding's hint where a count of elements for bytes, or an ignored pitch, shows.
void name_cause_of_garbage(const struct reporter *reporter, struct finding_record *finding,
                           const struct label *label);
void name_cause_of_overrun(const struct reporter *reporter, struct finding_record *finding,
                           const struct fault *fault);
// Of a copy that fetches undefined bytes: whether they surely take the place of the program's data.
bool copy_shows_ignored_pitch(const struct reporter *reporter, const struct transfer *transfer);
// Of a copy or a memset of so many bytes that does not fit.
void name_cause_of_misfit(struct finding_record *finding, const struct region *region,
                          uint64_t bytes);

extern const char REFUSED_ALLOCATION_HINT[];
const char *freed_hint(const struct region *region);
const char *unsupported_hint(const struct reporter *reporter);
const char *access_verb(enum access_kind kind); // "reads"
const char *plural(uint64_t count);             // "s" or ""
