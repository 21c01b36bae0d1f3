#include <inttypes.h>

#include "grader/debugger/dap/adapter.h"
#include "grader/support/text.h"

// For a command that has the name of a variable.
#define COMMAND_PREFIX "-exec "

enum {
    FIRST_LANE_THREAD = STOPPED_THREAD + 1,
    FRAMES_PER_THREAD = 1 << 16,
    HOST_FRAME = FRAMES_PER_THREAD - 1,
    MAX_CHILDREN = 1000, // unless the editor asks for a range
};

// What the editor can open.
struct reference {
    json_int_t frame_id;
    enum { OF_LOCALS, OF_INDICES, OF_VALUE } kind;
    char *expression;
    const struct type *type;
};

static void reference_free(void *reference)
{
    g_free(((struct reference *)reference)->expression);
    g_free(reference);
}

GPtrArray *editor_references_new(void)
{
    return g_ptr_array_new_with_free_func(reference_free);
}

static int refer(struct editor *editor, struct reference reference)
{
    g_ptr_array_add(editor->references, g_memdup2(&reference, sizeof reference));
    return (int)editor->references->len;
}

static struct thread_id thread_numbered(const struct editor *editor, json_int_t number)
{
    struct thread_id thread = editor->stopped;
    if (number != STOPPED_THREAD)
        thread.index = thread.index / LANES * LANES + (uint32_t)(number - FIRST_LANE_THREAD);
    return thread;
}

static bool select_frame(struct editor *editor, json_int_t thread, json_int_t frame, GError **error)
{
    struct session *session = editor->session;
    if (thread < STOPPED_THREAD || thread >= FIRST_LANE_THREAD + LANES || frame < 0)
        return fail(error, EXIT_USAGE, "there is no such thread or frame.");
    session_arrive(session, session->halt, thread_numbered(editor, thread));
    if (frame >= MAX(session->frames->len, 1) && frame != HOST_FRAME)
        return fail(error, EXIT_USAGE, "there is no such frame.");
    session->frame = frame == HOST_FRAME ? 0 : (unsigned)frame;
    return true;
}

static bool select_frame_id(struct editor *editor, json_int_t id, GError **error)
{
    return select_frame(editor, id / FRAMES_PER_THREAD, id % FRAMES_PER_THREAD, error);
}

static json_int_t frame_id_in(const json_t *arguments)
{
    if (json_is_integer(json_object_get(arguments, "frameId")))
        return json_number_of(arguments, "frameId");
    const json_t *thread = json_object_get(arguments, "threadId");
    return (thread ? CLAMP(json_integer_value(thread), 0, INT_MAX) : STOPPED_THREAD) *
           FRAMES_PER_THREAD;
}

bool editor_select(struct editor *editor, const json_t *arguments, GError **error)
{
    return select_frame_id(editor, frame_id_in(arguments), error);
}

json_t *on_threads(struct editor *editor, const json_t *arguments, GError **error)
{
    (void)arguments;
    (void)error;
    json_t *threads = json_array();
    if (editor->running_since || !editor->stopped.launch)
        json_array_append_new(threads,
                              json_pack("{si ss}", "id", STOPPED_THREAD, "name", "program"));
    for (int number = STOPPED_THREAD;
         !editor->running_since && editor->stopped.launch && number < FIRST_LANE_THREAD + LANES;
         number++) {
        struct thread_id thread = thread_numbered(editor, number);
        if (number != STOPPED_THREAD &&
            (thread.index == editor->stopped.index ||
             !inferior_thread(editor->session->inferior, thread).frame_count))
            continue;
        g_autofree char *name = thread_text(editor->session, thread);
        json_array_append_new(threads, json_pack("{si ss}", "id", number, "name", name));
    }
    return json_pack("{so}", "threads", threads);
}

json_t *source_to_json(const struct source_file *file)
{
    g_autofree char *whole = g_canonicalize_filename(file->path, NULL),
                    *path = g_utf8_make_valid(whole, -1);
    g_autofree char *name = g_path_get_basename(path);
    return json_pack("{ss ss}", "name", name, "path", path);
}

static json_t *frame_to_json(const struct editor *editor, json_int_t id, const char *name,
                             struct location at)
{
    return json_pack("{sI ss so si si}", "id", id, "name", name, "source", source_to_json(at.file),
                     "line", (int)at.line - 1 + editor->first_line, "column", 1);
}

// The launch, or where a finding lies that no thread has made.
static struct location host_location(const struct session *session)
{
    if (!session->inferior)
        return (struct location){0};
    if (session->focus.launch || session->halt != HALT_AT_FINDING)
        return place_locate(session, &session->inferior->stop.launch.place);
    return session->finding_location;
}

