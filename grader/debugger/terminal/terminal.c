#include "grader/debugger/terminal/terminal.h"

#include <errno.h>
#include <histedit.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "grader/debugger/terminal/commands.h"
#include "grader/render/text.h"
#include "grader/support/text.h"

#define PROMPT "(cs344) "

enum { HISTORY_LINES = 1000 };

// A signal handler can be given nothing.
static volatile sig_atomic_t is_interrupted;

struct terminal {
    struct console console;
    bool is_within_line; // of what the program has printed
    bool has_refused;
};

static void on_interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

static void on_output(void *context, const char *bytes, size_t count)
{
    struct terminal *terminal = context;
    fwrite(bytes, 1, count, stdout);
    fflush(stdout);
    terminal->is_within_line = bytes[count - 1] != '\n';
}

// What the debugger says begins on a line of its own.
static ssize_t say(void *context, const char *bytes, size_t count)
{
    struct terminal *terminal = context;
    if (terminal->is_within_line)
        fputc('\n', stdout);
    terminal->is_within_line = false;
    fwrite(bytes, 1, count, stdout);
    return fflush(stdout) == 0 ? (ssize_t)count : -1;
}

static enum attention attend(void *context)
{
    (void)context;
    return is_interrupted ? PAUSE : GO_ON;
}

static void execute(struct terminal *terminal, const char *line)
{
    g_autoptr(GError) error = NULL;
    is_interrupted = false;
    bool is_done = console_execute(&terminal->console, line, &error);
    fflush(terminal->console.session->out);
    say(terminal, "", 0);
    if (is_done || !error)
        return;
    g_autofree char *message = g_strchomp(text_printable(error->message));
    fprintf(stderr, "error: %s\n", message);
    terminal->has_refused = true;
}

static char *prompt(EditLine *editor)
{
    (void)editor;
    return PROMPT;
}

static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const LineInfo *line = el_line(editor);
    g_autofree char *start = g_strndup(line->buffer, (size_t)(line->cursor - line->buffer));
    g_auto(GStrv) names = console_complete(start);
    if (!*names)
        return CC_ERROR;
    size_t common = strlen(*names);
    for (char **name = names; *name; name++)
        while (strncmp(*name, *names, common) != 0)
            common--;
    g_autofree char *rest = g_strdup_printf("%.*s%s", (int)(common - strlen(start)),
                                            *names + strlen(start), names[1] ? "" : " ");
    return el_insertstr(editor, rest) == 0 ? CC_REFRESH : CC_ERROR;
}

static void converse(struct terminal *terminal)
{
    History *lines = history_init();
    HistEvent event;
    history(lines, &event, H_SETSIZE, HISTORY_LINES);
    history(lines, &event, H_SETUNIQUE, 1);
    EditLine *editor = el_init("cs344", stdin, stdout, stderr);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, lines);
    el_set(editor, EL_ADDFN, "complete", "complete a command", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor, NULL);
    while (!terminal->console.wants_to_quit) {
        int count;
        is_interrupted = false;
        const char *line = el_gets(editor, &count);
        if (!line && isatty(STDIN_FILENO))
            fputc('\n', stdout);
        if (!line && !is_interrupted)
            break;
        if (line && line[strspn(line, " \t\r\n")])
            history(lines, &event, H_ENTER, line);
        if (line)
            execute(terminal, line);
    }
    el_end(editor);
    history_end(lines);
}

static void drive(struct terminal *terminal, const struct terminal_options *options)
{
    struct session *session = terminal->console.session;
    session->wanted = options->wanted;
    session->target->program.interrupt = &is_interrupted;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    if (!options->is_batch && isatty(STDIN_FILENO) && !options->wanted.is_given &&
        !*options->commands)
        fputs("'run' stops at the first error, 'break LINE' anywhere, and 'help' lists the "
              "commands.\n",
              stdout);
    if ((options->wanted.is_given &&
         !(*options->commands && text_matches("^\\s*(r|run|start)\\b", *options->commands))) ||
        (options->is_batch && !*options->commands))
        execute(terminal, "run");
    for (const char *const *command = options->commands;
         *command && !terminal->console.wants_to_quit; command++)
        execute(terminal, *command);
    if (!options->is_batch)
        converse(terminal);
}

static enum exit_code debug_target(struct target *target, const struct terminal_options *options,
                                   GError **error)
{
    if (!target->executable->can_run) {
        terminal_findings(stderr, &target->diagnosis, false);
        fputs("It does not compile, so there is nothing to debug.\n", stderr);
        target_free(target);
        return EXIT_FAILED;
    }
    struct terminal terminal = {0};
    FILE *out = fopencookie(&terminal, "w", (cookie_io_functions_t){.write = say});
    setvbuf(out, NULL, _IOLBF, 0);
    struct session *session =
        session_new(target, (struct inferior_observer){on_output, attend, &terminal}, out, error);
    if (session) {
        session->style = style_for(stdout);
        terminal.console = console_new(session, true);
        drive(&terminal, options);
        console_clear(&terminal.console);
        session_free(session);
    }
    fclose(out);
    return options->is_batch && terminal.has_refused ? EXIT_FAILED : EXIT_PASSED;
}

enum exit_code debug_on_terminal(struct target_request request,
                                 const struct terminal_options *options, GError **error)
{
    struct check_options program = request.program ? *request.program : (struct check_options){0};
    // Commands that come through a pipe are not the program's to read.
    program.input = options->is_batch || isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
    program.prints_to_terminal = true;
    request.program = &program;
    struct lab *lab = lab_open(error);
    status_line_show("compiling for the debugger");
    struct target *target = lab ? target_build(lab, &request, error) : NULL;
    status_line_show("");
    enum exit_code code = target ? debug_target(target, options, error) : EXIT_CANNOT_GRADE;
    lab_close(lab);
    return code;
}
