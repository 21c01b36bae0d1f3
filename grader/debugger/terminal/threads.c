#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/debugger/terminal/commands.h"
#include "grader/support/text.h"

enum { TABLE_COLUMNS = 88, MOST_IN_A_ROW = 8 };

static const struct launch_state *running_launch(const struct session *session, GError **error)
{
    if (session->inferior && session->inferior->stop.launch.serial)
        return &session->inferior->stop.launch;
    session_has_focus(session, error);
    return NULL;
}

static uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

void console_show_focus(struct console *console, const char *verb)
{
    const struct session *session = console->session;
    g_autofree char *kernel = text_printable(session->inferior->stop.launch.kernel);
    g_autofree char *thread = thread_text(session, session->focus);
    fprintf(session->out, "[%s kernel %s, launch %" PRIu64 ", %s, warp %u, lane %u]\n", verb,
            kernel, session->focus.launch, thread, session->focus.index / LANES,
            session->focus.index % LANES);
}

// "3" or "(3,1)". An axis that is left out is 0.
static bool read_index(const char *noun, const char *text, const uint32_t size[3], uint64_t *index,
                       GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(text), "()", ' '));
    g_auto(GStrv) axes = g_strsplit(bare, ",", -1);
    uint64_t stride = 1;
    *index = 0;
    for (unsigned axis = 0; axes[axis]; stride *= size[axis++]) {
        guint64 number;
        if (axis == 3 || !g_ascii_string_to_unsigned(g_strstrip(axes[axis]), 10, 0, size[axis] - 1,
                                                     &number, NULL)) {
            g_autofree char *last = coordinates_text(volume(size) - 1, size);
            return size[1] * size[2] > 1 || strchr(bare, ',')
                       ? fail(error, EXIT_USAGE, "there is no %s %s: they go from (0,0,0) to %s.",
                              noun, text, last)
                       : fail(error, EXIT_USAGE, "there is no %s %s: they go from 0 to %u.", noun,
                              text, size[0] - 1);
        }
        *index += number * stride;
    }
    return true;
}

static bool read_coordinate(const struct launch_state *launch, const char *noun, const char *text,
                            struct thread_id *thread, GError **error)
{
    uint32_t threads = (uint32_t)volume(launch->block), warp = thread->index / LANES;
    uint64_t index = 0;
    bool is_read;
    if (g_str_equal(noun, "block"))
        return read_index(noun, text, launch->grid, &thread->block, error);
    if (g_str_equal(noun, "thread")) {
        is_read = read_index(noun, text, launch->block, &index, error);
    } else if (g_str_equal(noun, "warp")) {
        is_read = read_index(noun, text, (uint32_t[]){(threads + LANES - 1) / LANES, 1, 1}, &index,
                             error);
        index = MIN(index * LANES + thread->index % LANES, threads - 1);
    } else {
        is_read = read_index(noun, text, (uint32_t[]){MIN(LANES, threads - warp * LANES), 1, 1},
                             &index, error);
        index += (uint64_t)warp * LANES;
    }
    thread->index = (uint32_t)index;
    return is_read;
}

bool do_cuda(struct console *console, const char *words, GError **error)
{
    struct session *session = console->session;
    const struct launch_state *launch = running_launch(session, error);
    if (!launch)
        return false;
    if (text_matches("^((kernel|block|thread|warp|lane)\\s*)*$", words)) {
        if (!session->focus.launch)
            return session_has_focus(session, error);
        console_show_focus(console, "The focus is on");
        return true;
    }
    struct thread_id thread = {launch->serial, session->focus.block, session->focus.index};
    g_auto(GStrv) parts =
        g_regex_split_simple("\\s*\\b(block|thread|warp|lane)\\s*", words, TEXT_BYTES, 0);
    if (**parts)
        return fail(error, EXIT_USAGE,
                    "cuda takes block, thread, warp and lane, as in: cuda block 2 thread (3,1)");
    for (char **part = parts + 1; part[0] && part[1]; part += 2)
        if (!need_words(part[1], "cuda block 2 thread (3,1)", error) ||
            !read_coordinate(launch, part[0], part[1], &thread, error))
            return false;
    console->shown_thread.launch = 0;
    session->halt = HALT_AFTER_STEP;
    return motion_focus(session, thread, error);
}