json_t *on_stack_trace(struct editor *editor, const json_t *arguments, GError **error)
{
    if (!editor_select(editor, arguments, error))
        return NULL;
    const struct session *session = editor->session;
    json_int_t base = frame_id_in(arguments), first = json_number_of(arguments, "startFrame"),
               count = json_number_of(arguments, "levels");
    struct location host = host_location(session);
    json_int_t total = session->frames->len + (host.file != NULL);
    json_t *frames = json_array();
    for (json_int_t i = MAX(first, 0); i < total && (count <= 0 || i - first < count); i++) {
        if (i == session->frames->len) {
            json_array_append_new(frames,
                                  frame_to_json(editor, base + HOST_FRAME, "host code", host));
            continue;
        }
        const struct call_frame *frame = &g_array_index(session->frames, struct call_frame, i);
        g_autofree char *name = function_name(frame_function(frame));
        json_array_append_new(frames,
                              frame_to_json(editor, base + i, name,
                                            (struct location){frame->file, .line = frame->line}));
    }
    return json_pack("{so sI}", "stackFrames", frames, "totalFrames", total);
}

json_t *on_scopes(struct editor *editor, const json_t *arguments, GError **error)
{
    json_int_t id = frame_id_in(arguments);
    if (!editor_select(editor, arguments, error))
        return NULL;
    if (id % FRAMES_PER_THREAD == HOST_FRAME || !session_frame(editor->session))
        return json_pack("{s[]}", "scopes");
    int locals = refer(editor, (struct reference){id, .kind = OF_LOCALS}),
        indices = refer(editor, (struct reference){id, .kind = OF_INDICES});
    return json_pack("{s[{ss ss si sb} {ss si sb}]}", "scopes", "name", "Locals",
                     "presentationHint", "locals", "variablesReference", locals, "expensive", false,
                     "name", "Thread", "variablesReference", indices, "expensive", false);
}

// Of an array; or as many as lie from a pointer to the end of its buffer.
static uint64_t element_count(struct session *session, const struct value *value)
{
    return value->type->kind == KIND_POINTER ? value_reach(session, value) : value->type->count;
}

// `key` is "value" or "result".
static json_t *describe(struct editor *editor, json_int_t frame_id, const char *expression,
                        const json_t *arguments, const char *key, GError **error)
{
    struct session *session = editor->session;
    struct format format = {
        .letter =
            json_is_true(json_object_get(json_object_get(arguments, "format"), "hex")) ? 'x' : 0};
    struct value value;
    g_autofree char *text =
        value_of_text(session, session->focus, session_frame(session), expression, &value, error)
            ? value_format(session, &value, format, error)
            : NULL;
    if (!text)
        return NULL;
    uint64_t count = value.result.state == VALUE_KNOWN ? element_count(session, &value) : 0;
    bool has_parts =
        count > 0 || (value.result.state == VALUE_KNOWN && value.type->kind == KIND_STRUCT);
    // A pointer to one structure opens as that.
    const struct type *type =
        count == 1 && value.type->kind == KIND_POINTER && value.type->target->kind == KIND_STRUCT
            ? value.type->target
        : count ? type_array_of(&session->symbols->types, value.type->target, count)
                : value.type;
    g_autofree char *type_name = text_printable(value.type->name);
    return json_pack(
        "{ss ss si so*}", key, text, "type", type_name, "variablesReference",
        has_parts
            ? refer(editor, (struct reference){frame_id, OF_VALUE, g_strdup(expression), type})
            : 0,
        "indexedVariables", type->count ? json_integer((json_int_t)MIN(count, INT32_MAX)) : NULL);
}

static char *expression_of_part(const struct reference *whole, const char *name)
{
    if (whole->kind != OF_VALUE)
        return g_strdup(name);
    bool is_plain = text_matches("^[\\w.\\[\\]]+$", whole->expression);
    return g_strdup_printf(is_plain ? "%s%s%s" : "(%s)%s%s", whole->expression,
                           *name == '[' ? "" : ".", name);
}

static void add_members(GPtrArray *names, const struct type *type)
{
    for (unsigned i = 0; type->members && i < type->members->len; i++) {
        const struct member *member = &g_array_index(type->members, struct member, i);
        if (member->name)
            g_ptr_array_add(names, text_printable(member->name));
        else
            add_members(names, member->type);
    }
}

