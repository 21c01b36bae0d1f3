#include "grader/debugger/control/session.h"

struct trigger trigger_of_statements(struct thread_id thread)
{
    return (struct trigger){TRIGGER_STEP, thread, .depth = UINT32_MAX};
}

GArray *trigger_list_of(const struct trigger *trigger)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *trigger), trigger, 1);
}

static bool wants_pause(const struct session *session)
{
    return session->observer.attend(session->observer.context) == PAUSE;
}

// Returns false if its breakpoint has been deleted meanwhile.
static bool arrive_at_trigger(struct session *session, const GArray *numbers,
                              struct thread_id before)
{
    const struct hit *hit = &session->inferior->stop.hit;
    if (hit->trigger >= numbers->len) {
        session_arrive(session, HALT_AFTER_STEP, hit->thread);
        return true;
    }
    struct breakpoint *breakpoint =
        breakpoint_find(session, g_array_index(numbers, unsigned, hit->trigger));
    if (breakpoint)
        breakpoint_arrive(session, breakpoint, before);
    return breakpoint;
}

// While one thread steps, the others run too, but pass their breakpoints. `step` may be NULL.
static bool advance(struct session *session, const struct trigger *step, GError **error)
{
    struct inferior *inferior = session->inferior;
    if (inferior->stop.reason == STOP_END)
        return fail(error, EXIT_USAGE,
                    "the program has ended. 'run' starts it again, and 'reverse-next' goes back.");
    for (struct thread_id before = session->focus;;) {
        g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
        g_autoptr(GArray) triggers =
            breakpoints_triggers(session, step ? step->thread : (struct thread_id){0}, numbers);
        g_array_append_vals(triggers, step, step != NULL);
        session->has_new_triggers = false;
        uint64_t since = inferior_time(inferior);
        unsigned known_findings = inferior->findings->len;
        timeline_advance(inferior, triggers);
        watchpoints_tell_copies(session, since);

        const struct noted_finding *noted = timeline_finding(inferior);
        if (inferior->stop.reason == STOP_END)
            return findings_conclude(session, error);
        if ((inferior->stop.reason == STOP_TRIGGER &&
             arrive_at_trigger(session, numbers, before)) ||
            (noted && findings_meet(session, noted, inferior->findings->len > known_findings)))
            return true;
        if (wants_pause(session)) {
            session_arrive(session, HALT_PAUSED, inferior->stop.hit.thread);
            return true;
        }
    }
}

static bool begin(struct session *session, const struct trigger *step, GError **error)
{
    if (!session_start(session, error))
        return false;
    return session->inferior->stop.reason == STOP_END ? findings_conclude(session, error)
                                                      : advance(session, step, error);
}

bool motion_run(struct session *session, GError **error)
{
    // A requirement is not met at any one moment, so the run stops where it first comes to its
    // line.
    if (session->wanted.is_given && session->wanted.kind == FINDING_REQUIREMENT) {
        g_autofree char *line = g_strdup_printf("%u", session->wanted.line);
        struct breakpoint *breakpoint = breakpoint_add(session, line, NULL, NULL);
        session->wanted.is_given = false;
        if (!breakpoint)
            return motion_start(session, error);
        breakpoint->is_temporary = true;
    }
    return begin(session, NULL, error);
}

bool motion_start(struct session *session, GError **error)
{
    struct trigger first = trigger_of_statements((struct thread_id){0});
    bool has_run = begin(session, &first, error);
    session->halt = session->halt == HALT_AFTER_STEP ? HALT_AT_START : session->halt;
    return has_run;
}

bool motion_continue(struct session *session, GError **error)
{
    return session_is_running(session, error) && advance(session, NULL, error);
}

static bool can_leave(const struct session *session, GError **error)
{
    return session_has_focus(session, error) &&
           (session->frame + 1 < session->frames->len ||
            fail(error, EXIT_USAGE, "nothing of yours on the device has called this function."));
}

