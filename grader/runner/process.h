// Runs a compiler or a worker to its end, within limits, and collects what it printed.
#pragma once

#include <gio/gio.h>
#include <signal.h>
#include <stdint.h>

#include "grader/runner/limits.h"
#include "grader/runner/workspace.h"

// What all the processes of one job have in common.
struct supervision {
    const struct workspace *workspace;
    GCancellable *cancellable; // may be NULL
    // Words put before each command, or NULL. "{folder}" stands for the folder that it works in,
    // and "{program}" for its first word. A word that starts with "{built}" is only for a program
    // that lies in that folder, and one that starts with "{tool}" only for the others.
    // The command then gets a minimal environment, which the sandbox must pass on, as it must the
    // descriptors of job.h.
    const char *const *sandbox;
    // As `cancellable`, for a signal handler to set. May be NULL.
    const volatile sig_atomic_t *interrupt;
};

// For a user's own program, which runs in our environment as it is.
struct process_attendant {
    int input;               // its standard input, or -1 for none
    bool keeps_stderr_apart; // otherwise it all comes as STDOUT_FILENO, in order
    // Gets all that it prints, up to the limit. May be NULL.
    void (*on_output)(void *context, int descriptor, const char *bytes, size_t count);
    // Called several times a second. Returns true to send it SIGINT. May be NULL.
    bool (*on_tick)(void *context, const GString *records);
    void *context;
};

// For a process under the debugger: the descriptors that it gets. It may stand still for any time,
// and the copies that it makes of itself outlive it, in its group.
struct process_debugger {
    int live, replay; // see protocol/debug.h
    int input, output;
};

struct process {
    const char *const *words;
    const char *folder;          // for its temporary files
    const char *working_folder;  // or NULL for `folder`
    const char *const *settings; // NAME=value, added to the environment; may be NULL
    struct process_limits limits;
    const int *job_and_results;                // for a worker: what becomes JOB_FD and RESULTS_FD
    const struct process_attendant *attendant; // or NULL
    const struct process_debugger *debugger;   // or NULL
};

struct process_outcome {
    enum broken_limit broken_limit;
    int exit_code; // -1 if a signal ended it
    int signal;
    bool was_interrupted; // by its attendant
    unsigned cpu_seconds;
    GString *output;  // the start of stdout and stderr, together
    GString *records; // a worker's RECORDS_FD
};

enum { KEPT_OUTPUT_BYTES = 1 << 20 };

// A process that breaks a limit gets SIGALRM or SIGXCPU, on which a worker says where it is, and
// then SIGKILL. Returns false if it could not start, or with G_IO_ERROR_CANCELLED.
bool process_run(const struct supervision *supervision, const struct process *process,
                 struct process_outcome *outcome, GError **error);
void process_outcome_clear(struct process_outcome *outcome);

// Runs a tool in `folder` and returns what it printed, whether it succeeded or not.
char *process_capture(const struct supervision *supervision, const char *folder,
                      const char *const *words, GError **error);

// A memory file whose size is sealed, for `job_and_results`; or -1 with errno set.
int job_create_file(uint64_t bytes);
