// Turns a submission into a worker: compiles it, and links it with an adapter and a back end.
#pragma once

#include "grader/compile/builder.h"
#include "grader/compile/device.h"
#include "grader/compile/source.h"

// The name by which the compiler knows the lines of an adapter's code.
#define ADAPTER_FILE "cs344-adapter"

// What calls the entry point.
struct adapter {
    const char *library; // the NAME of lib/cs344/libadapter_NAME.a; or else there is code
    char *code;
    bool follows_source;    // it is CUDA, and is compiled as the end of the submission
    bool takes_old_cuda;    // the submission gets the headers of old_cuda.h that it needs
    unsigned card;          // the compute capability that the set needs, or 0
    unsigned estimated_for; // see struct card_choice
};

struct build_request {
    const struct toolkit *toolkit;
    struct adapter adapter;
    const struct source *source;
    const struct device *device; // NULL for the simulator
    enum optimisation optimisation;
    bool has_spare_core;
    struct side_job *side_job; // see struct builder
};

// In nvcc's warning about a warp function that today's GPUs do not have.
#define REMOVED_INSTRUCTION "() is not valid on compute_70 and above"

// Returns false if the machine is at fault. A file that does not compile is a build's `state`.
// One that compiles by itself, and not with its adapter, has BUILD_LINK_FAILED.
bool build_worker(struct build *build, const struct build_request *request,
                  const struct supervision *supervision, GError **error);

// Compiles the device code alone, for the simulator and DEBUGGABLE whatever the request says.
bool survey_submission(struct survey *survey, const struct build_request *request,
                       const struct supervision *supervision, GError **error);