static GPtrArray *names_of_parts(const struct session *session, const struct reference *whole,
                                 const json_t *arguments)
{
    static const char *const indices[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    static const int tags[] = {DW_TAG_formal_parameter, DW_TAG_variable};
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; whole->kind == OF_INDICES && i < G_N_ELEMENTS(indices); i++)
        g_ptr_array_add(names, g_strdup(indices[i]));
    for (size_t t = 0; whole->kind == OF_LOCALS && t < G_N_ELEMENTS(tags); t++) {
        g_autoptr(GArray) variables = frame_variables(session_frame(session), tags[t]);
        for (unsigned i = 0; i < variables->len; i++)
            g_ptr_array_add(names,
                            text_printable(dwarf_diename(&g_array_index(variables, Dwarf_Die, i))));
    }
    if (whole->kind != OF_VALUE ||
        (whole->type->count && g_strcmp0(json_text_of(arguments, "filter"), "named") == 0))
        return names;
    add_members(names, whole->type);
    uint64_t start = (uint64_t)json_number_of(arguments, "start"),
             count = (uint64_t)json_number_of(arguments, "count");
    for (uint64_t i = start;
         i < whole->type->count &&
         i - start < (count ? MIN(count, (uint64_t)10 * MAX_CHILDREN) : MAX_CHILDREN);
         i++)
        g_ptr_array_add(names, g_strdup_printf("[%" PRIu64 "]", i));
    return names;
}

static const struct reference *select_reference(struct editor *editor, const json_t *arguments,
                                                GError **error)
{
    json_int_t number = json_number_of(arguments, "variablesReference");
    if (number < 1 || number > editor->references->len) {
        fail(error, EXIT_USAGE,
             "there is no such variablesReference. Each lasts until the next move.");
        return NULL;
    }
    const struct reference *reference = editor->references->pdata[number - 1];
    return select_frame_id(editor, reference->frame_id, error) ? reference : NULL;
}

char *editor_select_part(struct editor *editor, const json_t *arguments, GError **error)
{
    const char *name = json_text_of(arguments, "name");
    if (!name) {
        fail(error, EXIT_USAGE, "the request needs a name.");
        return NULL;
    }
    if (!json_number_of(arguments, "variablesReference"))
        return editor_select(editor, arguments, error) ? g_strdup(name) : NULL;
    const struct reference *whole = select_reference(editor, arguments, error);
    return whole ? expression_of_part(whole, name) : NULL;
}

json_t *on_variables(struct editor *editor, const json_t *arguments, GError **error)
{
    const struct reference *whole = select_reference(editor, arguments, error);
    if (!whole)
        return NULL;
    g_autoptr(GPtrArray) names = names_of_parts(editor->session, whole, arguments);
    json_t *variables = json_array();
    for (unsigned i = 0; i < names->len; i++) {
        g_autoptr(GError) obstacle = NULL;
        g_autofree char *expression = expression_of_part(whole, names->pdata[i]);
        json_t *variable =
            describe(editor, whole->frame_id, expression, arguments, "value", &obstacle);
        g_autofree char *reason = variable ? NULL : value_obstacle_text(obstacle);
        variable =
            variable ? variable : json_pack("{ss si}", "value", reason, "variablesReference", 0);
        json_object_update_new(
            variable, json_pack("{ss ss*}", "name", names->pdata[i], "evaluateName", expression));
        json_array_append_new(variables, variable);
    }
    return json_pack("{so}", "variables", variables);
}

static json_t *run_command(struct editor *editor, const char *line, GError **error)
{
    uint64_t moves = editor->session->moves;
    g_autoptr(GString) said = editor->captured = g_string_new(NULL);
    editor->wants_pause = false;
    editor->running_since = g_get_monotonic_time();
    bool is_done = console_execute(&editor->console, line, error);
    fflush(editor->out);
    editor->running_since = 0;
    editor->captured = NULL;
    editor->has_moved = editor->session->moves != moves;
    g_autofree char *text = g_strchomp(text_printable(said->str));
    return is_done ? json_pack("{ss si}", "result", text, "variablesReference", 0) : NULL;
}

// In the debug console, what is no expression may be a command: so `n` is a variable if there is
// one.
json_t *on_evaluate(struct editor *editor, const json_t *arguments, GError **error)
{
    const char *text = json_text_of(arguments, "expression");
    if (!text) {
        fail(error, EXIT_USAGE, "the request needs an expression.");
        return NULL;
    }
    if (!editor_select(editor, arguments, error))
        return NULL;
    bool is_typed = g_strcmp0(json_text_of(arguments, "context"), "repl") == 0;
    if (is_typed && g_str_has_prefix(text, COMMAND_PREFIX))
        return run_command(editor, text + strlen(COMMAND_PREFIX), error);
    struct context context = session_context(editor->session, session_frame(editor->session), NULL);
    struct term term;
    if (is_typed && console_is_command(text) && !expression_compile(&context, text, &term))
        return run_command(editor, text, error);
    return describe(editor, frame_id_in(arguments), text, arguments, "result", error);
}
