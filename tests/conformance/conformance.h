// The conformance program runs the same checks on a GPU, to record their results, and in the
// simulator, to compare. A suite makes results and hands them over; it never knows which it is.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ledger;

// Two floats agree if they are within `ulps` steps of each other, or within `absolute`.
struct tolerance {
    unsigned bits; // of the format; 0 for results that must match bit for bit
    double ulps, absolute;
};

struct results {
    const char *name;
    const uint64_t *values;
    size_t count;
    struct tolerance tolerance;
    const uint64_t *operands[4]; // `count` of each, or NULL; only to be shown
};

void ledger_add_results(struct ledger *ledger, const struct results *results);
void ledger_add_text(struct ledger *ledger, const char *name, const char *text);

#define CRASH_OUTCOME "ends the process"

// Ends the program if a call that the suite relies on has failed.
#define MUST(call) must_succeed((call), #call)
void must_succeed(int error, const char *call);

void run_instructions(struct ledger *ledger);
void run_math(struct ledger *ledger);
void run_later(struct ledger *ledger);
void run_matrices(struct ledger *ledger);
void run_cards(struct ledger *ledger);
void run_services(struct ledger *ledger);
void run_limits(struct ledger *ledger);
void run_children(struct ledger *ledger);
void run_programs(struct ledger *ledger);
void run_textures(struct ledger *ledger);
void run_sampling(struct ledger *ledger);
void run_arrays(struct ledger *ledger);
void run_volumes(struct ledger *ledger);
void run_surfaces(struct ledger *ledger);
void run_references(struct ledger *ledger);
void run_runtime(struct ledger *ledger);
void run_streams(struct ledger *ledger);
void run_capture(struct ledger *ledger);
void run_graphs(struct ledger *ledger);
void run_conditionals(struct ledger *ledger);
void run_devices(struct ledger *ledger);
void run_memory(struct ledger *ledger);

#ifdef __cplusplus
}
#endif
