// The commands that a user types, in gdb's and cuda-gdb's words. An editor's debug console takes
// them too.
//
//   commands.c  the list, and help
//   running.c   those that move
//   stopping.c  breakpoints and watchpoints
//   looking.c   values, frames and source
//   threads.c   the focus, and tables over threads
#pragma once

#include "grader/debugger/control/session.h"

struct console {
    struct session *session;
    bool shows_places; // after each move; an editor does that itself
    bool wants_to_quit;
    char *repeat; // what an empty line does, or NULL

    struct thread_id shown_thread;
    uint32_t shown_depth;
    const struct source_file *listed_file; // where `list` goes on; or NULL
    unsigned listed_line;
    GPtrArray *displays;
};

struct console console_new(struct session *session, bool shows_places);
void console_clear(struct console *console);

bool console_execute(struct console *console, const char *line, GError **error);
// Whether a line starts with the whole name of a command, or with one of gdb's abbreviations.
bool console_is_command(const char *line);
// The names that begin like this.
char **console_complete(const char *start);

// `words` is what follows the name, without spaces around it.
typedef bool command_function(struct console *console, const char *words, GError **error);

// running.c
command_function do_run, do_start, do_continue, do_next, do_step, do_finish, do_reverse_continue,
    do_reverse_next, do_reverse_step, do_reverse_finish, do_other, do_record;
// Says where the debugger has come to.
void console_show_arrival(struct console *console);

// stopping.c
command_function do_break, do_temporary_break, do_condition, do_delete, do_disable, do_enable,
    do_watch, do_read_watch, do_access_watch, do_info_breakpoints;

// looking.c
command_function do_print, do_display, do_undisplay, do_whatis, do_who, do_backtrace, do_frame,
    do_up, do_down, do_list, do_info_locals, do_info_args, do_info_program;
void console_show_frame(struct console *console, unsigned number, bool has_number);
void console_show_line(struct console *console);
void console_show_displays(struct console *console);
// Takes a "/x" from the start.
bool read_format(const char **words, struct format *format, GError **error);

// threads.c
command_function do_cuda, do_lanes, do_info_cuda;
void console_show_focus(struct console *console, const char *verb);

// commands.c. `number` stays as it is if there are no words.
bool read_count(const char *words, uint64_t least, uint64_t *number, GError **error);
bool need_words(const char *words, const char *usage, GError **error);
