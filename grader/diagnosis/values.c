// Chooses the variables that are worth showing: those in the index, those that they were computed
// from, and those that a condition on the way compares them with.
#include "grader/diagnosis/values.h"

#include <string.h>

#include "grader/diagnosis/shapes.h"
#include "grader/diagnosis/statements.h"
#include "grader/diagnosis/variables.h"
#include "grader/support/text.h"

enum { MAX_VALUES = 8 };

// A name with its members. It follows no dot, arrow or scope, and is not called.
#define PATH "(?<![\\w.]|->|::)[A-Za-z_]\\w*+(?:(?:\\.|->)[A-Za-z_]\\w*+)*+(?!\\s*(?:\\(|::))"

struct choice {
    const struct activation *activation;
    struct location *location;
    struct span statements;
    GArray *indices;  // struct span: the access is at one of these
    GPtrArray *names; // that have been met, whether or not their values are known
};

struct questions values_ask(const struct diagnosis *diagnosis)
{
    struct questions questions = {0};
    for (unsigned i = 0; i < diagnosis->findings->len && questions.count < MAX_PROBES; i++) {
        struct finding *finding = diagnosis->findings->pdata[i];
        if (!finding->is_error || !finding->probe.launch || !finding->probe.line ||
            (questions.count && g_strcmp0(finding->case_name, questions.case_name) != 0))
            continue;
        questions.case_name = finding->case_name;
        questions.findings[questions.count] = finding;
        questions.probes[questions.count++] = finding->probe;
        finding->probe.launch = 0;
    }
    return questions;
}

static GArray *paths_in(struct span span)
{
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GRegex) path = g_regex_new(PATH, TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(path, span.start, span.end - span.start, 0, 0, &match, NULL);
    for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_array_append_val(paths, ((struct span){span.start + start, span.start + end}));
    }
    return paths;
}

// Each NAME in the pattern stands for the name.
static bool matches(struct span span, const char *pattern, const char *name)
{
    g_autofree char *text = span_text(span), *escaped = g_regex_escape_string(name, -1);
    g_autoptr(GString) filled = g_string_new(pattern);
    g_string_replace(filled, "NAME", escaped, 0);
    return g_regex_match_simple(filled->str, text, TEXT_BYTES | G_REGEX_DOTALL, 0);
}

// The statement, or the part of a header, that a place lies in.
static struct span expression_around(const struct source_file *file, const char *place)
{
    struct span bounds = {file->code, strchr(place, '\0')}, span = {place, place};
    g_autoptr(GArray) controls = controls_around(file, place);
    for (unsigned i = controls->len; i-- > 0;) {
        const struct control *control = &g_array_index(controls, struct control, i);
        if (control->header.start <= place + 1 && place < control->header.end)
            bounds = control->header;
        else if (control->body.start <= place && place < control->body.end)
            bounds = control->body;
    }
    while (span.start > bounds.start && !strchr(";{}", span.start[-1]))
        span.start--;
    while (span.end < bounds.end && !strchr(";{}", *span.end))
        span.end++;
    return span;
}

// Until its declaration has run, a variable's register holds what an earlier round left there. And
// of one that is changed in the middle of a statement, it is hard to say which value was used.
static bool is_settled(const struct choice *choice, const char *name,
                       const struct variable *variable)
{
    for (unsigned i = 0; i < choice->indices->len; i++) {
        struct span around = expression_around(
            choice->location->file, g_array_index(choice->indices, struct span, i).start);
        if (variable->is_set_once && variable->line >= choice->location->line &&
            matches((struct span){around.start, MAX(around.end, choice->statements.end)},
                    "\\bNAME\\s*(=[^=]|{)", name))
            return false;
        if (matches(around, "[[(,].*\\bNAME\\s*([-+*/%&|^]|<<|>>)?=[^=]|(\\+\\+|--)\\s*NAME\\b",
                    name))
            return false;
        // After `i++` the old value is still to be had, unless a jump or a call has come between.
        if (matches(around, "\\bNAME\\s*(\\+\\+|--)", name) &&
            (variable->is_set_once || matches(around, "\\?|&&|\\|\\||\\w\\s*\\(", name)))
            return false;
    }
    return true;
}

