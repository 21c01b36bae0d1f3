// Each request replaces one of the editor's lists: that of a file, of functions, or of data.
#include "grader/debugger/dap/adapter.h"
#include "grader/support/text.h"

static const char FUNCTIONS[] = "\nfunctions", DATA[] = "\ndata";

struct listed_breakpoint {
    json_int_t id;
    char *list; // a path, or one of the two above
    json_t *request;
    unsigned number; // in the session, or 0
};

static void listed_breakpoint_free(void *data)
{
    struct listed_breakpoint *listed = data;
    g_free(listed->list);
    json_decref(listed->request);
    g_free(listed);
}

GPtrArray *editor_breakpoints_new(void)
{
    return g_ptr_array_new_with_free_func(listed_breakpoint_free);
}

static struct breakpoint *add_watchpoint(struct editor *editor, const json_t *request,
                                         GError **error)
{
    const char *id = json_text_of(request, "dataId"), *access = json_text_of(request, "accessType");
    const struct watched *watched = id ? g_hash_table_lookup(editor->watchable, id) : NULL;
    if (!watched) {
        fail(error, EXIT_USAGE, "that memory is from another run. Choose the variable again.");
        return NULL;
    }
    return watchpoint_add(editor->session, watched,
                          g_strcmp0(access, "read") == 0        ? WATCH_READS
                          : g_strcmp0(access, "readWrite") == 0 ? WATCH_ACCESSES
                                                                : WATCH_CHANGES);
}

static struct breakpoint *add(struct editor *editor, const struct listed_breakpoint *listed,
                              GError **error)
{
    const json_t *request = listed->request;
    const char *condition = json_text_of(request, "condition"),
               *name = json_text_of(request, "name");
    if (!editor->session) {
        fail(error, EXIT_USAGE, "the program has not been launched yet.");
        return NULL;
    }
    if (g_str_equal(listed->list, DATA))
        return add_watchpoint(editor, request, error);
    g_autofree char *where =
        g_str_equal(listed->list, FUNCTIONS)
            ? g_strdup(name ? name : "")
            : g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, listed->list,
                              CLAMP(json_number_of(request, "line"), -1, INT_MAX) + 1 -
                                  editor->first_line);
    return breakpoint_add(editor->session, where, condition && *condition ? condition : NULL,
                          error);
}

static json_t *place(struct editor *editor, struct listed_breakpoint *listed)
{
    g_autoptr(GError) error = NULL;
    const struct breakpoint *breakpoint = add(editor, listed, &error);
    g_autofree char *message = error ? text_printable(error->message) : NULL;
    json_t *answer = json_pack("{sI sb ss*}", "id", listed->id, "verified", breakpoint != NULL,
                               "message", message);
    listed->number = breakpoint ? breakpoint->number : 0;
    if (breakpoint && breakpoint->places) {
        const struct statement *first = (const struct statement *)breakpoint->places->data;
        json_object_update_new(answer,
                               json_pack("{so si}", "source", source_to_json(first->file), "line",
                                         (int)first->line - 1 + editor->first_line));
    }
    return answer;
}

static json_t *replace_list(struct editor *editor, const char *list, const json_t *requests)
{
    for (unsigned i = editor->breakpoints->len; i-- > 0;) {
        const struct listed_breakpoint *old = editor->breakpoints->pdata[i];
        if (!g_str_equal(old->list, list))
            continue;
        if (old->number)
            breakpoint_delete(editor->session, breakpoint_find(editor->session, old->number));
        g_ptr_array_remove_index(editor->breakpoints, i);
    }
    json_t *answers = json_array();
    for (size_t i = 0; i < json_array_size(requests); i++) {
        struct listed_breakpoint listed = {++editor->last_breakpoint, g_strdup(list),
                                           .request = json_incref(json_array_get(requests, i))};
        json_array_append_new(answers, place(editor, &listed));
        g_ptr_array_add(editor->breakpoints, g_memdup2(&listed, sizeof listed));
    }
    return json_pack("{so}", "breakpoints", answers);
}

json_t *on_set_breakpoints(struct editor *editor, const json_t *arguments, GError **error)
{
    const char *path = json_text_of(json_object_get(arguments, "source"), "path");
    if (path)
        return replace_list(editor, path, json_object_get(arguments, "breakpoints"));
    fail(error, EXIT_USAGE, "breakpoints need the path of their source.");
    return NULL;
}

json_t *on_set_function_breakpoints(struct editor *editor, const json_t *arguments, GError **error)
{
    (void)error;
    return replace_list(editor, FUNCTIONS, json_object_get(arguments, "breakpoints"));
}

json_t *on_set_data_breakpoints(struct editor *editor, const json_t *arguments, GError **error)
{
    (void)error;
    return replace_list(editor, DATA, json_object_get(arguments, "breakpoints"));
}

json_t *on_data_breakpoint_info(struct editor *editor, const json_t *arguments, GError **error)
{
    g_autofree char *expression = editor_select_part(editor, arguments, error);
    if (!expression)
        return NULL;
    g_autoptr(GError) obstacle = NULL;
    struct watched *watched = watched_new(editor->session, expression, &obstacle);
    g_autofree char *description = text_printable(watched ? expression : obstacle->message);
    if (!watched)
        return json_pack("{sn ss}", "dataId", "description", description);
    char *id = g_strdup_printf("%u %s", g_hash_table_size(editor->watchable), description);
    g_hash_table_insert(editor->watchable, id, watched);
    return json_pack("{ss ss s[sss]}", "dataId", id, "description", description, "accessTypes",
                     "write", "read", "readWrite");
}

void editor_place_breakpoints(struct editor *editor)
{
    for (unsigned i = 0; i < editor->breakpoints->len; i++)
        connection_send_event(&editor->connection, "breakpoint",
                              json_pack("{ss so}", "reason", "changed", "breakpoint",
                                        place(editor, editor->breakpoints->pdata[i])));
}

json_t *editor_hit_breakpoints(const struct editor *editor)
{
    json_t *ids = json_array();
    for (unsigned i = 0; i < editor->breakpoints->len; i++) {
        const struct listed_breakpoint *listed = editor->breakpoints->pdata[i];
        if (listed->number == editor->session->breakpoint_hit)
            json_array_append_new(ids, json_integer(listed->id));
    }
    return ids;
}