// One thread, as a table shows it.
struct cell {
    char *value;
    char *place; // "at line 12"
    bool is_active;
};

static char *describe_place(const struct session *session, const struct thread_state *state,
                            const GArray *frames)
{
    if (!state->frame_count)
        return g_strdup(state->status == THREAD_ENDED ? "exited" : "not started");
    if (frames->len == 0)
        return g_strdup("in a library's code");
    const struct call_frame *frame = (const struct call_frame *)frames->data;
    g_autofree char *path =
        frame->file == session_file(session) ? NULL : text_printable(frame->file->path);
    const char *verb = state->status == THREAD_AT_BARRIER      ? "at the barrier in"
                       : state->status == THREAD_AT_COLLECTIVE ? "waiting for other lanes in"
                                                               : "at";
    return g_strdup_printf("%s line %u%s%s", verb, frame->line, path ? " of " : "",
                           path ? path : "");
}

// The same call as the selected one, if the thread is in that.
static const struct call_frame *matching_frame(const struct session *session, const GArray *frames)
{
    const struct call_frame *selected = session_frame(session);
    for (unsigned i = 0; selected && i < frames->len; i++) {
        const struct call_frame *frame = &g_array_index(frames, struct call_frame, i);
        if (frame->depth == selected->depth &&
            frame_function(frame)->addr == frame_function(selected)->addr)
            return frame;
    }
    return NULL;
}

static char *evaluate_cell(struct session *session, struct thread_id thread,
                           const struct call_frame *frame, const char *expression,
                           struct format format)
{
    g_autoptr(GError) error = NULL;
    struct value value;
    char *text = frame && value_of_text(session, thread, frame, expression, &value, &error)
                     ? value_format(session, &value, format, &error)
                     : NULL;
    return text ? text
                : g_strdup(error && g_str_has_prefix(error->message, "out of bounds")
                               ? "<out of bounds>"
                               : "?");
}

static void cell_clear(void *data)
{
    g_free(((struct cell *)data)->value);
    g_free(((struct cell *)data)->place);
}

// `expression` may be NULL.
static GArray *read_cells(struct session *session, uint32_t first, uint32_t end,
                          const char *expression, struct format format)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    g_array_set_clear_func(cells, cell_clear);
    for (struct thread_id thread = {session->focus.launch, session->focus.block, first};
         thread.index < end; thread.index++) {
        struct thread_state state = inferior_thread(session->inferior, thread);
        g_autoptr(GArray) frames = frames_of(session->symbols, &state);
        bool is_in_warp = thread.index / LANES == session->focus.index / LANES;
        struct cell cell = {.place = describe_place(session, &state, frames),
                            .is_active = state.frame_count == session->thread.frame_count &&
                                         memcmp(state.frames, session->thread.frames,
                                                state.frame_count * sizeof *state.frames) == 0 &&
                                         (!is_in_warp || state.status == session->thread.status)};
        if (expression) {
            g_autofree char *value =
                state.frame_count ? evaluate_cell(session, thread, matching_frame(session, frames),
                                                  expression, format)
                                  : NULL;
            cell.value =
                !value ? g_strdup("-") : g_strdup_printf(cell.is_active ? "%s" : "(%s)", value);
        }
        g_array_append_val(cells, cell);
    }
    return cells;
}

static void print_places(const struct session *session, const GArray *cells, uint32_t first,
                         bool only_inactive)
{
    const struct cell *all = (const struct cell *)cells->data;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cells->len; i++) {
        if ((only_inactive && all[i].is_active) || !g_hash_table_add(done, all[i].place))
            continue;
        g_autoptr(GString) runs = g_string_new(NULL);
        for (unsigned start = i, end; start < cells->len; start = end + 1) {
            for (end = start; end < cells->len && g_str_equal(all[end].place, all[i].place) &&
                              !(only_inactive && all[end].is_active);)
                end++;
            if (end > start)
                g_string_append_printf(runs, "%s%u", runs->len ? ", " : "", first + start);
            if (end > start + 1)
                g_string_append_printf(runs, "-%u", first + end - 1);
        }
        fprintf(session->out, "%s%s: thread%s %s\n", only_inactive ? "inactive, " : "",
                all[i].place, strpbrk(runs->str, ",-") ? "s" : "", runs->str);
    }
}

