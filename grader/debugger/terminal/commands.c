#include "grader/debugger/terminal/commands.h"

#include <string.h>

#include "grader/support/text.h"

struct debug_command {
    const char *name, *alias;
    const char *operands;
    command_function *run;
    bool repeats; // on an empty line
    const char *summary, *details;
};

static command_function do_help, do_info, do_quit;

// clang-format off
static const struct debug_command COMMANDS[] = {
    {"run", "r", "[ARGUMENT...] [< FILE]", do_run, false, "start afresh, and run to a breakpoint or the first error",
     "A whole program keeps its arguments and its input for later runs."},
    {"start", NULL, "", do_start, false, "start afresh, and stop at the first line of device code", NULL},
    {"continue", "c", "[COUNT]", do_continue, true, "run on to a breakpoint, a watchpoint or an error", NULL},
    {"next", "n", "[COUNT]", do_next, true, "run to the thread's next line, over calls",
     "Its warp moves with it. Other warps run when their turn comes, and pass their breakpoints."},
    {"step", "s", "[COUNT]", do_step, true, "the same, into calls of your own functions", NULL},
    {"finish", "fin", "", do_finish, true, "run until the function returns", NULL},
    {"reverse-continue", "rc", "[COUNT]", do_reverse_continue, true, "go back to a breakpoint, a watchpoint or an error", NULL},
    {"reverse-next", "rn", "[COUNT]", do_reverse_next, true, "go back to the thread's previous line, over calls",
     "From the middle of a line, it goes to the start of that line. After the end of the program,\n"
     "it goes back into the last launch."},
    {"reverse-step", "rs", "[COUNT]", do_reverse_step, true, "the same, into calls", NULL},
    {"reverse-finish", NULL, "", do_reverse_finish, true, "go back to where the function was called", NULL},
    {"other", NULL, "", do_other, true, "switch to the other access of a race, and back",
     "It goes to the moment of that access. It also goes between the threads of a deadlock."},
    {"record", NULL, "[stop]", do_record, false, "keep launches for going back, as at first, or stop that",
     "Recording costs a few milliseconds a launch, which matters if there are many thousands."},
    {"break", "b", "[LINE | FILE:LINE | FUNCTION] [if CONDITION]", do_break, false, "stop each warp that comes to a place",
     "With a condition, only a thread for which it holds stops, and gets the focus:\n"
     "  break 12 if blockIdx.x == 3 && threadIdx.x == 0\n"
     "  break scan if i >= n"},
    {"tbreak", NULL, "[PLACE] [if CONDITION]", do_temporary_break, false, "the same, once", NULL},
    {"condition", NULL, "NUMBER [CONDITION]", do_condition, false, "change a breakpoint's condition, or remove it", NULL},
    {"watch", NULL, "EXPRESSION", do_watch, false, "stop when any thread changes shared or global memory",
     "It watches the memory that the expression means now: watch tile[5], or watch out[0]@64.\n"
     "Shared memory is that of the block in focus. It works backwards too."},
    {"rwatch", NULL, "EXPRESSION", do_read_watch, false, "the same, when one reads it", NULL},
    {"awatch", NULL, "EXPRESSION", do_access_watch, false, "the same, at any access", NULL},
    {"delete", "d", "[NUMBER...]", do_delete, false, "remove breakpoints and watchpoints, or all", NULL},
    {"disable", NULL, "[NUMBER...]", do_disable, false, "switch them off", NULL},
    {"enable", NULL, "[NUMBER...]", do_enable, false, "switch them on", NULL},
    {"print", "p", "[/FORMAT] EXPRESSION", do_print, false, "show the value of a C expression",
     "It knows casts, members, threadIdx and its kin, and your macros. array[0]@8 is eight\n"
     "elements, and $1 an earlier value. FORMAT is x (hexadecimal), d, u, t (binary) or c.\n"
     "What nothing has been stored in is <undefined>. It cannot assign, or call a function."},
    {"lanes", NULL, "[/FORMAT] [block] EXPRESSION", do_lanes, false, "show a value in each thread of the warp, or the block",
     "A lane that is not at the same place as the thread in focus is inactive, and is shown in\n"
     "parentheses."},
    {"who", NULL, "EXPRESSION", do_who, false, "show which thread, line and launch last wrote it",
     "To go there, watch it and reverse-continue."},
    {"display", NULL, "[[/FORMAT] EXPRESSION]", do_display, false, "print a value at every stop", NULL},
    {"undisplay", NULL, "[NUMBER]", do_undisplay, false, "stop that", NULL},
    {"whatis", "ptype", "EXPRESSION", do_whatis, false, "show the type of an expression", NULL},
    {"info", "i", "locals | args | breakpoints | program | cuda kernels | cuda threads", do_info, false,
     "show locals, args, breakpoints, program, cuda kernels or cuda threads", NULL},
    {"backtrace", "bt", "", do_backtrace, false, "show the calls that the thread is in", NULL},
    {"where", NULL, "", do_backtrace, false, "the same", NULL},
    {"frame", "f", "[NUMBER]", do_frame, false, "select one of those calls", NULL},
    {"up", NULL, "[COUNT]", do_up, true, "select the caller", NULL},
    {"down", NULL, "[COUNT]", do_down, true, "select the callee", NULL},
    {"list", "l", "[LINE | FILE:LINE | FUNCTION | FIRST,LAST]", do_list, true, "show the source", NULL},
    {"cuda", NULL, "[block X[,Y[,Z]]] [thread X[,Y[,Z]]] [warp N] [lane N]", do_cuda, false, "show the focus, or move it to another thread",
     "Only a few blocks are resident at once. For a thread that has yet to start, the program runs\n"
     "on to its first line. For one that has ended, it goes back to its last."},
    {"help", "h", "[COMMAND | host]", do_help, false, "explain a command", NULL},
    {"quit", "q", "", do_quit, false, "end the program and the debugger", NULL},
    {0},
};

