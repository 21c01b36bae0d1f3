#include <inttypes.h>

#include "grader/debugger/terminal/commands.h"
#include "grader/support/text.h"

static bool add_breakpoint(struct session *session, const char *words, bool is_temporary,
                           GError **error)
{
    g_autofree char *before = text_capture("^(.*?)\\s*(?:(?<!\\S)if\\b.*)?$", words);
    g_autofree char *condition = text_capture("(?<!\\S)if\\b\\s*(.*)$", words);
    const struct call_frame *frame = session_frame(session);
    if (!(before && *before) && !frame)
        return fail(error, EXIT_USAGE, "name a line or a kernel, as in: break 12");
    g_autofree char *where = before && *before
                                 ? g_strdup(before)
                                 : g_strdup_printf("%s:%u", frame->file->path, frame->line);
    struct breakpoint *breakpoint = breakpoint_add(session, where, condition, error);
    if (!breakpoint)
        return false;
    breakpoint->is_temporary = is_temporary;
    fprintf(session->out, "%s %u at %s", is_temporary ? "Temporary breakpoint" : "Breakpoint",
            breakpoint->number, breakpoint->text);
    if (breakpoint->places->len > 1)
        fprintf(session->out, " (%u locations)", breakpoint->places->len);
    fputs(".\n", session->out);
    return true;
}

bool do_break(struct console *console, const char *words, GError **error)
{
    return add_breakpoint(console->session, words, false, error);
}

bool do_temporary_break(struct console *console, const char *words, GError **error)
{
    return add_breakpoint(console->session, words, true, error);
}

static bool add_watchpoint(struct session *session, const char *words, enum watch_kind kind,
                           GError **error)
{
    struct watched *watched =
        need_words(words, "watch tile[5]", error) ? watched_new(session, words, error) : NULL;
    if (!watched)
        return false;
    fprintf(session->out, "Watchpoint %u: %s\n", watchpoint_add(session, watched, kind)->number,
            watched->text);
    watched_free(watched);
    return true;
}

bool do_watch(struct console *console, const char *words, GError **error)
{
    return add_watchpoint(console->session, words, WATCH_CHANGES, error);
}

bool do_read_watch(struct console *console, const char *words, GError **error)
{
    return add_watchpoint(console->session, words, WATCH_READS, error);
}

bool do_access_watch(struct console *console, const char *words, GError **error)
{
    return add_watchpoint(console->session, words, WATCH_ACCESSES, error);
}

static struct breakpoint *find_numbered(const struct session *session, const char *word,
                                        GError **error)
{
    uint64_t number = 0;
    if (!read_count(word, 1, &number, error))
        return NULL;
    struct breakpoint *found = breakpoint_find(session, number);
    if (!found)
        fail(error, EXIT_USAGE, "there is no breakpoint %s. 'info breakpoints' lists them.", word);
    return found;
}

bool do_condition(struct console *console, const char *words, GError **error)
{
    if (!need_words(words, "condition 1 i == 256", error))
        return false;
    g_auto(GStrv) parts = g_strsplit_set(words, " \t", 2);
    struct breakpoint *breakpoint = find_numbered(console->session, parts[0], error);
    return breakpoint && breakpoint_set_condition(console->session, breakpoint, parts[1], error);
}

enum change { DELETE, DISABLE, ENABLE };

static bool change(struct session *session, const char *words, enum change how, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_auto(GStrv) numbers = g_regex_split_simple("\\s+", words, TEXT_BYTES, 0);
    if (!*words)
        g_ptr_array_extend(chosen, session->breakpoints, NULL, NULL);
    for (char **number = numbers; *number; number++) {
        struct breakpoint *breakpoint = find_numbered(session, *number, error);
        if (!breakpoint)
            return false;
        if (!g_ptr_array_find(chosen, breakpoint, NULL))
            g_ptr_array_add(chosen, breakpoint);
    }
    for (unsigned i = 0; i < chosen->len; i++) {
        ((struct breakpoint *)chosen->pdata[i])->is_enabled = how == ENABLE;
        if (how == DELETE)
            breakpoint_delete(session, chosen->pdata[i]);
    }
    return true;
}

bool do_delete(struct console *console, const char *words, GError **error)
{
    return change(console->session, words, DELETE, error);
}

bool do_disable(struct console *console, const char *words, GError **error)
{
    return change(console->session, words, DISABLE, error);
}

bool do_enable(struct console *console, const char *words, GError **error)
{
    return change(console->session, words, ENABLE, error);
}

bool do_info_breakpoints(struct console *console, const char *words, GError **error)
{
    (void)words;
    (void)error;
    static const char *const watches[] = {"watch", "rwatch", "awatch"};
    const struct session *session = console->session;
    fputs(session->breakpoints->len ? "Num  Type    Enabled  Hits  What\n"
                                    : "No breakpoints or watchpoints.\n",
          session->out);
    for (unsigned i = 0; i < session->breakpoints->len; i++) {
        const struct breakpoint *one = session->breakpoints->pdata[i];
        const char *type = !one->places        ? watches[one->watch]
                           : one->is_temporary ? "tbreak"
                                               : "break";
        fprintf(session->out, "%-4u %-7s %-8s %-5" PRIu64 " %s%s%s\n", one->number, type,
                one->is_enabled ? "yes" : "no", one->hit_count, one->text,
                one->condition ? " if " : "", one->condition ? one->condition : "");
    }
    return true;
}
