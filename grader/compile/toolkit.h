// The CUDA Toolkit that compiles submissions.
#pragma once

#include "grader/protocol/job.h"
#include "grader/runner/process.h"

struct toolkit {
    char *nvcc;
    char *folder;        // as nvcc spells it in the paths of its headers
    char *version;       // "13.0.88"
    unsigned major;      // 13
    char *host_compiler; // as nvcc calls it: a path, or a name on the PATH
    bool host_is_gcc;
    bool host_can_fill_locals; // with -ftrivial-auto-var-init, which came with GCC 12
    char *identity;            // a digest of all about it that decides what it compiles a file to
};

// cs344-nvcc may be on the PATH as nvcc, or behind a script of that name. Asked about this file, it
// says what it is.
#define PROBE_FILE "cs344-probe.cu"
#define DROP_IN_ANSWER "this is cs344-nvcc"

// $CS344_NVCC, or else the nvcc on the PATH, or else the one that this program was built with.
bool toolkit_find(struct toolkit *toolkit, const struct supervision *supervision, GError **error);
void toolkit_clear(struct toolkit *toolkit);

// The runtime's structures differ between major versions, and the back ends were built for one.
unsigned toolkit_expected_major(void);

// One of the toolkit's other programs, such as compute-sanitizer, or NULL.
char *toolkit_find_program(const struct toolkit *toolkit, const char *name);

// The folders whose source files are not the user's: the toolkit's, the system's and utils/.
// `toolkit_folder` is as in struct toolkit.
char **foreign_roots_new(const char *toolkit_folder);
void job_set_foreign_roots(struct job *job, const char *toolkit_folder);
