// The steps that every kind of build is made of.
#pragma once

#include "grader/compile/side_job.h"
#include "grader/compile/toolkit.h"
#include "simulator/capabilities.h"

enum optimisation {
    OPTIMISED,
    UNOPTIMISED, // device code does just what the source says, in its order
    DEBUGGABLE,  // slower still, and a variable that is not set on every path stays so
};

// nvcc's options for it, separated by spaces. All keep the lines of device code.
const char *optimisation_flags(enum optimisation optimisation);

// For steps that make no device code of the user's. For the others, see cards.h.
#define SIMULATOR_TARGET "arch=compute_75,code=compute_75"

// In lib/cs344/: the simulator, for whole programs.
#define RUNTIME_LIBRARY "libcs344_runtime.so"

enum build_state { BUILD_READY, BUILD_COMPILE_FAILED, BUILD_LINK_FAILED };

struct build {
    enum build_state state;
    char *folder;
    char *program;
    char *log;              // what the step that failed printed, or else the compiler's warnings
    bool has_loose_streams; // see struct job
    bool reads_input, leaves_traces; // of a whole program: see the symbols_ functions
};

// Also removes its folder.
void build_clear(struct build *build);

// What the PTX of a DEBUGGABLE build shows in the user's own device code, and the optimiser hides.
struct survey {
    bool has_unset_variable; // on some path, it may be read before it is written
    bool has_shared_scalar;  // if it is only ever set to one value, it is taken to start with that
    bool has_local_array;    // it may be padded, or kept in registers
    GPtrArray *ptx;          // if the caller provides it: gains the text of each file
};

struct builder {
    struct build *build;
    const struct toolkit *toolkit;
    const struct supervision *supervision;
    const char *working_folder;  // or NULL for the build's own
    const char *const *settings; // for the tools' environment, or NULL
    bool has_succeeded;          // the last step
    bool has_spare_core;         // see passes.h
    struct side_job *side_job;   // starts when the compile has no more use for that core; or NULL
    struct card_choice card;     // for the simulator
};

// Whether a log is that of a tool that broke a limit, as it would again.
bool log_shows_broken_limit(const char *log);

// nvcc and `arguments`, which are separated by single spaces.
GStrvBuilder *builder_nvcc_words(const struct builder *builder, const char *arguments);

// Each of these returns false only if the machine is at fault.

// Runs a tool, and puts what it printed in the build's log.
bool builder_run(struct builder *builder, const char *const *words, GError **error);

// The same for builder_nvcc_words().
bool builder_run_nvcc(struct builder *builder, const char *arguments, GError **error);

// The same with the words in a list, which it empties.
bool builder_run_list(struct builder *builder, GStrvBuilder *words, GError **error);

// When no error points into the user's files, a file with nothing in it shows whose fault it is.
bool builder_check_compiler(struct builder *builder, GError **error);

// Makes `name` in the build's folder a link to `target`.
bool builder_link_into_folder(const struct builder *builder, const char *name, const char *target,
                              GError **error);

// The names that these objects and libraries use and do not define, each once.
char **builder_undefined_symbols(const struct builder *builder, const char *const *files,
                                 GError **error);

bool symbols_match(char **symbols, const char *pattern); // any of them
// Whether code that uses these symbols can make a stream that ignores the default stream.
bool symbols_make_loose_streams(char **symbols);
bool symbols_read_input(char **symbols);
// Whether it can change anything outside itself that worker/overlay.c does not catch.
bool symbols_leave_traces(char **symbols);

// Adds what a PTX file shows to a survey.
bool builder_survey(struct builder *builder, const char *ptx, struct survey *survey,
                    GError **error);
