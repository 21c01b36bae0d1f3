// One run of a whole program.
#pragma once

#include "grader/check/check.h"
#include "grader/runner/records.h"

struct execution_request {
    struct executable *executable;
    const struct check_options *options;
    int input;

    // For a second run, which the user neither sees nor finds the traces of.
    bool is_second;
    uint64_t budget, last_launch; // see struct job
    const struct access_probe *probes;
    unsigned probe_count;
    unsigned cpu_seconds;
    const char *const *prefix, *const *settings; // for a tool around it; may be NULL
    const struct process_debugger *debugger;     // or NULL
};

struct execution {
    struct process_outcome process;
    struct records records;
    struct printed out, err;
    GPtrArray *findings;
    bool ran_away;
};

bool execution_run(struct execution *execution, const struct execution_request *request,
                   GError **error);
void execution_clear(struct execution *execution);

// As far as it got.
struct totals_record execution_totals(const struct execution *execution);