static bool has_met(const struct choice *choice, const char *name)
{
    return g_ptr_array_find_with_equal_func(choice->names, name, g_str_equal, NULL);
}

static bool is_special(const char *name)
{
    return g_regex_match_simple("^(threadIdx|blockIdx|blockDim|gridDim)\\.", name, TEXT_BYTES, 0);
}

static void show_names(struct choice *choice, struct span span, bool with_specials)
{
    g_autoptr(GArray) paths = paths_in(span);
    unsigned line = MAX(line_of_code(choice->location->file, span.start), 1);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *name = span_text(g_array_index(paths, struct span, i));
        struct variable variable, here;
        if (has_met(choice, name) || (is_special(name) && !with_specials) ||
            !activation_read(choice->activation, name, line, &variable) || !*variable.text)
            continue;
        g_ptr_array_add(choice->names, g_strdup(name));
        // If another variable has taken the name since, the reader would take it for that one.
        if (activation_read(choice->activation, name, MAX(line, choice->location->line), &here) &&
            here.line == variable.line && is_settled(choice, name, &variable) &&
            location_value_count(choice->location) < MAX_VALUES)
            location_add_value(choice->location, name, variable.text);
    }
}

static bool is_faulting_buffer(const struct choice *choice, const char *name,
                               const struct finding *finding)
{
    const struct snapshot *snapshot = choice->activation->snapshot;
    struct variable variable;
    if (activation_read(choice->activation, name, choice->location->line, &variable) &&
        variable.is_pointer)
        return variable.address - snapshot->buffer_start <= snapshot->buffer_bytes;
    g_autofree char *quoted = g_strconcat("`", name, "[", NULL);
    return strstr(finding->message, quoted);
}

// What stands between the brackets after each array; with a finding, after that of its buffer.
static GArray *find_indices(const struct choice *choice, const struct finding *finding)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GArray) paths = paths_in(choice->statements);
    for (unsigned i = 0; i < paths->len; i++) {
        struct span path = g_array_index(paths, struct span, i);
        g_autofree char *name = span_text(path);
        struct span index = {path.end, path.end};
        for (const char *next; *(next = index.end + strspn(index.end, " \t")) == '[';)
            index.end = skip_brackets(next);
        if (index.end > index.start && (!finding || is_faulting_buffer(choice, name, finding)))
            g_array_append_val(indices, index);
    }
    return indices;
}

// For a call or `*(p + i)`: what stands in parentheses.
static void add_arguments(const struct choice *choice, GArray *indices)
{
    for (const char *at = choice->statements.start; at < choice->statements.end;) {
        struct span span = {at, *at == '(' ? skip_brackets(at) : at + 1};
        bool is_header =
            matches((struct span){choice->statements.start, at}, "\\b(if|for|while)\\s*$", "");
        if (*at == '(' &&
            (!is_header || span.end + strspn(span.end, " \t{") >= choice->statements.end))
            g_array_append_val(indices, span);
        at = span.end;
    }
}

// For `int at = row * width + column;`, as long as `at` is never changed.
static void show_ingredients(struct choice *choice, const char *name)
{
    struct variable variable;
    if (!activation_read(choice->activation, name, choice->location->line, &variable) ||
        !variable.is_set_once || variable.line < 1 || variable.line > choice->location->line)
        return;
    g_autoptr(GArray) paths = paths_in(statements_of_line(choice->location->file, variable.line));
    for (unsigned i = 0; i < paths->len; i++) {
        struct span path = g_array_index(paths, struct span, i);
        g_autofree char *declared = span_text(path);
        struct span value = {path.end + strspn(path.end, " \t"), NULL};
        if (!g_str_equal(declared, name) || value.start[0] != '=' || value.start[1] == '=')
            continue;
        for (value.end = value.start; !strchr(",;)", *value.end);)
            value.end = skip_brackets(value.end);
        show_names(choice, value, false);
        return;
    }
}

