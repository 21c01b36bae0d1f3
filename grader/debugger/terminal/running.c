#include "grader/debugger/terminal/commands.h"
#include "grader/support/text.h"

static bool take_arguments(struct target *target, const char *words, GError **error)
{
    if (target->submission)
        return fail(error, EXIT_USAGE,
                    "a set's case takes no arguments. Choose another with --case.");
    g_auto(GStrv) list = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_shell_parse_argv(words, NULL, &list, &problem))
        return fail(error, EXIT_USAGE, "%s.", problem->message);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    const char *input = NULL;
    for (char **word = list; *word; word++) {
        if (**word != '<')
            g_strv_builder_add(arguments, *word);
        else if (!(input = (*word)[1] ? *word + 1 : *++word))
            return fail(error, EXIT_USAGE, "a file is missing after <.");
    }
    g_strfreev(target->arguments);
    target->arguments = g_strv_builder_end(arguments);
    g_free(target->input_path);
    target->input_path = g_strdup(input);
    return true;
}

bool do_run(struct console *console, const char *words, GError **error)
{
    struct session *session = console->session;
    if (*words && !take_arguments(session->target, words, error))
        return false;
    console->shown_thread.launch = 0;
    return motion_run(session, error);
}

bool do_start(struct console *console, const char *words, GError **error)
{
    (void)words;
    console->shown_thread.launch = 0;
    return motion_start(console->session, error);
}

static bool continue_on(struct console *console, bool (*move)(struct session *, GError **),
                        const char *words, GError **error)
{
    struct session *session = console->session;
    uint64_t count = 1;
    bool has_moved = read_count(words, 1, &count, error) && move(session, error);
    while (has_moved && --count > 0 && session->halt <= HALT_AT_WATCHPOINT)
        has_moved = move(session, error);
    return has_moved;
}

static bool step_on(struct console *console, bool (*move)(struct session *, enum stride, GError **),
                    enum stride stride, const char *words, GError **error)
{
    struct session *session = console->session;
    uint64_t count = 1;
    bool has_moved = read_count(words, 1, &count, error) && move(session, stride, error);
    while (has_moved && --count > 0 && session->halt == HALT_AFTER_STEP &&
           session->observer.attend(session->observer.context) != PAUSE) {
        console_show_arrival(console);
        has_moved = move(session, stride, error);
    }
    return has_moved;
}

bool do_continue(struct console *console, const char *words, GError **error)
{
    return continue_on(console, motion_continue, words, error);
}

bool do_reverse_continue(struct console *console, const char *words, GError **error)
{
    return continue_on(console, motion_continue_back, words, error);
}

bool do_next(struct console *console, const char *words, GError **error)
{
    return step_on(console, motion_step, STRIDE_OVER, words, error);
}

bool do_step(struct console *console, const char *words, GError **error)
{
    return step_on(console, motion_step, STRIDE_INTO, words, error);
}

bool do_finish(struct console *console, const char *words, GError **error)
{
    return step_on(console, motion_step, STRIDE_OUT, words, error);
}

bool do_reverse_next(struct console *console, const char *words, GError **error)
{
    return step_on(console, motion_step_back, STRIDE_OVER, words, error);
}

bool do_reverse_step(struct console *console, const char *words, GError **error)
{
    return step_on(console, motion_step_back, STRIDE_INTO, words, error);
}

bool do_reverse_finish(struct console *console, const char *words, GError **error)
{
    return step_on(console, motion_step_back, STRIDE_OUT, words, error);
}

bool do_other(struct console *console, const char *words, GError **error)
{
    (void)words;
    return findings_switch(console->session, error);
}

bool do_record(struct console *console, const char *words, GError **error)
{
    struct session *session = console->session;
    struct inferior *inferior = session->inferior;
    if (*words && !g_str_equal(words, "stop") && !g_str_equal(words, "full"))
        return fail(error, EXIT_USAGE, "type 'record' or 'record stop'.");
    bool records = !g_str_equal(words, "stop");
    if (!records && inferior && inferior->replay)
        return fail(
            error, EXIT_USAGE,
            "this is the past, which only the recording has. Continue first, or run again.");
    session->is_recording = records;
    if (inferior) {
        inferior->has_lost_history |= !inferior->is_recording;
        inferior->is_recording = records;
    }
    if (inferior && !records)
        history_forget(inferior);
    fputs(records ? "Launches are recorded from the next one on.\n"
                  : "Nothing is recorded, so there is no going back.\n",
          session->out);
    return true;
}

static void show_host(const struct session *session)
{
    const struct stop *stop = &session->inferior->stop;
    g_autofree char *kernel = text_printable(stop->launch.kernel);
    if (stop->reason == STOP_HOST)
        fputs("The program is paused in host code, which is gdb's job: see 'help host'.\n",
              session->out);
    else if (stop->launch.serial)
        fprintf(session->out,
                "Kernel %s is running, and no thread has the focus. 'cuda block X thread X' "
                "chooses one.\n",
                kernel);
    else if (stop->reason != STOP_END || session->halt == HALT_AT_FINDING)
        fprintf(session->out, "%s, so no thread has the focus.%s\n",
                stop->reason == STOP_END ? "The run is over" : "This is host code",
                session->inferior->checkpoints->len
                    ? " 'reverse-next' goes back into the last launch."
                    : "");
}

void console_show_arrival(struct console *console)
{
    struct session *session = console->session;
    const struct call_frame *frame = session_frame(session);
    struct thread_id shown = console->shown_thread, focus = session->focus;
    bool is_new_thread =
        shown.launch != focus.launch || shown.block != focus.block || shown.index != focus.index;
    console->shown_thread = focus;
    console->listed_file = NULL;
    if (!focus.launch && session->inferior)
        show_host(session);
    if (!console->shows_places || !focus.launch)
        return;
    if (session->halt == HALT_PAUSED)
        fputs("Paused.\n", session->out);
    if (is_new_thread)
        console_show_focus(console, "Switching focus to");
    if (!frame) {
        fputs("The thread is in a library's code. 'step' goes on to the next line of yours.\n",
              session->out);
        return;
    }
    if (session->halt == HALT_AT_BREAKPOINT)
        fprintf(session->out, "Breakpoint %u, ", session->breakpoint_hit);
    if (is_new_thread || session->halt != HALT_AFTER_STEP || frame->depth != console->shown_depth)
        console_show_frame(console, 0, false);
    console->shown_depth = frame->depth;
    console_show_line(console);
    console_show_displays(console);
}
