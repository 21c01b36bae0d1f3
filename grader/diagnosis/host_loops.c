#include "grader/diagnosis/host_loops.h"

#include <string.h>

#include "grader/diagnosis/statements.h"
#include "grader/support/text.h"

enum { MAX_SHOWN_LOOPS = 3 };

struct loop {
    const struct source_file *file;
    struct control control;
    unsigned depth; // of its call, from the outermost
};

// `for (int i = ...; i < n; i++)` and `for (x : all)`, with nothing else that changes i or n.
static bool surely_ends(const struct control *control)
{
    g_autofree char *header = span_text(control->header), *body = span_text(control->body);
    if (control->kind != CONTROL_FOR)
        return false;
    if (!strchr(header, ';'))
        return true;
    g_autoptr(GRegex) counted = g_regex_new(
        "^(?![^;]*(?:char|short|int8_t|int16_t))[^;]*;\\s*(\\w+)\\s*<=?\\s*([\\w.]+)[^;|]*;\\s*"
        "(?:\\+\\+\\s*\\1|\\1\\s*\\+\\+|\\1\\s*\\+=\\s*[1-9]\\d*)\\s*$",
        TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(counted, header, 0, &match))
        return false;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *change = g_strdup_printf(
        "(?<![\\w.])(%s|%s)\\s*(\\+\\+|--|([-+*/]|<<|>>)?=[^=])|(\\+\\+|--)\\s*(%s|%s)\\b",
        parts[1], parts[2], parts[1], parts[2]);
    return !g_regex_match_simple(change, body, TEXT_BYTES, 0);
}

// Innermost first.
static GArray *loops_around(const GArray *stack)
{
    GArray *loops = g_array_new(FALSE, FALSE, sizeof(struct loop));
    for (unsigned i = 0; i < stack->len; i++) {
        const struct call_line *call = &g_array_index(stack, struct call_line, i);
        // Where in its line the call stands is not known, so a loop that begins there counts too.
        const char *start = statements_of_line(call->file, call->line).start;
        const char *last = start + strcspn(start, "\n");
        while (last > start && !g_ascii_isalnum(*last))
            last--;
        g_autoptr(GArray) controls = controls_around(call->file, last);
        for (unsigned c = 0; c < controls->len; c++) {
            struct loop loop = {call->file, g_array_index(controls, struct control, c),
                                stack->len - i};
            if (loop.control.kind >= CONTROL_FOR)
                g_array_append_val(loops, loop);
        }
    }
    return loops;
}

// A helper's loop that two stacks reach by different calls has ended in between.
static bool holds_stack(const struct loop *loop, const GArray *own, const GArray *other)
{
    for (unsigned depth = 1; depth < loop->depth && depth <= other->len; depth++) {
        const struct call_line *a = &g_array_index(own, struct call_line, own->len - depth),
                               *b = &g_array_index(other, struct call_line, other->len - depth);
        if (a->file != b->file || a->line != b->line)
            return false;
    }
    g_autoptr(GArray) loops = loops_around(other);
    for (unsigned i = 0; i < loops->len; i++)
        if (g_array_index(loops, struct loop, i).control.body.start == loop->control.body.start)
            return true;
    return false;
}

static GArray *suspect_loops(GArray *const *stacks, unsigned count)
{
    GArray *loops = loops_around(stacks[0]);
    for (unsigned s = 1; s < count; s++) {
        // If no loop holds both, the other is another host thread's, or was never part of it.
        unsigned first = 0;
        while (first < loops->len &&
               !holds_stack(&g_array_index(loops, struct loop, first), stacks[0], stacks[s]))
            first++;
        if (first < loops->len)
            g_array_remove_range(loops, 0, first);
    }
    bool has_open_loop = false;
    for (unsigned i = 0; i < loops->len; i++)
        has_open_loop |= !surely_ends(&g_array_index(loops, struct loop, i).control);
    for (unsigned i = loops->len; has_open_loop && i-- > 0;)
        if (surely_ends(&g_array_index(loops, struct loop, i).control))
            g_array_remove_index(loops, i);
    return loops;
}

void host_loop_name(struct finding *finding, GArray *const *stacks, unsigned count)
{
    g_autoptr(GArray) loops = suspect_loops(stacks, count);
    if (loops->len == 0)
        return;
    g_array_set_size(loops, MIN(loops->len, MAX_SHOWN_LOOPS));
    for (unsigned i = 0; i < loops->len; i++) {
        const struct loop *loop = &g_array_index(loops, struct loop, i);
        struct location location = {
            loop->file, line_of_code(loop->file, loop->control.header.start),
            .note = g_strdup(i + 1 == loops->len ? "this loop was still going round"
                                                 : "so was this one, inside it")};
        g_array_prepend_val(finding->locations, location);
    }
    const struct location *outermost = finding_location(finding, 0);
    g_autofree char *message = finding->message;
    finding->message = g_strconcat(
        g_str_has_prefix(message, "host") ? "" : "a loop in host code has not ended: ", message,
        NULL);
    g_free(finding->cause);
    finding->cause = g_strdup_printf("%s:%u ", outermost->file->copy_path, outermost->line);
    g_free(finding->hint);
    finding->hint = g_strdup_printf(
        "check that %s can become false. If it does end, it goes round too often for this limit.",
        loops->len == 1 ? "its condition" : "the condition of each of these loops");
}
