#include "grader/debugger/dap/dap.h"

#include "grader/debugger/dap/adapter.h"
#include "grader/support/text.h"

enum {
    // A request that needs a stop waits so long for one.
    PATIENCE_MICROSECONDS = 2 * G_USEC_PER_SEC,
    // An editor sends its launch and its breakpoints at once, in either order.
    LAUNCH_MILLISECONDS = 200,
};

static json_t *on_initialize(struct editor *editor, const json_t *arguments, GError **error)
{
    (void)error;
    static const char *const abilities[] = {
        "supportsConfigurationDoneRequest", "supportsFunctionBreakpoints",
        "supportsConditionalBreakpoints",   "supportsDataBreakpoints",
        "supportsEvaluateForHovers",        "supportsStepBack",
        "supportsExceptionInfoRequest",     "supportsTerminateRequest",
        "supportsValueFormattingOptions"};
    editor->first_line = !json_is_false(json_object_get(arguments, "linesStartAt1"));
    json_t *body = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
        json_object_set_new(body, abilities[i], json_true());
    return body;
}

static json_t *on_nothing(struct editor *editor, const json_t *arguments, GError **error)
{
    (void)editor;
    (void)arguments;
    (void)error;
    return NULL;
}

static json_t *on_configuration_done(struct editor *editor, const json_t *arguments, GError **error)
{
    editor->is_configured = true;
    return on_nothing(editor, arguments, error);
}

static json_t *on_pause(struct editor *editor, const json_t *arguments, GError **error)
{
    editor->wants_pause = true;
    return on_nothing(editor, arguments, error);
}

static json_t *on_disconnect(struct editor *editor, const json_t *arguments, GError **error)
{
    editor->wants_to_quit = true;
    return on_nothing(editor, arguments, error);
}

static json_t *on_terminate(struct editor *editor, const json_t *arguments, GError **error)
{
    editor->console.wants_to_quit = true;
    return on_nothing(editor, arguments, error);
}

static json_t *on_move(struct editor *editor, const json_t *arguments, GError **error)
{
    return editor_select(editor, arguments, error) ? json_pack("{sb}", "allThreadsContinued", true)
                                                   : NULL;
}

static json_t *on_exception_info(struct editor *editor, const json_t *arguments, GError **error)
{
    (void)arguments;
    const char *text = editor->session->finding_text;
    g_autofree char *kind = text ? text_capture("^.*\\[(\\w+)\\]$", text) : NULL;
    if (!kind) {
        fail(error, EXIT_USAGE, "there has been no finding.");
        return NULL;
    }
    return json_pack("{ss ss ss}", "exceptionId", kind, "description", text, "breakMode", "always");
}

struct request_type {
    const char *command;
    request_function *handle;
    bool needs_stop;
    const char *move; // the command that follows the response, or NULL
};

static const struct request_type REQUESTS[] = {
    {"initialize", .handle = on_initialize},
    {"launch", .handle = on_launch},
    {"configurationDone", .handle = on_configuration_done},
    {"setBreakpoints", .handle = on_set_breakpoints},
    {"setFunctionBreakpoints", .handle = on_set_function_breakpoints},
    {"setExceptionBreakpoints", .handle = on_nothing},
    {"threads", .handle = on_threads},
    {"pause", .handle = on_pause},
    {"terminate", .handle = on_terminate},
    {"disconnect", .handle = on_disconnect},
    {"setDataBreakpoints", .handle = on_set_data_breakpoints},
    {"dataBreakpointInfo", on_data_breakpoint_info, .needs_stop = true},
    {"stackTrace", on_stack_trace, .needs_stop = true},
    {"scopes", on_scopes, .needs_stop = true},
    {"variables", on_variables, .needs_stop = true},
    {"evaluate", on_evaluate, .needs_stop = true},
    {"exceptionInfo", on_exception_info, .needs_stop = true},
    {"continue", on_move, true, "continue"},
    {"next", on_move, true, "next"},
    {"stepIn", on_move, true, "step"},
    {"stepOut", on_move, true, "finish"},
    {"stepBack", on_move, true, "reverse-next"},
    {"reverseContinue", on_move, true, "reverse-continue"},
    {0},
};

