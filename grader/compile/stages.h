// Compiling and linking as a user's own command line asks, but for our back end. `cs344 check` and
// cs344-nvcc are both made of these. They run in the user's folder, and each returns false only if
// the machine is at fault.
#pragma once

#include "grader/compile/builder.h"
#include "grader/compile/device.h"
#include "grader/compile/nvcc_line.h"

// Options that choose nvcc's last stage, or say where its result goes.
#define STAGE_OPTIONS "c dlink link lib run run-args o odir"
// Options with which nvcc makes no object at all.
#define EARLY_STAGE_OPTIONS \
    "E M MM cuda cubin fatbin ptx optix-ir ltoir dryrun clean h V code-ls arch-ls"
#define DEPENDENCY_OPTIONS "MD MMD MF MT MP"

struct stage_request {
    const struct nvcc_line *line;
    const struct device *device; // NULL for the simulator
    enum optimisation optimisation;
    const char *own_options; // the names of those that the caller does not want passed on
    bool skips_host_checks;
    bool omits_lambda_option, may_use_std; // for the first try: see lambdas.h
};

// What host_checks_flags() gives for this request.
const char *stage_host_checks(const struct toolkit *toolkit, const struct stage_request *request);

// Runs nvcc on one file. `words` name it, the stage and the output. If it was copied,
// `quote_folder` is where it came from; otherwise NULL. Tries again where other options would do
// better.
bool stage_compile(struct builder *builder, const struct stage_request *request,
                   const char *const *words, const char *quote_folder, GError **error);

// Tells an object from stage_compile() what its kernels would need on a GPU: see resources.h.
bool stage_add_resources(const struct builder *builder, const struct stage_request *request,
                         const char *source, const char *quote_folder, const char *object,
                         GError **error);

// Links the line's files, with `objects` in place of its sources. `words` name the stage and the
// output. Where the result has to run, it gets our back end.
bool stage_link(struct builder *builder, const struct stage_request *request, char **objects,
                const char *const *words, GError **error);

// Makes an object bring the simulator with it, whatever links it.
bool stage_make_self_contained(struct builder *builder, const char *object, GError **error);
