// No record is kept of stores. The launches are replayed, the latest first, until one has it.
#include <inttypes.h>

#include "grader/debugger/control/session.h"
#include "grader/support/text.h"

const struct transfer_record *transfer_latest(const struct inferior *inferior,
                                              const struct trigger *trigger)
{
    for (unsigned i = inferior->transfers->len; i-- > 0;) {
        const struct transfer_record *one =
            &g_array_index(inferior->transfers, struct transfer_record, i);
        if (one->time <= inferior_time(inferior) && (!one->is_argument || one->is_filled) &&
            one->start < trigger->start + trigger->bytes &&
            trigger->start < one->start + one->bytes)
            return one;
    }
    return NULL;
}

char *transfer_text(const struct session *session, const struct transfer_record *transfer)
{
    if (transfer->is_argument)
        return g_strdup("cs344, as part of the case's input");
    struct place place = {.frame_count = transfer->frame_count};
    memcpy(place.frames, transfer->frames, sizeof place.frames);
    g_autofree char *where = place_text(session, &place), *call = text_printable(transfer->call);
    return g_strconcat(call, where ? " at " : NULL, where, NULL);
}

bool writer_find(struct session *session, const struct trigger *trigger, struct hit *hit,
                 const struct transfer_record **copy, GError **error)
{
    *copy = transfer_latest(session->inferior, trigger);
    g_autoptr(GArray) triggers = trigger_list_of(trigger);
    struct search search = {triggers, *copy ? (*copy)->time : 0,
                            inferior_time(session->inferior) + 1, .within = trigger->owner};
    bool is_done = motion_search(session, &search, error);
    *hit = search.last;
    return is_done;
}

// As it was then. Returns the value that it left.
static char *describe_store(struct session *session, const struct hit *hit, struct value value,
                            GString *text)
{
    const struct launch_state *launch = &session->inferior->stop.launch;
    struct thread_state state = inferior_thread(session->inferior, hit->thread);
    g_autoptr(GArray) frames = frames_of(session->symbols, &state);
    const struct call_frame *frame = frames->len ? (const struct call_frame *)frames->data : NULL;
    g_autofree char *who = thread_text(session, hit->thread),
                    *from = place_text(session, &launch->place);
    g_autofree char *kernel = text_printable(launch->kernel);
    g_autofree char *path = frame ? text_printable(frame->file->path) : NULL;
    g_string_append_printf(text, "%s, in launch %" PRIu64 " (kernel %s%s%s)", who, launch->serial,
                           kernel, from ? ", from " : "", from ? from : "");
    if (frame)
        g_string_append_printf(text, ", at %s:%u\n%u\t%s", path, frame->line, frame->line,
                               frame->file->lines[frame->line - 1]);
    value.thread = hit->thread;
    return value_format(session, &value, (struct format){.is_brief = true}, NULL);
}

static bool tell_store(struct session *session, const struct hit *hit, const struct value *value,
                       const char *present, GError **error)
{
    struct inferior *inferior = session->inferior;
    struct stop before = inferior->stop;
    if (!timeline_go_to(inferior, hit->time, NULL))
        return fail(error, EXIT_CANNOT_GRADE,
                    "the replay did not start. Is the machine out of memory?");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *left = describe_store(session, hit, *value, text);
    if (timeline_go_to(inferior, before.hit.time, NULL))
        inferior->stop = before;
    if (g_strcmp0(left, present) == 0)
        fprintf(session->out, "It was last written by %s\n", text->str);
    else
        fprintf(session->out, "Host code has changed it. Before that, it was set to %s by %s\n",
                left, text->str);
    return true;
}

bool writer_tell(struct session *session, const char *expression, GError **error)
{
    struct value value;
    struct trigger trigger;
    if (!value_of_text(session, session->focus, session_frame(session), expression, &value,
                       error) ||
        !value_trigger(session, &value, &trigger, error))
        return false;
    g_autofree char *present =
        value_format(session, &value, (struct format){.is_brief = true}, error);
    trigger.on_write = true;
    struct hit hit;
    const struct transfer_record *copy;
    if (!present || !writer_find(session, &trigger, &hit, &copy, error))
        return false;
    g_autofree char *name = text_printable(expression);
    fprintf(session->out, "%s = %s\n", name, present);
    if (hit.time)
        return tell_store(session, &hit, &value, present, error);

    const GArray *checkpoints = session->inferior->checkpoints;
    uint64_t oldest =
        checkpoints->len ? ((const struct checkpoint_record *)checkpoints->data)->time : UINT64_MAX;
    bool has_gap = (session->inferior->has_lost_history || !session->is_recording) &&
                   (!copy || copy->time + 1 < oldest);
    g_autofree char *copier = copy ? transfer_text(session, copy) : NULL;
    if (has_gap && !(trigger.owner.launch && checkpoints->len))
        fputs("Nothing has written it in the launches that are still recorded.\n", session->out);
    else if (copier)
        fprintf(session->out, "It was last written by %s.\n", copier);
    else if (strstr(present, "<undefined>"))
        fputs("Nothing has written it yet.\n", session->out);
    else
        fputs("No kernel or copy has written it. It has its initial value, or host code has set "
              "it.\n",
              session->out);
    return true;
}
