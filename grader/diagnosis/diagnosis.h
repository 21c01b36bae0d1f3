// What is known of one program: what it was built from, where it ran, and what is wrong with it.
#pragma once

#include "grader/diagnosis/compiler_warnings.h"
#include "grader/diagnosis/executable.h"
#include "grader/support/error.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_ERROR };

struct diagnosis {
    char *file;            // printable
    struct source *source; // NULL if nothing could be started
    uint64_t seed;
    bool seed_is_private; // no report may show it
    char *toolkit_version;
    char *gpu_name; // NULL if no GPU was used
    bool was_simulated;

    enum verdict verdict;
    GPtrArray *findings;       // struct finding: one for each cause, root causes first
    GPtrArray *build_findings; // those of `findings` that the compiler or the linker gave
    GPtrArray *notes;          // lines about the run, such as why no GPU was used
    char *error;               // with VERDICT_ERROR: why there is no other verdict
    char *compiler_output;     // or NULL
    GArray *compiler_warnings; // struct compiler_warning
};

struct diagnosis diagnosis_new(const char *file, uint64_t seed);
void diagnosis_clear(struct diagnosis *diagnosis);

// `format` is printf's.
G_GNUC_PRINTF(2, 3) void diagnosis_note(struct diagnosis *diagnosis, const char *format, ...);
void diagnosis_note_toolkit(struct diagnosis *diagnosis, const struct toolkit *toolkit);

// Takes in the findings and the log of a build.
void diagnosis_add_build(struct diagnosis *diagnosis, const struct executable *executable);

// The first finding if it is an error, or NULL.
const struct finding *diagnosis_first_error(const struct diagnosis *diagnosis);

enum exit_code diagnosis_exit_code(const struct diagnosis *diagnosis);
const char *verdict_name(enum verdict verdict);

// merge.c. These three steps make `findings` afresh: from the builds, from each run, and in order.

void diagnosis_begin_merging(struct diagnosis *diagnosis);
// `ran_away`: the run was stopped for the time, memory or output that it took.
void diagnosis_merge_run(struct diagnosis *diagnosis, const GPtrArray *findings, bool ran_away);
void diagnosis_rank(struct diagnosis *diagnosis);

// A named mistake says more than a symptom, and that more than a bare mismatch.
int finding_insight(const struct finding *finding);
