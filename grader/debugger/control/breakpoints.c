#include <inttypes.h>
#include <stdlib.h>

#include "grader/debugger/control/session.h"
#include "grader/support/text.h"

void breakpoint_free(void *data)
{
    struct breakpoint *breakpoint = data;
    g_clear_pointer(&breakpoint->places, g_array_unref);
    g_clear_pointer(&breakpoint->triggers, g_array_unref);
    g_free(breakpoint->text);
    g_free(breakpoint->condition);
    g_free(breakpoint);
}

static struct breakpoint *enter(struct session *session, struct breakpoint *breakpoint)
{
    breakpoint->number = ++session->last_breakpoint;
    breakpoint->is_enabled = session->has_new_triggers = true;
    g_ptr_array_add(session->breakpoints, breakpoint);
    return breakpoint;
}

static GArray *find_places(const struct session *session, const char *where, GError **error)
{
    g_autofree char *digits = text_capture("(?:^|[^:]:)(\\d+)$", where);
    if (!digits)
        return symbols_at_function(session->symbols, where, error);
    size_t length = strlen(where) - strlen(digits);
    g_autofree char *name = g_strndup(where, length ? length - 1 : 0);
    if (*name == '"' || *name == '\'')
        g_strstrip(g_strdelimit(name, "\"'", ' '));
    const struct source_file *file =
        length ? symbols_find_file(session->symbols, name, error) : session_file(session);
    return file ? symbols_at_line(session->symbols, file,
                                  (unsigned)MIN(strtoul(digits, NULL, 10), UINT_MAX), error)
                : NULL;
}

bool breakpoint_set_condition(struct session *session, struct breakpoint *breakpoint,
                              const char *condition, GError **error)
{
    if (!breakpoint->places)
        return fail(error, EXIT_USAGE, "a watchpoint takes no condition.");
    g_autoptr(GArray) triggers = g_array_new(FALSE, FALSE, sizeof(struct trigger));
    for (unsigned i = 0; i < breakpoint->places->len; i++) {
        struct trigger trigger = {
            TRIGGER_BREAKPOINT,
            .address = g_array_index(breakpoint->places, struct statement, i).address};
        g_autoptr(GArray) frames =
            frames_of(session->symbols,
                      &(struct thread_state){.frame_count = 1, .frames = {trigger.address}});
        struct context context =
            session_context(session, frames->len ? (struct call_frame *)frames->data : NULL, error);
        context.evaluate = NULL; // the program may be running
        if (condition && !condition_compile(&context, condition, &trigger.condition))
            return false;
        g_array_append_val(triggers, trigger);
    }
    g_clear_pointer(&breakpoint->triggers, g_array_unref);
    breakpoint->triggers = g_steal_pointer(&triggers);
    g_free(breakpoint->condition);
    breakpoint->condition = condition ? text_printable(condition) : NULL;
    return session->has_new_triggers = true;
}

struct breakpoint *breakpoint_add(struct session *session, const char *where, const char *condition,
                                  GError **error)
{
    struct breakpoint *breakpoint = g_new0(struct breakpoint, 1);
    if (!(breakpoint->places = find_places(session, where, error)) ||
        !breakpoint_set_condition(session, breakpoint, condition, error)) {
        breakpoint_free(breakpoint);
        return NULL;
    }
    const struct statement *first = (const struct statement *)breakpoint->places->data;
    g_autofree char *path = text_printable(first->file->path);
    breakpoint->text = g_strdup_printf("%s:%u", path, first->line);
    return enter(session, breakpoint);
}

struct watched *watched_new(struct session *session, const char *expression, GError **error)
{
    struct value value;
    struct watched watched;
    if (!value_of_text(session, session->focus, session_frame(session), expression, &value,
                       error) ||
        !value_trigger(session, &value, &watched.trigger, error))
        return NULL;
    watched.text = text_printable(expression);
    watched.type = value.type;
    return g_memdup2(&watched, sizeof watched);
}

void watched_free(void *watched)
{
    g_free(((struct watched *)watched)->text);
    g_free(watched);
}

struct breakpoint *watchpoint_add(struct session *session, const struct watched *watched,
                                  enum watch_kind kind)
{
    struct trigger trigger = watched->trigger;
    trigger.on_write = kind != WATCH_READS;
    trigger.on_read = kind != WATCH_CHANGES;
    trigger.only_changes = kind == WATCH_CHANGES;
    struct breakpoint made = {.text = g_strdup(watched->text),
                              .triggers = trigger_list_of(&trigger),
                              .type = watched->type,
                              .watch = kind};
    return enter(session, g_memdup2(&made, sizeof made));
}