static void show_guards(struct choice *choice)
{
    g_autoptr(GArray) controls = controls_around(
        choice->location->file, g_array_index(choice->indices, struct span, 0).start);
    unsigned index_names = choice->names->len;
    for (unsigned i = 0; i < controls->len; i++) {
        const struct control *control = &g_array_index(controls, struct control, i);
        struct span condition = control->header;
        const char *first = memchr(condition.start, ';', (size_t)(condition.end - condition.start));
        if (first) {
            condition.start = first + 1;
            condition.end = MIN(strchrnul(condition.start, ';'), condition.end);
        }
        for (unsigned n = 0; n < index_names && control->kind != CONTROL_DO; n++)
            if (matches(condition, "(?<![\\w.])NAME\\b", choice->names->pdata[n]))
                show_names(choice, condition, true);
    }
}

// `finding` is NULL at a caller.
static void show_values(struct location *location, const struct activation *activation,
                        const struct finding *finding)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct choice choice = {activation, location,
                            statements_of_line(location->file, location->line), .names = names};
    g_autoptr(GArray) indices =
        finding ? find_indices(&choice, finding) : g_array_new(FALSE, FALSE, sizeof(struct span));
    if (finding && indices->len == 0) {
        g_array_unref(indices);
        indices = find_indices(&choice, NULL);
    }
    if (indices->len == 0)
        add_arguments(&choice, indices);
    if (indices->len == 0)
        return;
    choice.indices = indices;
    for (unsigned i = 0; i < indices->len; i++)
        show_names(&choice, g_array_index(indices, struct span, i), true);
    show_guards(&choice);
    // The conditions come first, since there is room for only so many.
    for (unsigned i = 0; i < names->len && i < MAX_VALUES; i++)
        show_ingredients(&choice, names->pdata[i]);
    show_guards(&choice);
}

// The simulator counts a buffer in the words that the access takes, which beside `i = 256` would
// give p[768] for an array of three-word structures.
static void count_in_structures(struct finding *finding, const struct activation *activation)
{
    const struct snapshot *snapshot = activation->snapshot;
    const struct location *location = finding_location(finding, 0);
    g_autoptr(GArray) paths = paths_in(statements_of_line(location->file, location->line));
    uint64_t bytes = 0;
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *name = span_text(g_array_index(paths, struct span, i));
        struct variable pointer;
        if (!activation_read(activation, name, location->line, &pointer) || !pointer.is_pointer ||
            pointer.address != snapshot->buffer_start)
            continue;
        if (!pointer.structure_bytes || (bytes && bytes != pointer.structure_bytes))
            return;
        bytes = pointer.structure_bytes;
    }
    // The set says what the elements of its own buffers are, and a declaration those of a variable.
    if (bytes && finding->kind == FINDING_OUT_OF_BOUNDS && finding->buffer &&
        strstr(finding->buffer, " from "))
        shapes_count_elements(finding, finding->probe.offset, snapshot->buffer_bytes, bytes);
}

// The thread may also be in functions of the toolkit, such as atomicAdd, which no location shows.
static void show_snapshot(struct finding *finding, const struct snapshot *snapshot,
                          const struct source *source)
{
    if (finding->locations->len == 0)
        return;
    const struct location *own = finding_location(finding, 0);
    unsigned next = 0,
             count = 1 + (own->callers && !own->callers_are_choices ? own->callers->len : 0);
    for (unsigned i = 0; i < snapshot->activations->len && next < count; i++) {
        const struct activation *activation =
            &g_array_index(snapshot->activations, struct activation, i);
        struct location *location = finding_shown_location(finding, next);
        const struct source_file *file =
            activation->path ? source_find(source, activation->path) : NULL;
        if (!file)
            continue;
        if (file != location->file || activation->line != location->line)
            return;
        if (next == 0)
            count_in_structures(finding, activation);
        show_values(location, activation, next++ ? NULL : finding);
    }
}

void values_answer(const struct questions *questions, const struct source *source,
                   const struct records *records)
{
    if (!records->snapshots)
        return;
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(debug_info_free);
    for (unsigned i = 0; i < records->ptx->len; i++)
        g_ptr_array_add(modules, debug_info_read(records->ptx->pdata[i]));
    for (unsigned i = 0; i < records->snapshots->len; i++) {
        struct snapshot *snapshot = snapshot_read(records->snapshots->pdata[i], modules);
        if (snapshot->probe < questions->count)
            show_snapshot(questions->findings[snapshot->probe], snapshot, source);
        snapshot_free(snapshot);
    }
}