static const struct debug_command SUBJECTS[] = {
    {"locals", .run = do_info_locals},
    {"args", .run = do_info_args},
    {"breakpoints", .run = do_info_breakpoints},
    {"watchpoints", .run = do_info_breakpoints},
    {"program", .run = do_info_program},
    {"cuda", .run = do_info_cuda},
    {0},
};
// clang-format on

static const char HOST_HELP[] =
    "This debugger is for device code. Host code is gdb's job:\n"
    "  cs344-nvcc program.cu -o program && gdb ./program\n"
    "To use both at once, stop here, and give gdb the process that 'info program' names:\n"
    "  gdb -p PROCESS\n"
    "Set its breakpoints, and continue first there and then here.\n";

struct console console_new(struct session *session, bool shows_places)
{
    return (struct console){session, shows_places,
                            .displays = g_ptr_array_new_with_free_func(g_free)};
}

void console_clear(struct console *console)
{
    g_free(console->repeat);
    g_clear_pointer(&console->displays, g_ptr_array_unref);
}

bool read_count(const char *words, uint64_t least, uint64_t *number, GError **error)
{
    guint64 read = *number;
    if (*words && !g_ascii_string_to_unsigned(words, 10, least, UINT32_MAX, &read, NULL))
        return fail(error, EXIT_USAGE, "'%s' should be a whole number, from %u on.", words,
                    (unsigned)least);
    *number = read;
    return true;
}

bool need_words(const char *words, const char *usage, GError **error)
{
    return *words || fail(error, EXIT_USAGE, "something is missing, as in: %s", usage);
}

static const struct debug_command *find_exactly(const struct debug_command *list, const char *name)
{
    while (list->name && !g_str_equal(list->name, name) && g_strcmp0(list->alias, name) != 0)
        list++;
    return list->name ? list : NULL;
}

