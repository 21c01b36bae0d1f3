#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/debugger/expressions/format.h"
#include "grader/debugger/terminal/commands.h"
#include "grader/support/text.h"

enum { LISTED_LINES = 10 };

bool read_format(const char **words, struct format *format, GError **error)
{
    if (**words != '/')
        return true;
    format->letter = (*words)[1];
    if (!format->letter || !strchr(FORMAT_LETTERS, format->letter) || g_ascii_isalnum((*words)[2]))
        return fail(error, EXIT_USAGE, "the formats are /x, /d, /u, /t and /c.");
    *words += 2 + strspn(*words + 2, " \t");
    return true;
}

bool do_print(struct console *console, const char *words, GError **error)
{
    struct session *session = console->session;
    struct format format = {0};
    struct value value;
    if (!read_format(&words, &format, error) || !need_words(words, "print i", error) ||
        !value_of_text(session, session->focus, session_frame(session), words, &value, error))
        return false;
    g_autofree char *text = value_format(session, &value, format, error);
    if (text)
        fprintf(session->out, "$%u = %s\n", value_remember(session, &value), text);
    return text;
}

static bool show_display(const struct console *console, unsigned index, GError **error)
{
    struct session *session = console->session;
    const char *words = console->displays->pdata[index];
    struct format format = {0};
    struct value value;
    if (!words || !read_format(&words, &format, error) ||
        !value_of_text(session, session->focus, session_frame(session), words, &value, error))
        return false;
    g_autofree char *text = value_format(session, &value, format, error);
    if (text)
        fprintf(session->out, "%u: %s = %s\n", index + 1, words, text);
    return text;
}

void console_show_displays(struct console *console)
{
    for (unsigned i = 0; i < console->displays->len; i++)
        show_display(console, i, NULL);
}

bool do_display(struct console *console, const char *words, GError **error)
{
    if (!*words) {
        console_show_displays(console);
        return true;
    }
    g_ptr_array_add(console->displays, text_printable(words));
    if (show_display(console, console->displays->len - 1, error))
        return true;
    g_ptr_array_remove_index(console->displays, console->displays->len - 1);
    return false;
}

bool do_undisplay(struct console *console, const char *words, GError **error)
{
    uint64_t number = 0;
    if (!read_count(words, 1, &number, error))
        return false;
    if (number > console->displays->len)
        return fail(error, EXIT_USAGE, "there is no display %s.", words);
    if (number)
        g_clear_pointer(&console->displays->pdata[number - 1], g_free);
    else
        g_ptr_array_set_size(console->displays, 0);
    return true;
}

bool do_whatis(struct console *console, const char *words, GError **error)
{
    struct context context =
        session_context(console->session, session_frame(console->session), error);
    struct term term;
    if (!need_words(words, "whatis i", error) || !expression_compile(&context, words, &term))
        return false;
    g_autofree char *name = text_printable(term.type->name);
    return fprintf(console->session->out, "type = %s\n", name) > 0;
}

bool do_who(struct console *console, const char *words, GError **error)
{
    return need_words(words, "who out[5]", error) && writer_tell(console->session, words, error);
}

static bool show_variables(struct session *session, int tag, const char *none, GError **error)
{
    if (!session_has_focus(session, error))
        return false;
    g_autoptr(GArray) variables = frame_variables(session_frame(session), tag);
    for (unsigned i = 0; i < variables->len; i++) {
        const char *name = dwarf_diename(&g_array_index(variables, Dwarf_Die, i));
        g_autofree char *printable = text_printable(name);
        g_autofree char *text =
            value_text(session, session->focus, session_frame(session), name, (struct format){0});
        fprintf(session->out, "%s = %s\n", printable, text);
    }
    return variables->len > 0 || fputs(none, session->out) != EOF;
}

bool do_info_locals(struct console *console, const char *words, GError **error)
{
    (void)words;
    return show_variables(console->session, DW_TAG_variable, "No locals.\n", error);
}

bool do_info_args(struct console *console, const char *words, GError **error)
{
    (void)words;
    return show_variables(console->session, DW_TAG_formal_parameter, "No arguments.\n", error);
}

bool do_info_program(struct console *console, const char *words, GError **error)
{
    (void)words;
    const struct session *session = console->session;
    if (!session_is_running(session, error))
        return false;
    const struct inferior *inferior = session->inferior;
    if (inferior->thread)
        fprintf(session->out, "The program is process %d.\n", inferior->live);
    else
        fputs("The program has ended.\n", session->out);
    if (inferior->checkpoints->len > 0)
        fprintf(session->out, "It is recorded from launch %" PRIu64 " on%s.\n",
                ((const struct checkpoint_record *)inferior->checkpoints->data)->launch,
                inferior->replay ? ", and this is a replay" : "");
    return true;
}

