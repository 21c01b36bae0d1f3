#include "grader/debugger/control/session.h"

#include <inttypes.h>

#include "grader/diagnosis/places.h"
#include "grader/support/text.h"

struct session *session_new(struct target *target, struct inferior_observer observer, FILE *out,
                            GError **error)
{
    struct symbols *symbols =
        symbols_read(target->executable->build.program, target->diagnosis.source, error);
    if (!symbols) {
        target_free(target);
        return NULL;
    }
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        target,
        symbols,
        .observer = observer,
        .out = out,
        .style = PLAIN_STYLE(0),
        .is_recording = true,
        .frames = frames_of(symbols, &(struct thread_state){0}),
        .breakpoints = g_ptr_array_new_with_free_func(breakpoint_free),
        .history = g_array_new(FALSE, FALSE, sizeof(struct printed_value)),
    };
    return session;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    inferior_free(session->inferior);
    g_array_unref(session->frames);
    g_ptr_array_unref(session->breakpoints);
    g_array_unref(session->history);
    g_free(session->finding_text);
    symbols_free(session->symbols);
    target_free(session->target);
    g_free(session);
}

static void on_output(void *context, const char *bytes, size_t count)
{
    const struct session *session = context;
    session->observer.on_output(session->observer.context, bytes, count);
}

static void mention_cost_of_recording(struct session *session)
{
    enum { MANY_LAUNCHES = 2000 };
    const GArray *kept = session->inferior ? session->inferior->checkpoints : NULL;
    if (session->has_mentioned_cost || !kept || !kept->len ||
        g_array_index(kept, struct checkpoint_record, kept->len - 1).launch < MANY_LAUNCHES)
        return;
    session->has_mentioned_cost = true;
    fputs("Recording so many launches is slow. To do without going back, pause and type 'record "
          "stop'.\n",
          session->out);
    fflush(session->out);
}

static enum attention attend(void *context)
{
    struct session *session = context;
    mention_cost_of_recording(session);
    enum attention attention = session->observer.attend(session->observer.context);
    return attention == GO_ON && session->has_new_triggers ? RENEW_TRIGGERS : attention;
}

bool session_start(struct session *session, GError **error)
{
    g_clear_pointer(&session->inferior, inferior_free);
    session->finding = NULL;
    session->handover_time = 0;
    session->target->is_expected_to_hang =
        session->wanted.is_given && session->wanted.kind == FINDING_TIMEOUT;
    session->has_shown_error = session->has_concluded = false;
    session_arrive(session, HALT_AT_START, (struct thread_id){0});
    session->inferior =
        inferior_start(session->target, session->symbols,
                       (struct inferior_observer){on_output, attend, session}, error);
    if (session->inferior)
        session->inferior->is_recording = session->is_recording;
    return session->inferior;
}

bool session_is_running(const struct session *session, GError **error)
{
    return session->inferior || fail(error, EXIT_USAGE, "the program is not running. Type 'run'.");
}

bool session_has_focus(const struct session *session, GError **error)
{
    if (!session_is_running(session, error))
        return false;
    if (session->frames->len > 0)
        return true;
    if (session->focus.launch)
        return fail(error, EXIT_USAGE,
                    "the thread is in a library's code. 'step' goes on to the next line of yours.");
    if (session->inferior->stop.launch.serial)
        return fail(error, EXIT_USAGE,
                    "no thread has the focus. Choose one, as in: cuda block 0 thread 0");
    return fail(error, EXIT_USAGE, "no kernel is running%s.",
                session->inferior->checkpoints->len ? ". 'reverse-next' goes back into the last one"
                                                    : "");
}

const struct call_frame *session_frame(const struct session *session)
{
    return session->frames->len ? &g_array_index(session->frames, struct call_frame, session->frame)
                                : NULL;
}

void session_arrive(struct session *session, enum halt halt, struct thread_id thread)
{
    session->moves++;
    session->halt = halt;
    session->thread =
        session->inferior ? inferior_thread(session->inferior, thread) : (struct thread_state){0};
    session->focus = session->thread.frame_count ? thread : (struct thread_id){0};
    g_array_unref(session->frames);
    session->frames = frames_of(session->symbols, &session->thread);
    session->frame = 0;
}

const struct source_file *session_file(const struct session *session)
{
    const struct call_frame *frame = session_frame(session);
    if (frame)
        return frame->file;
    const struct source_file *first = source_main(session->symbols->source);
    const GPtrArray *files = session->symbols->files;
    return files->len == 0 || g_ptr_array_find((GPtrArray *)files, first, NULL) ? first
                                                                                : files->pdata[0];
}

char *coordinates_text(uint64_t index, const uint32_t size[3])
{
    uint64_t x = MAX(size[0], 1), y = MAX(size[1], 1);
    return g_strdup_printf("(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", index % x, index / x % y,
                           index / x / y);
}

char *thread_text(const struct session *session, struct thread_id thread)
{
    const struct launch_state *launch = &session->inferior->stop.launch;
    g_autofree char *block = coordinates_text(thread.block, launch->grid);
    g_autofree char *index = coordinates_text(thread.index, launch->block);
    return g_strdup_printf("block %s, thread %s", block, index);
}

struct location place_locate(const struct session *session, const struct place *place)
{
    struct place sound = {.frame_count = MIN(place->frame_count, MAX_HOST_FRAMES),
                          .line = place->line};
    memcpy(sound.frames, place->frames, sizeof sound.frames);
    memcpy(sound.file, place->file, sizeof sound.file - 1);
    return place_resolve(session->target->executable, &sound);
}

char *place_text(const struct session *session, const struct place *place)
{
    struct location location = place_locate(session, place);
    g_autofree char *path = location.file ? text_printable(location.file->path) : NULL;
    return path ? g_strdup_printf("%s:%u", path, location.line) : NULL;
}
