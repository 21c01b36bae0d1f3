// One thing that is wrong with a program, in its author's own names and lines. All its text is
// printable UTF-8.
#pragma once

#include "grader/compile/source.h"
#include "grader/protocol/record.h"

enum backend { BACKEND_SIMULATOR, BACKEND_GPU };

struct location {
    const struct source_file *file;
    unsigned line;   // from 1 to the file's line_count
    char *note;      // what happens here, or NULL
    GArray *callers; // struct location: of the helper that it lies in, innermost first; or NULL
    bool callers_are_choices; // see struct place
    unsigned column;          // in characters, from 1; 0 if the whole line is meant
    GPtrArray *values;        // of variables here: names and values in turns; or NULL
};

// Which launch of a kernel a finding came in.
struct finding_launch {
    char *kernel; // NULL if it came in none, or in the only one
    uint64_t number;
    uint64_t count; // 0 if the run ended early
};

struct finding {
    enum finding_kind kind;
    bool is_error; // otherwise a warning
    enum backend backend;
    const char *case_name; // which of several runs showed it, or NULL
    char *message;
    char *hint;        // may be NULL
    char *details;     // lines to be shown as they are, in a fixed-width font; may be NULL
    GArray *locations; // struct location; the first is the finding's own

    struct finding_launch launch;

    // See struct finding_record.
    struct access_probe probe;
    int64_t element_offset;
    uint32_t element_bytes;

    const char *pattern; // of a mismatch, if it is a known one
    char *again;         // the shell command that shows it by itself, or NULL
    char *debug;         // the one that opens it in the debugger, or NULL

    bool is_symptom;          // the pattern describes the output without naming a mistake
    char *cause;              // equal for findings that say the same thing
    char *buffer;             // equal for findings about the same buffer; may be NULL
    bool is_telling;          // it is shown in preference to others with its cause
    bool is_about_local;      // see struct finding_record
    bool explains_collisions; // see struct mismatch
    bool has_own_points;      // a requirement that costs those
    bool has_slip;            // its hint is from slips.h
    unsigned rank;            // root causes have low ones
    bool ends_case;           // the worker stopped here
    bool needs_review;        // it is not shown until an unoptimised build has agreed

    bool is_within_launch, indices_collide; // see struct finding_record
};

// An error with no location yet. Findings are counted references.
G_GNUC_PRINTF(2, 3) struct finding *finding_new(enum finding_kind kind, const char *format, ...);
void finding_unref(void *finding);
GPtrArray *finding_list_new(void);
void finding_list_add_shared(GPtrArray *list, struct finding *finding);

// Does nothing if there is no such line. `note` may be NULL.
void finding_locate(struct finding *finding, const struct source_file *file, unsigned line,
                    const char *note);

static inline const struct location *finding_location(const struct finding *finding, unsigned index)
{
    return &g_array_index(finding->locations, struct location, index);
}

// The same with each location followed by its callers. NULL after the last.
struct location *finding_shown_location(const struct finding *finding, unsigned index);

void location_add_caller(struct location *location, const struct source_file *file, unsigned line,
                         const char *note);

// The note shows it too.
void location_add_value(struct location *location, const char *name, const char *value);

static inline unsigned location_value_count(const struct location *location)
{
    return location->values ? location->values->len / 2 : 0;
}

// Sets `debug`, if the debugger can show anything of it. Its own options go between `start` and
// `end`.
void finding_offer_debugger(struct finding *finding, const char *start, const char *end);

bool finding_has_same_cause(const struct finding *first, const struct finding *second);

// The first error of that kind in a list, or NULL.
struct finding *finding_list_error(const GPtrArray *list, enum finding_kind kind);

const char *finding_kind_name(enum finding_kind kind);
const char *backend_name(enum backend backend);
bool kind_is_memory_fault(enum finding_kind kind);

// Memory faults rank together, since none of them is more of a cause than another.
unsigned kind_rank(enum finding_kind kind);
