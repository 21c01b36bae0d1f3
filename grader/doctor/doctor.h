// Examines the machine: what is there, what is wrong with it, and how to mend that.
#pragma once

#include "grader/compile/device.h"

enum check_state {
    CHECK_OK,
    CHECK_ABSENT,  // something that one can do without
    CHECK_PROBLEM, // something that is there and does not work, or that grading needs
};

struct check {
    const char *subject;
    enum check_state state;
    char *text;
    char *fix; // may be NULL, and may have several lines
};

struct doctor {
    struct supervision supervision;
    GArray *checks; // struct check
    struct toolkit toolkit;
    GArray *usable_devices; // struct device
    bool simulator_works;
    unsigned working_gpus;
};

// Runs every check. Returns false if it could not even begin.
bool doctor_examine(struct doctor *doctor, GError **error);
void doctor_clear(struct doctor *doctor);

// For the checks themselves.

G_GNUC_PRINTF(4, 5)
void doctor_note(struct doctor *doctor, const char *subject, enum check_state state,
                 const char *format, ...);
// Gives the latest note its fix.
G_GNUC_PRINTF(2, 3) void doctor_advise(struct doctor *doctor, const char *format, ...);

// Runs a tool in the workspace, and returns whether it succeeded. The caller frees `output`.
bool doctor_run(const struct doctor *doctor, const char *const *words, char **output);

// The line of a tool's output that best says why it failed.
char *doctor_gist(const char *output);

// Returns true if nvcc can compile.
bool check_toolchain(struct doctor *doctor);
void check_gpus(struct doctor *doctor);
void check_extras(struct doctor *doctor, bool can_compile);
// `device` is NULL for the simulator.
bool check_back_end(struct doctor *doctor, const struct device *device);
