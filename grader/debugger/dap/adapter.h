// What the handlers of requests share.
//
//   dap.c          the list of requests, and running the program
//   launch.c       from a launch configuration to a session
//   breakpoints.c  the editor's lists of them
//   stack.c        threads, frames and variables
//
// Thread 1 is the one that stopped. The other threads of its warp follow it.
#pragma once

#include "grader/debugger/dap/connection.h"
#include "grader/debugger/terminal/commands.h"

enum { STOPPED_THREAD = 1 };

struct editor {
    struct connection connection;
    int first_line; // 1 or 0, as the editor counts

    const struct target_request *default_request;
    struct wanted_finding wanted;
    struct lab *lab;
    struct nvcc_line *line;
    char *file;
    struct inferior_observer observer;
    FILE *out;
    GString *captured;       // while a command from the debug console runs; otherwise NULL
    struct session *session; // NULL until the launch
    struct console console;

    bool stops_on_entry, is_configured, has_started, wants_pause, wants_to_quit;
    bool has_moved;        // by a command from the debug console
    int64_t running_since; // 0 while nothing runs
    struct thread_id stopped;

    GPtrArray *breakpoints;
    json_int_t last_breakpoint;
    GHashTable *watchable; // struct watched, by its "dataId"
    GPtrArray *references; // to values that have parts, until the next move
};

// Returns the body of the response, or NULL: with `error` to refuse it, and otherwise for none.
typedef json_t *request_function(struct editor *editor, const json_t *arguments, GError **error);

// launch.c
request_function on_launch;

// breakpoints.c
request_function on_set_breakpoints, on_set_function_breakpoints, on_set_data_breakpoints,
    on_data_breakpoint_info;
GPtrArray *editor_breakpoints_new(void);
// Those that came before the launch.
void editor_place_breakpoints(struct editor *editor);
// Of the one that the session has stopped at; empty if it was typed in the debug console.
json_t *editor_hit_breakpoints(const struct editor *editor);

// stack.c
request_function on_threads, on_stack_trace, on_scopes, on_variables, on_evaluate;
GPtrArray *editor_references_new(void);
// Gives the focus to the request's "threadId" or "frameId", if it has one.
bool editor_select(struct editor *editor, const json_t *arguments, GError **error);
// Selects the frame of a "variablesReference", and returns the expression for its part "name".
char *editor_select_part(struct editor *editor, const json_t *arguments, GError **error);
json_t *source_to_json(const struct source_file *file);
