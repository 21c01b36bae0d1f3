// What `cs344 bench` found, and the figures that follow from it. The table and the JSON both read
// this.
#pragma once

#include <glib.h>

#include "grader/protocol/bench.h"
#include "grader/protocol/record.h"
#include "grader/sets/set.h"

enum row_role {
    ROW_SUBMISSION,
    ROW_SOLUTION,
    ROW_TUNED,
    ROW_LIBRARY,
    ROW_CPU,
    ROW_FLOOR,
    ROW_STEP
};

enum row_status {
    ROW_TIMED,
    ROW_FAILED,  // the file is at fault
    ROW_SKIPPED, // this machine lacks something
};

struct bench_row {
    enum row_role role;
    char *label;
    enum row_status status;
    char *note; // why there is no time, or what to know about it; may be NULL
    unsigned runs;
    struct timing_record timing;
};

// One benchmark.
struct bench_section {
    const struct problem_set *set;
    const struct test_case *test_case;
    struct benchmark benchmark;
    uint64_t bytes_read, bytes_written;      // on the device, in one pass
    GPtrArray *rows;                         // struct bench_row
    uint64_t bytes_to_device, bytes_to_host; // of pinned arguments
};

struct bench_report {
    const char *device_name, *toolkit_version;
    uint64_t seed;
    struct card_speed card; // zeros if no file ran
    GPtrArray *sections;    // struct bench_section
};

struct bench_section *report_add_section(struct bench_report *report, const struct problem_set *set,
                                         const struct test_case *test_case,
                                         const struct benchmark *benchmark);
void bench_report_clear(struct bench_report *report);

// Sorts `microseconds`.
struct bench_row *section_add_times(struct bench_section *section, enum row_role role,
                                    const char *label, double *microseconds, unsigned runs);
void section_add_untimed(struct bench_section *section, enum row_role role, const char *label,
                         enum row_status status, const char *note);
// Adds a row for each of memory, the bus and arithmetic that the case needs.
void section_add_floor(struct bench_section *section, const struct card_speed *card);

// The fastest timed row with this role, or NULL. Of the floors, it is the slowest that holds.
const struct bench_row *section_fastest(const struct bench_section *section, enum row_role role);

// How many times as fast as `other` a row is; 0 if either is NULL or has no time.
double row_speedup(const struct bench_row *row, const struct bench_row *other);

// The speedup of tuned.cu over the benchmark's rival; 0 if there is no target or no time for it.
double section_speedup_for_target(const struct bench_section *section);

// Rows that a speed is set against, in the order of the table's columns.
enum { YARDSTICK_COUNT = 4 };
extern const enum row_role yardsticks[YARDSTICK_COUNT];

// table.c and json.c. The caller frees the text. The table may be printed piece by piece: only the
// piece from section 0 has the heading.
char *bench_table(const struct bench_report *report, unsigned first_section);
char *bench_json(const struct bench_report *report);