static const struct request_type *type_of_request(const json_t *request)
{
    const struct request_type *type = REQUESTS;
    while (type->command && !g_str_equal(type->command, json_text_of(request, "command")))
        type++;
    return type;
}

static void send_end(struct editor *editor)
{
    const struct inferior *inferior = editor->session ? editor->session->inferior : NULL;
    if (inferior && !inferior->thread) {
        const GPtrArray *findings = inferior->ending.findings;
        bool has_failed =
            findings->len > 0 && ((const struct finding *)findings->pdata[0])->is_error;
        connection_send_event(
            &editor->connection, "exited",
            json_pack("{si}", "exitCode",
                      inferior->ending.exit_code ? inferior->ending.exit_code : has_failed));
    }
    connection_send_event(&editor->connection, "terminated", NULL);
    editor->console.wants_to_quit = false;
}

static void send_stop(struct editor *editor)
{
    static const char *const reasons[] = {[HALT_AT_BREAKPOINT] = "breakpoint",
                                          [HALT_AT_WATCHPOINT] = "data breakpoint",
                                          [HALT_AFTER_STEP] = "step",
                                          [HALT_AT_FINDING] = "exception",
                                          [HALT_PAUSED] = "pause",
                                          [HALT_AT_START] = "entry"};
    const struct session *session = editor->session;
    editor->stopped = session->focus;
    editor->wants_pause = false;
    g_ptr_array_set_size(editor->references, 0);
    if (editor->wants_to_quit || editor->console.wants_to_quit)
        return;
    if (session->halt == HALT_AT_END || !session->inferior) {
        send_end(editor);
        return;
    }
    g_autofree char *headline = session->halt == HALT_AT_FINDING && session->finding_text
                                    ? text_capture("(?:error|warning): (.*)", session->finding_text)
                                    : NULL;
    connection_send_event(
        &editor->connection, "stopped",
        json_pack("{ss si sb ss* so*}", "reason", reasons[session->halt], "threadId",
                  STOPPED_THREAD, "allThreadsStopped", true, "text", headline, "hitBreakpointIds",
                  session->halt <= HALT_AT_WATCHPOINT ? editor_hit_breakpoints(editor) : NULL));
}

// The editor has been told that it runs, so it hears of a stop even if nothing could move.
static void move(struct editor *editor, const char *command)
{
    g_autoptr(GError) error = NULL;
    editor->wants_pause = false;
    editor->running_since = g_get_monotonic_time();
    // After a wrong output there is no more to run, and the editor should not stay stopped.
    bool is_over = editor->session->inferior &&
                   editor->session->inferior->stop.reason == STOP_END &&
                   !g_str_has_prefix(command, "reverse");
    if (!is_over && !console_execute(&editor->console, command, &error)) {
        g_autofree char *message = text_printable(error->message);
        fprintf(editor->out, "error: %s\n", message);
        editor->session->halt =
            editor->session->halt == HALT_AT_END ? HALT_AT_END : HALT_AFTER_STEP;
    }
    editor->session->halt = is_over ? HALT_AT_END : editor->session->halt;
    editor->running_since = 0;
    send_stop(editor);
}

static void serve(struct editor *editor, json_t *request)
{
    const struct request_type *type = type_of_request(request);
    g_autoptr(GError) error = NULL;
    json_t *body = NULL;
    if (!type->command)
        fail(&error, EXIT_USAGE, "there is no request '%s' here.",
             json_text_of(request, "command"));
    else if (type->needs_stop && (editor->running_since || !editor->has_started))
        fail(&error, EXIT_USAGE,
             editor->has_started ? "the program is running. Pause it first."
                                 : "no program has been launched.");
    else
        body = type->handle(editor, json_object_get(request, "arguments"), &error);
    if (error)
        connection_refuse(&editor->connection, request, error->message);
    else
        connection_respond(&editor->connection, request, body);
    json_decref(request);
    if (!error && type->handle == on_initialize)
        connection_send_event(&editor->connection, "initialized", NULL);
    if (!error && type->handle == on_launch)
        editor_place_breakpoints(editor);
    if (!error && type->move)
        move(editor, type->move);
    if (type->handle == on_evaluate && editor->has_moved && !editor->running_since) {
        editor->has_moved = false;
        send_stop(editor);
    }
}

