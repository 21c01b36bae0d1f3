// Runs a launch's blocks on all cores, on the guess that they are independent and have no mistake.
//
// Each core takes batches of blocks, and runs them one at a time on a machine of its own. Threads
// claim the global memory that they use. At the first conflict between two claims, the first event
// that could become a finding, or the first step whose effect depends on the order of blocks, all
// writes are rolled back, and the launch runs serially under the checkers. So every finding comes
// from a serial run, and a launch that is kept has the same result on any number of cores.
//
//   launch.c    which launches are tried, and how one ends
//   core.c      one core's share of the blocks
//   claims.c    who has used each word
//   journal.c   what each page held before
//   deferred.c  atomics, which take effect in the order of blocks
#pragma once

#include "simulator/execute/machine.h"

struct speculation_settings {
    unsigned cores;
    const bool *has_concurrency; // of streams; then every access must be remembered for later ones
    // Starts the race checker for a core's shared memory. NULL if races are not looked for.
    void (*start_checker)(void *context, struct events *events);
    // Before each launch that a core takes part in, so that more can listen to it. May be NULL.
    void (*prepare_core)(void *context, unsigned core, struct events *events);
    void *context;
    bool is_eager; // for tests: even the shortest launch gets all cores
};

struct speculation *speculation_start(struct machine *machine,
                                      struct speculation_settings settings);

// Returns false, with nothing changed, if the launch must run serially.
bool speculation_run(struct speculation *speculation, struct launch *launch);

// Before an access to global memory. Returns false if it is not to be performed now. Does not
// return after a conflict.
bool core_claim(struct core *core, const struct access *access);
