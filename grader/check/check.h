// Checks a whole program: builds it, runs it once as its user would, and explains what went wrong.
#pragma once

#include "grader/compile/lab.h"
#include "grader/compile/nvcc_line.h"
#include "grader/diagnosis/diagnosis.h"
#include "grader/diagnosis/profile.h"

// Follows a check while it runs. Each function may be NULL.
struct check_observer {
    void (*on_step)(void *context, const char *step); // "compiling"; "" when the program starts
    void (*on_output)(void *context, int descriptor, const char *bytes, size_t count);
    // Several times a second while the program runs; `progress` is NULL until a kernel has.
    void (*on_tick)(void *context, const struct progress_record *progress);
    void *context;
};

struct check_options {
    const struct nvcc_line *line;
    const char *const *arguments; // the program's
    int input;                    // its standard input, or -1 for none
    bool keeps_stderr_apart;      // otherwise all that it prints counts as stdout, in order
    bool prints_to_terminal;

    enum backend_choice backend;
    int device;
    uint64_t seed;
    unsigned jobs;   // for the compiler, and for each launch
    bool is_fast;    // see struct job
    uint64_t budget; // warp instructions, or 0 for no limit
    uint64_t memory_bytes, output_bytes;
    struct card_model card; // that the simulator plays, if it has a name
    bool profiles;

    struct check_observer observer;
    GCancellable *cancellable; // may be NULL
    // Once this is set, the check ends with what it knows. May be NULL.
    const volatile sig_atomic_t *interrupt;
};

struct check_options check_options_default(const struct nvcc_line *line);

// The start and the end of what was printed to one stream.
struct printed {
    GString *text;
    uint64_t omitted_bytes; // from the middle
};

enum { KEPT_HALF_BYTES = 2 << 20 };

struct check_result {
    struct diagnosis diagnosis;
    bool has_run, was_interrupted;
    bool is_unheard; // its records broke off
    int exit_code;   // as a shell has it, so 128 more than a signal
    int signal;      // or 0
    struct printed out, err;
    uint64_t warp_instructions, launches;
    struct profile *profile; // if the options ask, and it has used the device; or NULL
};

// Whether the line names a source, and files that are there and can be used.
bool check_files(const struct nvcc_line *line, GError **error);

// Returns NULL if the machine, a file or an option is at fault, or with G_IO_ERROR_CANCELLED.
struct check_result *check_program(const struct lab *lab, const struct check_options *options,
                                   GError **error);

struct check_result *check_result_new(const struct check_options *options);
void check_result_free(struct check_result *result);

// Valid UTF-8, with a line in place of what was left out. The caller frees it.
char *printed_text(const struct printed *printed);
