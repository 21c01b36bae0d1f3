// Builds a whole program from a command line of nvcc's, in a folder of its own.
#pragma once

#include "grader/compile/source.h"
#include "grader/compile/stages.h"

struct program_request {
    const struct toolkit *toolkit;
    const struct nvcc_line *line;
    const struct source *source; // from source_read_program(); it gains the headers that are used
    const struct device *device; // NULL for the simulator
    enum optimisation optimisation;
    bool is_for_second_run; // so what it writes can be kept from the user's files
    unsigned jobs;
    bool skips_host_checks;
    struct side_job *side_job; // see struct builder
};

// Returns false if the machine or the command line is at fault. A program that does not compile is
// a build's `state`.
bool build_program(struct build *build, const struct program_request *request,
                   const struct supervision *supervision, GError **error);

// Compiles the device code alone, for the simulator and DEBUGGABLE whatever the request says.
bool survey_program(struct survey *survey, const struct program_request *request,
                    const struct supervision *supervision, GError **error);
