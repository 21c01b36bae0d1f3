// Where a run spent its effort, line by line, and how long that would take on a card. Times are
// estimates, in microseconds.
#pragma once

#include "grader/diagnosis/executable.h"
#include "grader/protocol/profile.h"
#include "grader/runner/records.h"

struct profile_line {
    enum activity activity;
    struct location location; // its `file` is NULL inside a library
    struct profile_counts counts;
    struct demand demand;
    struct warp_sample sample;
    double microseconds; // in a kernel: its part of the kernel's time on the card
};

struct kernel_profile {
    char *name;
    struct profile_line launches;
    GArray *lines; // struct profile_line, in the order of the source
    struct kernel_estimate estimate;
};

struct profile {
    struct card_model card;
    GArray *kernels;    // struct kernel_profile, in the order of first launch
    GArray *host_lines; // struct profile_line: copies, memsets and allocations
    GArray *operations; // struct operation_record, in the order of their calls; the first so many
    struct run_record run;
    uint64_t host_bytes; // of the data that has to be copied; UINT64_MAX if nobody knows
};

// NULL if there are no records of a profile. Host lines take a process each to find, so they are
// left out unless they are asked for.
struct profile *profile_from_records(struct executable *executable, const struct records *records,
                                     const struct card_model *card, bool finds_host_lines);
struct profile *profile_new(const struct card_model *card);
void profile_free(struct profile *profile);

const char *activity_name(enum activity activity);

// estimates.c

// The kernel's time on the card, if its launches together had this demand and were so divided.
double kernel_time_with(const struct card_model *card, const struct kernel_profile *kernel,
                        const struct demand *demand, const struct division *division);
// Sets the `microseconds` of its lines.
void kernel_share_out_time(const struct card_model *card, struct kernel_profile *kernel);

enum bound kernel_bound(const struct kernel_profile *kernel);
enum bound kernel_bound_on_card(const struct kernel_profile *kernel); // never its launches
// That of the longest kernel, unless launches, copies or allocations take longer than all kernels.
enum bound profile_bound(const struct profile *profile);

// What two runs are compared by.
struct profile_summary {
    double microseconds; // of the whole run
    double on_full_card; // of its kernels: see model_on_full_card()
    double work;         // the instructions of all threads
};

struct profile_summary profile_summarise(const struct profile *profile);
double kernel_work(const struct kernel_profile *kernel);

const char *bound_name(enum bound bound);  // for JSON: "shared_memory"
const char *bound_words(enum bound bound); // "shared memory"

// "12.3 µs", "4.56 ms"
char *microseconds_text(double microseconds);
