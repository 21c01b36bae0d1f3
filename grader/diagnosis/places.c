#include "grader/diagnosis/places.h"

#include <stdlib.h>
#include <string.h>

#include "grader/diagnosis/buffer_names.h"
#include "grader/diagnosis/host_loops.h"
#include "grader/support/text.h"

static const struct call_line *innermost(const GArray *stack)
{
    return stack && stack->len ? &g_array_index(stack, struct call_line, 0) : NULL;
}

static struct location location_of(const GArray *stack)
{
    const struct call_line *call = innermost(stack);
    return call ? (struct location){call->file, .line = call->line} : (struct location){0};
}

struct location place_resolve(struct executable *executable, const struct place *place)
{
    g_autoptr(GArray) stack = stack_of_place(executable, place);
    return location_of(stack);
}

struct marks {
    struct executable *executable;
    const char *const *argument_names;
    struct location places[MAX_PLACES];
    GArray *stacks[MAX_PLACES];
};

static void marks_clear(struct marks *marks)
{
    for (unsigned i = 0; i < MAX_PLACES; i++)
        g_clear_pointer(&marks->stacks[i], g_array_unref);
}

static char *line_name(const struct marks *marks, struct location location)
{
    if (!location.file)
        return g_strdup("a line inside a library");
    if (location.file == marks->places[0].file)
        return g_strdup_printf("line %u", location.line);
    return g_strdup_printf("line %u of %s", location.line, location.file->path);
}

static gboolean append_mark(const GMatchInfo *match, GString *result, void *data)
{
    const struct marks *marks = data;
    g_autofree char *sort = g_match_info_fetch(match, 1);
    g_autofree char *digits = g_match_info_fetch(match, 2);
    unsigned index = (unsigned)strtoul(digits, NULL, 10);
    struct location location = index < MAX_PLACES ? marks->places[index] : (struct location){0};

    g_autofree char *words = NULL;
    if (g_str_equal(sort, "line"))
        words = line_name(marks, location);
    else if (g_str_equal(sort, "buffer"))
        words = buffer_name(marks->executable, index < MAX_PLACES ? marks->stacks[index] : NULL);
    else if (marks->argument_names && index < MAX_ARGUMENTS)
        words = g_strdup(marks->argument_names[index]);
    g_string_append(result, words ? words : "argument");
    return FALSE;
}

static char *fill_marks(const struct marks *marks, const char *text)
{
    g_autoptr(GRegex) mark =
        g_regex_new("\\{(line|buffer|argument):(\\d\\d?)\\}", TEXT_BYTES, 0, NULL);
    g_autofree char *filled =
        g_regex_replace_eval(mark, text, -1, 0, 0, append_mark, (void *)marks, NULL);
    return source_restore_names(marks->executable->source, filled);
}

static struct marks resolve_marks(struct executable *executable,
                                  const struct finding_record *record,
                                  const char *const *argument_names)
{
    struct marks marks = {.executable = executable, .argument_names = argument_names};
    for (unsigned i = 0; i < record->place_count; i++) {
        marks.stacks[i] = stack_of_place(executable, &record->places[i]);
        marks.places[i] = location_of(marks.stacks[i]);
    }
    return marks;
}

char *trace_from_records(struct executable *executable, const GArray *records,
                         const char *const *argument_names)
{
    GString *trace = g_string_new(NULL);
    for (unsigned i = 0; i < records->len; i++) {
        const struct finding_record *record = &g_array_index(records, struct finding_record, i);
        struct marks marks = resolve_marks(executable, record, argument_names);
        g_autofree char *line = fill_marks(&marks, record->message);
        g_string_append_printf(trace, "%s\n", line);
        marks_clear(&marks);
    }
    return g_string_free(trace, FALSE);
}

static int compare_places(const void *first, const void *second)
{
    const struct location *a = first, *b = second;
    int by_file =
        g_strcmp0(a->file ? a->file->copy_path : NULL, b->file ? b->file->copy_path : NULL);
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

static char *describe_cause(struct marks marks, unsigned count)
{
    qsort(marks.places, count, sizeof *marks.places, compare_places);
    GString *cause = g_string_new(NULL);
    for (const struct location *place = marks.places; place < marks.places + count; place++) {
        if (place->file)
            g_string_append_printf(cause, "%s:%u ", place->file->copy_path, place->line);
    }
    return g_string_free(cause, FALSE);
}

static void add_place(struct finding *finding, const struct place *place, const GArray *stack,
                      const char *note)
{
    if (stack->len == 0)
        return;
    // In host code only the first place gets all its callers: each would lead back to main().
    unsigned room = finding->locations->len == 0 || *place->file ? MAX_CALLERS : 1;
    finding_locate(finding, innermost(stack)->file, innermost(stack)->line, note);
    struct location *location =
        &g_array_index(finding->locations, struct location, finding->locations->len - 1);
    location->callers_are_choices = place->callers_are_choices;
    for (unsigned i = 1; i < stack->len && room > 0; i++) {
        const struct call_line *call = &g_array_index(stack, struct call_line, i);
        // As in a recursion, or where a lambda stands in the line that calls it.
        if (!place->callers_are_choices && call->file == call[-1].file &&
            call->line == call[-1].line)
            continue;
        location_add_caller(location, call->file, call->line,
                            !place->callers_are_choices ? "called from here"
                            : i == 1                    ? "called either from here"
                                                        : "or from here");
        room--;
    }
}

struct finding *finding_from_record(struct executable *executable,
                                    const struct finding_record *record,
                                    const char *const *argument_names)
{
    struct marks marks = resolve_marks(executable, record, argument_names);
    g_autofree char *message = fill_marks(&marks, record->message);
    struct finding *finding = finding_new(record->kind, "%s", message);
    finding->is_error = record->severity != SEVERITY_WARNING;
    finding->ends_case = record->ends_case;
    finding->needs_review = record->needs_review;
    if (record->is_effect)
        finding->rank = kind_rank(FINDING_UNINITIALIZED_READ) + 1;
    finding->hint = *record->hint ? fill_marks(&marks, record->hint) : NULL;
    g_free(finding->cause);
    finding->is_telling = record->is_telling;
    finding->is_within_launch = record->is_within_launch;
    finding->indices_collide = record->indices_collide;
    finding->is_about_local = record->is_about_local;
    finding->probe = record->probe;
    finding->element_offset = record->element_offset;
    finding->element_bytes = record->element_bytes;
    finding->buffer = *record->buffer ? fill_marks(&marks, record->buffer) : NULL;
    finding->cause = finding->buffer && !record->cause_places
                         ? g_strdup(finding->buffer)
                         : describe_cause(marks, record->cause_places);
    for (unsigned i = 0; i < record->place_count; i++) {
        g_autofree char *note = fill_marks(&marks, record->places[i].note);
        if (*note || i < record->cause_places)
            add_place(finding, &record->places[i], marks.stacks[i], note);
    }
    if (record->is_in_host_loop && record->place_count > 0)
        host_loop_name(finding, marks.stacks, record->place_count);
    marks_clear(&marks);
    return finding;
}

struct finding *finding_from_positions(struct executable *executable, const GArray *positions)
{
    struct finding *finding = finding_new(FINDING_TIMEOUT, "the program was interrupted");
    finding->is_error = false;
    for (unsigned i = 0; i < positions->len; i++) {
        const struct finding_record *record = &g_array_index(positions, struct finding_record, i);
        g_autoptr(GArray) stack = stack_of_place(executable, &record->places[0]);
        add_place(finding, &record->places[0], stack, record->places[0].note);
    }
    return finding;
}