struct breakpoint *breakpoint_find(const struct session *session, uint64_t number)
{
    for (unsigned i = 0; i < session->breakpoints->len; i++)
        if (((struct breakpoint *)session->breakpoints->pdata[i])->number == number)
            return session->breakpoints->pdata[i];
    return NULL;
}

void breakpoint_delete(struct session *session, struct breakpoint *breakpoint)
{
    g_ptr_array_remove(session->breakpoints, breakpoint);
    session->has_new_triggers = true;
}

GArray *breakpoints_triggers(const struct session *session, struct thread_id thread,
                             GArray *numbers)
{
    GArray *triggers = g_array_new(FALSE, FALSE, sizeof(struct trigger));
    for (unsigned b = 0; b < session->breakpoints->len; b++) {
        const struct breakpoint *breakpoint = session->breakpoints->pdata[b];
        for (unsigned i = 0; breakpoint->is_enabled && i < breakpoint->triggers->len; i++) {
            struct trigger trigger = g_array_index(breakpoint->triggers, struct trigger, i);
            if (breakpoint->places)
                trigger.thread = thread;
            g_array_append_val(triggers, trigger);
            g_array_append_val(numbers, breakpoint->number);
        }
    }
    return triggers;
}

// Of an array, only the element that was touched.
static void tell_access(struct session *session, const struct breakpoint *watchpoint)
{
    const struct stop *stop = &session->inferior->stop;
    const struct trigger *trigger = (const struct trigger *)watchpoint->triggers->data;
    struct value value = {
        watchpoint->type, session->focus, true, {VALUE_KNOWN, .bits = trigger->start}};
    g_autoptr(GString) indices = g_string_new(NULL);
    for (; value.type->kind == KIND_ARRAY && value.type->target->bytes;
         value.type = value.type->target) {
        uint64_t index =
            (MAX(stop->address, value.result.bits) - value.result.bits) / value.type->target->bytes;
        value.result.bits += index * value.type->target->bytes;
        g_string_append_printf(indices, "[%" PRIu64 "]", index);
    }
    fprintf(session->out, "Watchpoint %u: %s%s%s\n", watchpoint->number, watchpoint->text,
            indices->len ? ", element " : "", indices->str);
    value_print_change(session, &value, stop->has_written);
}

void breakpoint_arrive(struct session *session, struct breakpoint *breakpoint,
                       struct thread_id before)
{
    const struct hit *hit = &session->inferior->stop.hit;
    bool keeps_focus = before.launch == hit->thread.launch && before.block == hit->thread.block &&
                       before.index / LANES == hit->thread.index / LANES &&
                       hit->lanes >> before.index % LANES & 1;
    session_arrive(session, breakpoint->places ? HALT_AT_BREAKPOINT : HALT_AT_WATCHPOINT,
                   keeps_focus ? before : hit->thread);
    session->breakpoint_hit = breakpoint->number;
    breakpoint->hit_count++;
    if (!breakpoint->places) {
        tell_access(session, breakpoint);
    } else if (hit->has_failed) {
        g_autofree char *reason = value_text(session, session->focus, session_frame(session),
                                             breakpoint->condition, (struct format){0});
        fprintf(session->out, "The condition of breakpoint %u cannot be tested here: %s\n",
                breakpoint->number, reason);
    }
    if (breakpoint->is_temporary)
        breakpoint_delete(session, breakpoint);
}

void watchpoints_tell_copies(const struct session *session, uint64_t since)
{
    const struct inferior *inferior = session->inferior;
    for (unsigned b = 0; b < session->breakpoints->len; b++) {
        const struct breakpoint *watchpoint = session->breakpoints->pdata[b];
        if (watchpoint->places || !watchpoint->is_enabled || watchpoint->watch == WATCH_READS)
            continue;
        const struct transfer_record *copy =
            transfer_latest(inferior, (const struct trigger *)watchpoint->triggers->data);
        if (!copy || copy->time <= since || copy->is_argument)
            continue;
        g_autofree char *who = transfer_text(session, copy);
        fprintf(session->out, "On the way, %s has written %s, which watchpoint %u watches.\n", who,
                watchpoint->text, watchpoint->number);
    }
}
