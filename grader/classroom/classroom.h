// What the instructor's commands do. In a build without libarchive, each of these
// functions only says what to install.
#pragma once

#include "grader/grading/grade.h"

enum { MAX_DEVICES = 64 };

// For one set.
struct class_options {
    struct grade_options grading; // for every student; `jobs` is for the whole class
    const char *submissions, *output;
    const char *term; // the folder that holds `output` beside those of other sets, or NULL

    // The folder remembers these for a later run, unless that one forgets.
    const char *key_file;       // or NULL
    const char *assignment;     // the name of the column in Canvas, or NULL
    bool allows_library;        // whatever the key says
    const char *const *rosters; // those of all sets in this run, ending with NULL
    GPtrArray *parsed_rosters;  // the same, once a set has read them; all sets share the list
    bool forgets;
    bool shares_key;               // it has been given for all sets in this run
    bool has_key_of_term;          // it has not been given, and the set is new
    unsigned set_index, set_count; // in this run

    int devices[MAX_DEVICES];
    unsigned device_count;
    bool names_devices; // the user chose them, so they must work
    bool goes_without_sandbox;

    // With a `shard_count`, only one student in that many is graded, and no table is written.
    unsigned shard, shard_count;
    bool only_merges; // write the tables from the results that are there
};

bool class_grade(const struct class_options *options, GError **error);

struct slurm_request {
    const char *const *class_words;  // the command that grades the whole class, ending with NULL
    const char *const *sbatch_words; // the user's own options, ending with NULL
    unsigned tasks;                  // or 0 to go by the size of the class
    unsigned cores;                  // for each task
};

// Submits a job array that grades the class, and a job that merges its results.
bool class_submit(const struct class_options *options, const struct slurm_request *request,
                  GError **error);

// Writes a zip to upload to Gradescope. `options` come from `key_file`, which may be NULL.
bool gradescope_export(const struct grade_options *options, const char *key_file,
                       const char *output, GError **error);

// What that zip runs: grades the one submission in `folder`, and writes `output` in time.
bool gradescope_grade(const struct grade_options *options, const char *key_file, const char *folder,
                      const char *output, GError **error);