static const struct debug_command *find_command(const struct debug_command *list, const char *name,
                                                const char *noun, GError **error)
{
    const struct debug_command *found = find_exactly(list, name);
    if (found)
        return found;
    g_autoptr(GPtrArray) names = g_ptr_array_new(), fitting = g_ptr_array_new();
    for (const struct debug_command *one = list; one->name; one++) {
        g_ptr_array_add(names, (void *)one->name);
        if (*name && g_str_has_prefix(one->name, name))
            g_ptr_array_add(fitting, (void *)(found = one)->name);
    }
    if (fitting->len == 1)
        return found;
    g_ptr_array_add(fitting, NULL);
    g_autofree char *choices = g_strjoinv(", ", (char **)fitting->pdata),
                    *advice = text_suggest(name, names);
    if (found)
        fail(error, EXIT_USAGE, "'%s' could be any of: %s.", name, choices);
    else if (list == COMMANDS && !g_str_has_prefix(advice, "Did"))
        fail(error, EXIT_USAGE, "there is no command '%s'. 'help' lists them.", name);
    else
        fail(error, EXIT_USAGE, "there is no %s '%s'. %s", noun, name, advice);
    return NULL;
}

// Returns the first word, and leaves `line` at the rest.
static char *take_name(const char **line)
{
    *line += strspn(*line, " \t");
    size_t length = strspn(*line, "abcdefghijklmnopqrstuvwxyz-");
    length = length && !g_ascii_isalnum((*line)[length]) ? length : strcspn(*line, " \t");
    char *name = g_strndup(*line, length);
    *line += length + strspn(*line + length, " \t");
    return name;
}

static bool do_info(struct console *console, const char *words, GError **error)
{
    g_autofree char *name = take_name(&words);
    const struct debug_command *subject = need_words(name, "info locals", error)
                                              ? find_command(SUBJECTS, name, "info about", error)
                                              : NULL;
    return subject && subject->run(console, words, error);
}

static bool do_help(struct console *console, const char *words, GError **error)
{
    FILE *out = console->session->out;
    if (!*words) {
        for (const struct debug_command *one = COMMANDS; one->name; one++) {
            g_autofree char *names = g_strjoin(", ", one->name, one->alias, NULL);
            fprintf(out, "  %-22s%s\n", names, one->summary);
        }
        fputs("'help COMMAND' says more, and 'help host' is about host code. An empty line repeats "
              "a step.\n",
              out);
        return true;
    }
    if (g_str_equal(words, "host"))
        return fputs(HOST_HELP, out) != EOF;
    g_autofree char *name = take_name(&words);
    const struct debug_command *command = find_command(COMMANDS, name, "command", error);
    if (command)
        fprintf(out, "%s %s\n%c%s.\n%s%s", command->name, command->operands,
                g_ascii_toupper(*command->summary), command->summary + 1,
                command->details ? command->details : "", command->details ? "\n" : "");
    return command;
}

static bool do_quit(struct console *console, const char *words, GError **error)
{
    (void)words;
    (void)error;
    return console->wants_to_quit = true;
}

bool console_is_command(const char *line)
{
    g_autofree char *name = take_name(&line);
    return find_exactly(COMMANDS, name);
}

char **console_complete(const char *start)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const struct debug_command *one = COMMANDS; one->name; one++)
        if (g_str_has_prefix(one->name, start))
            g_strv_builder_add(names, one->name);
    return g_strv_builder_end(names);
}

bool console_execute(struct console *console, const char *line, GError **error)
{
    g_autofree char *stripped = g_strstrip(g_strdup(line)),
                    *repeat = g_steal_pointer(&console->repeat);
    const char *words = *stripped || !repeat ? stripped : repeat;
    if (!*words || *words == '#')
        return true;
    g_autofree char *name = take_name(&words);
    if (g_str_equal(name, "set"))
        return fail(error, EXIT_USAGE, "a run must repeat exactly, so nothing can be set.");
    const struct debug_command *command =
        find_command(COMMANDS, g_str_equal(name, "exit") ? "quit" : name, "command", error);
    if (!command)
        return false;
    if (*words && !*command->operands)
        return fail(error, EXIT_USAGE, "nothing goes after '%s'.", command->name);
    uint64_t moves = console->session->moves;
    bool is_done = command->run(console, words, error);
    if (console->session->moves != moves && is_done)
        console_show_arrival(console);
    if (is_done && command->repeats)
        console->repeat = g_strjoin(" ", command->name, command->run == do_list ? "" : words, NULL);
    return is_done;
}
