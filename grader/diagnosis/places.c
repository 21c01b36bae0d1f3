// Host addresses are resolved by addr2line, which runs under the same limits as the compiler,
// because the file that it reads was made from the user's code.
#include "grader/diagnosis/places.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/asan/start.h"
#include "grader/support/text.h"

// The shared library that holds an address, or NULL for the program itself.
static const struct module_record *module_of(const struct executable *executable, uint64_t address)
{
    for (unsigned i = executable->modules ? executable->modules->len : 0; i-- > 0;) {
        const struct module_record *module =
            &g_array_index(executable->modules, struct module_record, i);
        if (address - module->start < module->bytes)
            return module;
    }
    return NULL;
}

static bool may_be_users(const struct module_record *module)
{
    return !module ||
           !g_regex_match_simple("^(/usr)?/lib|^linux-|^/proc/|/libasan\\.so|/(" ASAN_LIBRARY
                                 "|" RUNTIME_LIBRARY ")$",
                                 module->path, G_REGEX_RAW, 0);
}

static void describe_frames(struct executable *executable, const struct module_record *module,
                            const uint64_t *frames, unsigned count, GString *stack)
{
    g_autoptr(GString) command = g_string_new(NULL);
    g_autofree char *path =
        g_canonicalize_filename(module ? module->path : executable->build.program, NULL);
    g_string_printf(command, "addr2line\n--inlines\n--functions\n--exe=%s", path);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(command, "\n%#" PRIx64, frames[i] - (module ? module->start : 0));

    g_mutex_lock(&executable->lock);
    char *lines = g_hash_table_lookup(executable->host_lines, command->str);
    if (!lines) {
        g_auto(GStrv) words = g_strsplit(command->str, "\n", -1);
        lines = process_capture(&executable->supervision, executable->build.folder,
                                (const char *const *)words, NULL);
        g_hash_table_insert(executable->host_lines, g_strdup(command->str), lines);
    }
    g_string_append(stack, lines ? lines : "");
    g_mutex_unlock(&executable->lock);
}

// A line with the function and one with "path:line" for each frame, inlined ones included,
// innermost first.
static char *describe_stack(struct executable *executable, const struct place *place)
{
    GString *stack = g_string_new(NULL);
    for (unsigned start = 0, end = 0; start < place->frame_count; start = end) {
        const struct module_record *module = module_of(executable, place->frames[start]);
        while (end < place->frame_count && module_of(executable, place->frames[end]) == module)
            end++;
        if (may_be_users(module))
            describe_frames(executable, module, place->frames + start, end - start, stack);
    }
    return g_string_free(stack, FALSE);
}

static struct location location_in(const struct source *source, const char *path, unsigned line)
{
    const struct source_file *file = source_find(source, path);
    bool exists = file && line >= 1 && line <= file->line_count;
    return (struct location){.file = exists ? file : NULL, .line = line};
}

struct location place_resolve(struct executable *executable, const struct place *place)
{
    if (*place->file)
        return location_in(executable->source, place->file, place->line);
    g_autofree char *stack = describe_stack(executable, place);
    g_autoptr(GRegex) frame =
        g_regex_new("^(.*)\\n(.*):(\\d+|\\?).*$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool called_stub = false;
    for (g_regex_match(frame, stack, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        // A launch calls a host function of the kernel's name and line, and that a stub of nvcc's.
        bool is_stub = strstr(parts[1], "__device_stub_") != NULL;
        struct location location = {0};
        if (!is_stub && !called_stub)
            location =
                location_in(executable->source, parts[2], (unsigned)strtoul(parts[3], NULL, 10));
        if (location.file && !location.file->is_helper)
            return location;
        called_stub = is_stub;
    }
    return (struct location){0};
}

// The variable that the statement at `location` allocates memory for.
static char *buffer_name(struct location location)
{
    static const char *const patterns[] = {
        ("(?i:alloc)\\w*\\s*(?:<[^<>]*>)?\\s*\\([^,;]*?&\\s*\\(?\\s*"
         "([A-Za-z_](?:[\\w.]|->|\\[\\w+\\])*)"),
        "_vector\\s*<.*>\\s*(\\w+)\\s*[({=]",
        "^[^(=]*?([A-Za-z_][\\w.]*)\\s*=[^=]",
        "cudaMalloc\\w*\\s*\\(\\s*(?:\\([^()]*\\)\\s*)?(\\w+)\\s*,",
    };
    if (!location.file)
        return g_strdup("buffer");
    // The statement may go on in the next line.
    char **lines = location.file->lines + location.line - 1;
    g_autofree char *statement =
        g_strjoin(" ", lines[0], strchr(lines[0], ';') ? NULL : lines[1], NULL);
    bool is_ambiguous =
        g_regex_match_simple("(?i:alloc)\\w*\\s*\\(.*;.*(?i:alloc)\\w*\\s*\\(.*;", statement, 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns) && !is_ambiguous; i++) {
        char *name = text_capture(patterns[i], statement);
        if (name)
            return name;
    }
    return g_strdup_printf("buffer_of_line_%u", location.line);
}

struct marks {
    const struct executable *executable;
    const char *const *argument_names;
    struct location places[MAX_PLACES];
};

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
        words = buffer_name(location);
    else if (marks->argument_names && index < MAX_ARGUMENTS)
        words = g_strdup(marks->argument_names[index]);
    g_string_append(result, words ? words : "argument");
    return FALSE;
}

static char *fill_marks(const struct marks *marks, const char *text)
{
    g_autoptr(GRegex) mark =
        g_regex_new("\\{(line|buffer|argument):(\\d\\d?)\\}", G_REGEX_RAW, 0, NULL);
    g_autofree char *filled =
        g_regex_replace_eval(mark, text, -1, 0, 0, append_mark, (void *)marks, NULL);
    return source_restore_names(marks->executable->source, filled);
}

static struct marks resolve_marks(struct executable *executable,
                                  const struct finding_record *record,
                                  const char *const *argument_names)
{
    struct marks marks = {.executable = executable, .argument_names = argument_names};
    for (unsigned i = 0; i < record->place_count; i++)
        marks.places[i] = place_resolve(executable, &record->places[i]);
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
    finding->buffer = *record->buffer ? fill_marks(&marks, record->buffer) : NULL;
    finding->cause = finding->buffer && !record->cause_places
                         ? g_strdup(finding->buffer)
                         : describe_cause(marks, record->cause_places);
    for (unsigned i = 0; i < record->place_count; i++) {
        g_autofree char *note = fill_marks(&marks, record->places[i].note);
        if (*note || i < record->cause_places)
            finding_locate(finding, marks.places[i].file, marks.places[i].line, note);
    }
    return finding;
}

struct finding *finding_from_positions(struct executable *executable, const GArray *positions)
{
    struct finding *finding = finding_new(FINDING_TIMEOUT, "the program was interrupted");
    finding->is_error = false;
    for (unsigned i = 0; i < positions->len; i++) {
        const struct finding_record *record = &g_array_index(positions, struct finding_record, i);
        struct location location = resolve_marks(executable, record, NULL).places[0];
        finding_locate(finding, location.file, location.line, record->places[0].note);
    }
    return finding;
}