static enum attention attend(void *context)
{
    struct editor *editor = context;
    GQueue *requests = &editor->connection.requests;
    if (!editor->running_since)
        return GO_ON;
    connection_receive(&editor->connection, 0);
    bool is_patient = g_get_monotonic_time() - editor->running_since < PATIENCE_MICROSECONDS;
    for (GList *link = requests->head, *next; link; link = next) {
        json_t *request = link->data;
        const struct request_type *type = type_of_request(request);
        next = link->next;
        if (is_patient &&
            (type->needs_stop || (type->handle == on_disconnect && link != requests->head)))
            continue;
        g_queue_delete_link(requests, link);
        serve(editor, request);
    }
    // A script may have sent all its requests at once.
    bool is_deserted = editor->connection.is_closed && (!is_patient || !requests->head);
    return editor->wants_pause || editor->wants_to_quit || editor->console.wants_to_quit ||
                   is_deserted
               ? PAUSE
               : GO_ON;
}

static void on_output(void *context, const char *bytes, size_t count)
{
    connection_send_output(&((struct editor *)context)->connection, "stdout", bytes, count);
}

static ssize_t say(void *context, const char *bytes, size_t count)
{
    struct editor *editor = context;
    if (editor->captured)
        g_string_append_len(editor->captured, bytes, (gssize)count);
    else
        connection_send_output(&editor->connection, "console", bytes, count);
    return (ssize_t)count;
}

static json_t *next_request(struct editor *editor)
{
    struct connection *connection = &editor->connection;
    while (!connection->requests.head && !connection->is_closed)
        connection_receive(connection, -1);
    const json_t *first = g_queue_peek_head(&connection->requests);
    if (!first || editor->session ||
        !g_str_has_suffix(json_text_of(first, "command"), "Breakpoints"))
        return g_queue_pop_head(&connection->requests);
    connection_receive(connection, LAUNCH_MILLISECONDS);
    for (unsigned i = 0; i < connection->requests.length; i++)
        if (type_of_request(g_queue_peek_nth(&connection->requests, i))->handle == on_launch)
            return g_queue_pop_nth(&connection->requests, i);
    return g_queue_pop_head(&connection->requests);
}

enum exit_code debug_for_editor(const struct target_request *request, struct wanted_finding wanted)
{
    struct editor editor = {
        connection_open(),
        1,
        request,
        wanted,
        .breakpoints = editor_breakpoints_new(),
        .watchable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, watched_free),
        .references = editor_references_new()};
    editor.observer = (struct inferior_observer){on_output, attend, &editor};
    editor.out = fopencookie(&editor, "w", (cookie_io_functions_t){.write = say});
    setvbuf(editor.out, NULL, _IOLBF, 0);
    for (json_t *next; !editor.wants_to_quit && (next = next_request(&editor));) {
        serve(&editor, next);
        if (editor.session && editor.is_configured && !editor.has_started) {
            editor.has_started = true;
            move(&editor, editor.stops_on_entry ? "start" : "run");
        }
        if (editor.console.wants_to_quit && !editor.wants_to_quit)
            send_end(&editor);
    }
    console_clear(&editor.console);
    session_free(editor.session);
    lab_close(editor.lab);
    nvcc_line_free(editor.line);
    g_free(editor.file);
    g_ptr_array_unref(editor.breakpoints);
    g_hash_table_unref(editor.watchable);
    g_ptr_array_unref(editor.references);
    fclose(editor.out);
    connection_close(&editor.connection);
    return EXIT_PASSED;
}
