// Reads what a worker sent. It shares a process with the submission, so nothing is taken on trust.
#pragma once

#include <glib.h>

#include "grader/protocol/profile.h"

enum { MAX_FINDINGS = 200 }; // of each severity

struct records {
    GArray *findings;    // struct finding_record, in order of arrival
    GArray *kernels;     // struct kernel_record
    GPtrArray *profiles; // GBytes: the bodies of RECORD_PROFILE, for their reader to validate
    GArray *operations;  // struct operation_record
    struct run_record run;
    GArray *trace;                   // struct finding_record
    GArray *positions;               // struct finding_record
    GArray *modules;                 // struct module_record
    GArray *writers;                 // struct writer_record
    GArray *last_launches;           // struct launch_record
    GPtrArray *snapshots, *ptx;      // text
    uint64_t dropped_findings;       // beyond MAX_FINDINGS
    struct progress_record progress; // the latest
    // The launch from the host by whose end the last finding that needs review had come.
    uint64_t last_doubted_launch;
    bool has_fresh_doubt;
    size_t parsed_bytes;
    unsigned calls_done;
    bool has_totals, has_timing;
    struct totals_record totals;
    struct timing_record timing;
    char *trouble;
    bool device_is_too_small;
    bool is_garbled; // reading stopped at something that no worker sends
};

// Reads on in a stream that is still growing, as far as its records are whole. `records` starts as
// zeros.
void records_follow(struct records *records, const char *bytes, size_t count);
// Reads a stream that has ended.
void records_parse(struct records *records, const char *bytes, size_t count);
void records_clear(struct records *records);

// Whether the doubles in so many bytes can all be worked with.
bool are_times(const void *doubles, size_t bytes);