static void print_table(const struct session *session, const GArray *cells, uint32_t first)
{
    const struct cell *all = (const struct cell *)cells->data;
    int width = 3;
    for (unsigned i = 0; i < cells->len; i++)
        width = MAX(width, (int)strlen(all[i].value) + 1);
    unsigned columns = MOST_IN_A_ROW;
    while (columns > 1 && columns * ((unsigned)width + 1) > TABLE_COLUMNS)
        columns /= 2;
    fputs("thread", session->out);
    for (unsigned column = 0; columns > 1 && column < columns; column++)
        fprintf(session->out, " %*s+%u", width - 2, "", column);
    for (unsigned i = 0; i < cells->len; i++) {
        g_autofree char *text =
            g_strconcat(first + i == session->focus.index ? "*" : "", all[i].value, NULL);
        if (i % columns == 0)
            fprintf(session->out, "\n%6u", first + i);
        fprintf(session->out, " %*s", columns > 1 ? width : 0, text);
    }
    fputc('\n', session->out);
}

bool do_lanes(struct console *console, const char *words, GError **error)
{
    struct session *session = console->session;
    struct format format = {.is_brief = true};
    if (!read_format(&words, &format, error))
        return false;
    g_autofree char *after_block = text_capture("^block\\s+([\\w(/].*)", words);
    const char *expression = after_block ? after_block : words;
    struct context context = session_context(session, session_frame(session), error);
    struct term term;
    if (!read_format(&expression, &format, error) || !need_words(expression, "lanes i", error) ||
        !session_has_focus(session, error) || !expression_compile(&context, expression, &term))
        return false;
    const struct launch_state *launch = &session->inferior->stop.launch;
    uint32_t threads = (uint32_t)volume(launch->block);
    uint32_t first = after_block ? 0 : session->focus.index / LANES * LANES;
    g_autoptr(GArray) cells = read_cells(
        session, first, after_block ? threads : MIN(first + LANES, threads), expression, format);
    print_table(session, cells, first);
    print_places(session, cells, first, true);
    for (unsigned i = 0; i < cells->len; i++) {
        if (g_str_equal(g_array_index(cells, struct cell, i).value, "(?)")) {
            fputs("Where there is a ?, the expression has no value for that thread.\n",
                  session->out);
            break;
        }
    }
    if (threads > launch->block[0])
        fprintf(session->out, "A thread's number is threadIdx.x + %u * threadIdx.y%s.\n",
                launch->block[0], launch->block[2] > 1 ? ", and then by threadIdx.z" : "");
    return true;
}

bool do_info_cuda(struct console *console, const char *words, GError **error)
{
    struct session *session = console->session;
    bool wants_threads = g_str_has_prefix("threads", words) || g_str_equal(words, "lanes") ||
                         g_str_equal(words, "warps");
    if (!*words ||
        !(wants_threads || g_str_has_prefix("kernels", words) || g_str_equal(words, "blocks")))
        return fail(error, EXIT_USAGE, "type 'info cuda kernels' or 'info cuda threads'.");
    const struct launch_state *launch = running_launch(session, error);
    if (!launch || (wants_threads && !session->focus.launch && !session_has_focus(session, error)))
        return false;
    if (wants_threads) {
        g_autoptr(GArray) cells =
            read_cells(session, 0, (uint32_t)volume(launch->block), NULL, (struct format){0});
        g_autofree char *block = coordinates_text(session->focus.block, launch->grid);
        fprintf(session->out, "In block %s:\n", block);
        print_places(session, cells, 0, false);
        return true;
    }
    g_autofree char *kernel = text_printable(launch->kernel),
                    *from = place_text(session, &launch->place);
    fprintf(session->out,
            "Launch %" PRIu64 ": %s<<<(%u,%u,%u), (%u,%u,%u)>>>%s%s. %" PRIu64 " of its %" PRIu64
            " blocks have ended.\n",
            launch->serial, kernel, launch->grid[0], launch->grid[1], launch->grid[2],
            launch->block[0], launch->block[1], launch->block[2], from ? ", from " : "",
            from ? from : "", launch->blocks_ended, volume(launch->grid));
    return true;
}