static bool finish(struct session *session, GError **error)
{
    if (!can_leave(session, error))
        return false;
    const struct call_frame *frame = session_frame(session);
    bool is_real_call =
        frame->depth == frame[1].depth / DEPTH_OF_CALL * DEPTH_OF_CALL + DEPTH_OF_CALL;
    const struct type *type = type_of(&session->symbols->types, frame_function(frame));
    struct trigger step = {TRIGGER_STEP, session->focus, .depth = frame->depth,
                           .outlives_thread = true};
    if (!advance(session, &step, error))
        return false;
    g_autofree char *value =
        is_real_call && session->halt == HALT_AFTER_STEP ? value_returned(session, type) : NULL;
    if (value)
        fprintf(session->out, "Value returned is %s\n", value);
    return true;
}

static bool is_same_thread(struct thread_id a, struct thread_id b)
{
    return a.launch == b.launch && a.block == b.block && a.index == b.index;
}

bool motion_step(struct session *session, enum stride stride, GError **error)
{
    if (!session_is_running(session, error))
        return false;
    if (stride == STRIDE_OUT)
        return finish(session, error);
    const struct call_frame *frame = session_frame(session);
    struct trigger step = trigger_of_statements(session->focus);
    step.outlives_thread = true;
    if (frame) {
        step.depth = frame->depth;
        step.line = symbols_line_key(session->symbols, frame->file, frame->line);
        step.enters_calls = stride == STRIDE_INTO;
    }
    if (!advance(session, &step, error))
        return false;
    if (step.thread.launch && session->halt == HALT_AFTER_STEP &&
        !is_same_thread(step.thread, session->focus)) {
        fputs("The thread has ended. This is the next one to run.\n", session->out);
        session->ended_thread = step.thread;
        session->handover_time = inferior_time(session->inferior);
    }
    return true;
}

bool motion_search(struct session *session, struct search *search, GError **error)
{
    session->has_new_triggers = false;
    return timeline_search(session->inferior, search) ||
           fail(error, EXIT_USAGE, "the search was interrupted, and nothing has moved.");
}

static bool has_history(const struct session *session, GError **error)
{
    if (!session_is_running(session, error))
        return false;
    return session->inferior->checkpoints->len > 0 ||
           fail(error, EXIT_USAGE, "%s",
                session->is_recording ? "no launch has been recorded."
                                      : "nothing is recorded after 'record stop'.");
}

static bool go_to_hit(struct session *session, const struct hit *hit, GError **error)
{
    if (!timeline_go_to(session->inferior, hit->time, NULL))
        return fail(error, EXIT_CANNOT_GRADE,
                    "the replay did not start. Is the machine out of memory?");
    session_arrive(session, HALT_AFTER_STEP, hit->thread);
    return true;
}

struct step_back {
    enum stride stride;
    uint32_t depth;
    struct hit start; // of the line that is being gone through; its time is 0 until one is
};

static bool visit_statement(void *context, const struct hit *hit)
{
    struct step_back *step = context;
    if (!step->start.time) {
        if (step->stride == STRIDE_INTO || hit->depth < step->depth + (step->stride == STRIDE_OVER))
            step->start = *hit;
        return !step->start.time || step->stride != STRIDE_OUT;
    }
    if (!is_same_thread(hit->thread, step->start.thread))
        return false;
    bool is_same_line = hit->depth == step->start.depth && hit->line == step->start.line;
    if (is_same_line)
        step->start = *hit;
    return is_same_line || (step->stride == STRIDE_OVER && hit->depth > step->start.depth);
}