void console_show_frame(struct console *console, unsigned number, bool has_number)
{
    struct session *session = console->session;
    const struct call_frame *frame = &g_array_index(session->frames, struct call_frame, number);
    g_autofree char *function = function_name(frame_function(frame)),
                    *path = text_printable(frame->file->path);
    g_autoptr(GArray) parameters = frame_variables(frame, DW_TAG_formal_parameter);
    if (has_number)
        fprintf(session->out, "#%-2u ", number);
    fprintf(session->out, "%s (", function);
    for (unsigned i = 0; i < parameters->len; i++) {
        Dwarf_Die *parameter = &g_array_index(parameters, Dwarf_Die, i);
        const struct type *type = type_of(&session->symbols->types, parameter);
        g_autofree char *name = text_printable(dwarf_diename(parameter));
        g_autofree char *text = type_is_scalar(type->kind == KIND_REFERENCE ? type->target : type)
                                    ? value_text(session, session->focus, frame, name,
                                                 (struct format){.is_brief = true})
                                    : g_strdup("...");
        fprintf(session->out, "%s%s=%s", i ? ", " : "", name, text);
    }
    fprintf(session->out, ") at %s:%u\n", path, frame->line);
}

void console_show_line(struct console *console)
{
    const struct session *session = console->session;
    const struct call_frame *frame = session_frame(session);
    fprintf(session->out, "%u\t%s\n", frame->line, frame->file->lines[frame->line - 1]);
    if (session->frame == 0 && session->thread.status >= THREAD_AT_BARRIER)
        fprintf(session->out, "The thread waits here for %s.\n",
                session->thread.status == THREAD_AT_BARRIER ? "the rest of its block"
                                                            : "other lanes of its warp");
}

bool do_backtrace(struct console *console, const char *words, GError **error)
{
    (void)words;
    struct session *session = console->session;
    if (!session_has_focus(session, error))
        return false;
    for (unsigned i = 0; i < session->frames->len; i++)
        console_show_frame(console, i, true);
    if (session->thread.depth >= MAX_FRAMES)
        fprintf(session->out, "... and %u more calls\n", session->thread.depth + 1 - MAX_FRAMES);
    g_autofree char *launch = place_text(session, &session->inferior->stop.launch.place);
    if (launch)
        fprintf(session->out, "launched at %s\n", launch);
    return true;
}

static bool select_frame(struct console *console, const char *words, int direction, GError **error)
{
    struct session *session = console->session;
    uint64_t count = direction ? 1 : session->frame;
    if (!session_has_focus(session, error) || !read_count(words, 0, &count, error))
        return false;
    int64_t number = direction ? session->frame + direction * (int64_t)count : (int64_t)count;
    if (number < 0 || number >= session->frames->len)
        return fail(error, EXIT_USAGE, "there is no such frame: this is frame %u, of 0 to %u.",
                    session->frame, session->frames->len - 1);
    session->frame = (unsigned)number;
    console->listed_file = NULL;
    console_show_frame(console, session->frame, true);
    console_show_line(console);
    return true;
}

bool do_frame(struct console *console, const char *words, GError **error)
{
    return select_frame(console, words, 0, error);
}

bool do_up(struct console *console, const char *words, GError **error)
{
    return select_frame(console, words, 1, error);
}

bool do_down(struct console *console, const char *words, GError **error)
{
    return select_frame(console, words, -1, error);
}

static void list_around(struct console *console, const struct source_file *file, unsigned line)
{
    console->listed_file = file;
    console->listed_line = line > LISTED_LINES / 2 ? line - LISTED_LINES / 2 : 1;
}

static bool choose_listing(struct console *console, const char *words, unsigned *count,
                           GError **error)
{
    const struct session *session = console->session;
    g_auto(GStrv) parts = g_regex_split_simple("^(?:(.+):)?(\\d{1,9})(?:\\s*,\\s*(\\d{1,9}))?$",
                                               words, TEXT_BYTES, 0);
    if (g_strv_length(parts) < 3) {
        g_autoptr(GArray) places = symbols_at_function(session->symbols, words, error);
        if (places)
            list_around(console, ((struct statement *)places->data)->file,
                        ((struct statement *)places->data)->line);
        return places;
    }
    const struct source_file *file =
        *parts[1] ? symbols_find_file(session->symbols, parts[1], error) : session_file(session);
    unsigned first = (unsigned)strtoul(parts[2], NULL, 10),
             last = parts[3] ? (unsigned)strtoul(parts[3], NULL, 10) : 0;
    if (!file)
        return false;
    list_around(console, file, first);
    if (last) {
        console->listed_line = MAX(first, 1);
        *count = last >= first ? last + 1 - console->listed_line : 1;
    }
    return true;
}

bool do_list(struct console *console, const char *words, GError **error)
{
    const struct session *session = console->session;
    const struct call_frame *frame = session_frame(session);
    unsigned count = LISTED_LINES;
    if (*words && !choose_listing(console, words, &count, error))
        return false;
    if (!console->listed_file)
        list_around(console, session_file(session), frame ? frame->line : 1);
    const struct source_file *file = console->listed_file;
    if (console->listed_line > file->line_count)
        return fail(error, EXIT_USAGE, "%s has only %u lines.", file->path, file->line_count);
    for (; count > 0 && console->listed_line <= file->line_count; count--, console->listed_line++) {
        bool is_here = frame && frame->file == file && frame->line == console->listed_line;
        fprintf(session->out, "%u%s\t%s\n", console->listed_line, is_here ? " =>" : "",
                file->lines[console->listed_line - 1]);
    }
    return true;
}