bool motion_step_back(struct session *session, enum stride stride, GError **error)
{
    if (!has_history(session, error) || (stride == STRIDE_OUT && !can_leave(session, error)))
        return false;
    bool was_handed_over =
        stride != STRIDE_OUT && session->handover_time == inferior_time(session->inferior);
    const struct call_frame *frame = was_handed_over ? NULL : session_frame(session);
    struct thread_id none = {0}, thread = was_handed_over ? session->ended_thread
                                          : frame         ? session->focus
                                                          : none;
    struct step_back step = {frame ? stride : STRIDE_INTO, .depth = frame ? frame->depth : 0};
    struct trigger trigger = trigger_of_statements(thread);
    g_autoptr(GArray) triggers = trigger_list_of(&trigger);
    struct search search = {triggers, .before = inferior_time(session->inferior),
                            .within = trigger.thread, .visit = visit_statement, .context = &step};
    if (!motion_search(session, &search, error))
        return false;
    if (step.start.time)
        return go_to_hit(session, &step.start, error);
    fputs(frame ? "The thread has done nothing before this. 'reverse-continue' goes back to a "
                  "breakpoint.\n"
                : "No line of yours has run on the device before this.\n",
          session->out);
    session_arrive(session, HALT_AT_START, session->focus);
    return true;
}

static const struct noted_finding *previous_error(const struct inferior *inferior)
{
    uint64_t oldest = g_array_index(inferior->checkpoints, struct checkpoint_record, 0).time;
    for (unsigned i = inferior->findings->len; i-- > 0;) {
        const struct noted_finding *noted = inferior->findings->pdata[i];
        if (noted->is_in_launch && noted->finding->is_error &&
            noted->time < inferior_time(inferior) && noted->time > oldest)
            return noted;
    }
    return NULL;
}

static bool go_to_start(struct session *session)
{
    struct inferior *inferior = session->inferior;
    struct trigger first = trigger_of_statements((struct thread_id){0});
    g_autoptr(GArray) triggers = trigger_list_of(&first);
    if (inferior_begin_replay(inferior,
                              (const struct checkpoint_record *)inferior->checkpoints->data))
        timeline_advance(inferior, triggers);
    fputs(inferior->has_lost_history
              ? "No more reverse-execution history: earlier launches are no longer recorded.\n"
              : "No more reverse-execution history: this is the start of the first launch.\n",
          session->out);
    session_arrive(session, HALT_AT_START, inferior->stop.hit.thread);
    return true;
}

bool motion_continue_back(struct session *session, GError **error)
{
    if (!has_history(session, error))
        return false;
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autoptr(GArray) triggers = breakpoints_triggers(session, (struct thread_id){0}, numbers);
    const struct noted_finding *noted = previous_error(session->inferior);
    struct search search = {triggers, noted ? noted->time : 0,
                            .before = inferior_time(session->inferior)};
    if (triggers->len > 0 && !motion_search(session, &search, error))
        return false;
    if (search.last.time && timeline_go_to(session->inferior, search.last.time, triggers) &&
        arrive_at_trigger(session, numbers, session->focus))
        return true;
    if (!noted)
        return go_to_start(session);
    findings_open(session, noted);
    return true;
}

bool motion_focus(struct session *session, struct thread_id thread, GError **error)
{
    struct thread_state state = inferior_thread(session->inferior, thread);
    struct trigger trigger = trigger_of_statements(thread);
    if (state.frame_count) {
        session_arrive(session, session->halt, thread);
        return true;
    }
    if (state.status == THREAD_TO_COME) {
        fputs("That thread has not started yet: running on to its first line.\n", session->out);
        trigger.outlives_thread = true;
        return advance(session, &trigger, error);
    }
    g_autoptr(GArray) triggers = trigger_list_of(&trigger);
    struct search search = {triggers, .before = inferior_time(session->inferior), .within = thread};
    if (!motion_search(session, &search, error))
        return false;
    if (!search.last.time)
        return fail(error, EXIT_USAGE, "that thread has ended, and nothing of it is recorded.");
    fputs("That thread has ended: going back to its last line.\n", session->out);
    return go_to_hit(session, &search.last, error);
}
