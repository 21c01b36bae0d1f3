// A small case is printed in full, inputs included. Of a large one, the first wrong element is
// shown between its neighbours.
#include "grader/grading/mismatch.h"

#include <string.h>

#include "grader/sets/call.h"
#include "grader/sets/compare.h"
#include "grader/support/text.h"

enum {
    SMALL_COUNT = 16,       // outputs up to this size are printed in full
    SMALL_INPUT_COUNT = 48, // and with them, inputs up to this size
    TABLE_WIDTH = 90,
    MAX_KEPT_BYTES = 64 << 20,
};

static bool is_unwritten(const struct argument *output, const struct mismatch *mismatch,
                         size_t index)
{
    bool could_be_chance = element_bytes(output->type) == 1 && mismatch->unwritten_count == 0;
    return output->role == ROLE_OUTPUT && !could_be_chance && element_is_untouched(output, index);
}

// Rows of cells, each row with its label first.
struct table {
    GPtrArray *rows;
    size_t first, count; // the elements that it shows
};

static GPtrArray *add_row(struct table *table, const char *label)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(row, g_strdup(label));
    g_ptr_array_add(table->rows, row);
    return row;
}

static void add_values(struct table *table, const char *label, enum element_type type,
                       const void *values)
{
    GPtrArray *row = add_row(table, label);
    for (size_t i = 0; i < table->count; i++)
        g_ptr_array_add(row, element_format(type, values, table->first + i));
}

static void add_indices(struct table *table, size_t columns)
{
    GPtrArray *row = add_row(table, columns ? "row,column" : "index");
    for (size_t i = table->first; i < table->first + table->count; i++)
        g_ptr_array_add(row, columns ? g_strdup_printf("%zu,%zu", i / columns, i % columns)
                                     : g_strdup_printf("%zu", i));
}

// `name` may be NULL.
static void add_output(struct table *table, const struct argument *output, const char *name,
                       const struct mismatch *mismatch)
{
    g_autofree char *expected = g_strjoin(" ", "expected", name, NULL);
    g_autofree char *got = g_strjoin(" ", "got", name, NULL);
    add_values(table, expected, output->type, output->expected);
    GPtrArray *row = add_row(table, got);
    for (size_t i = table->first; i < table->first + table->count; i++)
        g_ptr_array_add(row, is_unwritten(output, mismatch, i)
                                 ? g_strdup("?")
                                 : element_format(output->type, output->got, i));
    if (output != mismatch->output || table->count == 1)
        return;
    row = add_row(table, "");
    for (size_t i = table->first; i < table->first + table->count; i++)
        g_ptr_array_add(row, g_strdup(i == mismatch->first_wrong ? "^" : ""));
}

static int column_width(const struct table *table, size_t column)
{
    size_t width = 0;
    for (unsigned i = 0; i < table->rows->len; i++)
        width = MAX(width, strlen(((GPtrArray *)table->rows->pdata[i])->pdata[column]));
    return (int)width;
}

static void append_columns(GString *text, const struct table *table, size_t start, size_t end)
{
    for (unsigned i = 0; i < table->rows->len; i++) {
        char **cells = (char **)((GPtrArray *)table->rows->pdata[i])->pdata;
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%-*s", column_width(table, 0), cells[0]);
        for (size_t column = start; column < end; column++)
            g_string_append_printf(line, "  %*s", column_width(table, column), cells[column]);
        if (*g_strchomp(line->str))
            g_string_append_printf(text, "%s\n", line->str);
    }
}

// A table that is too wide goes on underneath.
static void append_table(GString *text, const struct table *table)
{
    for (size_t start = 1, end = 1; start <= table->count; start = end) {
        int width = column_width(table, 0);
        do
            width += 2 + column_width(table, end++);
        while (end <= table->count && width + 2 + column_width(table, end) <= TABLE_WIDTH);
        append_columns(text, table, start, end);
    }
}

// An input that does not line up with the output. A matrix gets a line for each row.
static void append_array(GString *text, const struct argument *input, const void *values,
                         const char *name)
{
    g_string_append_printf(text, "%s =", name);
    for (size_t i = 0; i < input->count; i++) {
        if (i > 0 && i % (input->columns ? input->columns : SMALL_COUNT) == 0)
            g_string_append_printf(text, "\n%*s", (int)strlen(name) + 2, "");
        g_autofree char *value = element_format(input->type, values, i);
        g_string_append_printf(text, " %s", value);
    }
    g_string_append_c(text, '\n');
}

// The course hands some pictures over twice, on the host and on the device.
static bool has_device_twin(const struct call *call, const struct argument *input)
{
    for (const struct argument *other = call->arguments;
         input->on_host && other < call->arguments + call->argument_count; other++) {
        if (!other->on_host && other->contents && argument_bytes(other) == argument_bytes(input) &&
            memcmp(other->contents, input->contents, argument_bytes(input)) == 0)
            return true;
    }
    return false;
}

static bool is_shown_input(const struct argument *argument)
{
    for (size_t i = 0;
         argument->role == ROLE_PRESET_OUTPUT && argument->count > 1 && i < argument->count; i++)
        if (element_get(argument->type, argument->contents, i) != 0)
            return true;
    return argument->role == ROLE_INPUT || argument->role == ROLE_MUTABLE_INPUT;
}

static void add_inputs(GString *text, struct table *table, const struct submission *submission,
                       const struct call *call)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *input = &call->arguments[i];
        const char *name = submission_argument_name(submission, call, i);
        if (input->role == ROLE_SCALAR && element_is_real(input->type)) {
            g_string_append_printf(text, "%s = %.9Lg\n", name, scalar_get(input));
            continue;
        }
        if (!is_shown_input(input) || input->count > SMALL_INPUT_COUNT ||
            has_device_twin(call, input))
            continue;
        if (input->count == table->count)
            add_values(table, name, input->type, input->contents);
        else
            append_array(text, input, input->contents, name);
    }
}

static bool lines_up(const struct argument *argument, const struct argument *output)
{
    return role_is_output(argument->role) && argument->count == output->count;
}

// As many on each side as will fit on a line.
static size_t count_neighbours(const struct mismatch *mismatch)
{
    const struct argument *output = mismatch->output;
    if (output->type == ELEMENT_RGBA)
        return 1;
    g_autofree char *expected =
        element_format(output->type, output->expected, mismatch->first_wrong);
    g_autofree char *got = element_format(output->type, output->got, mismatch->first_wrong);
    bool is_wide = strlen(got) > 6 && !is_unwritten(output, mismatch, mismatch->first_wrong);
    return is_wide || strlen(expected) > 6 ? 2 : 3;
}

static char *tabulate(const struct submission *submission, const struct call *call,
                      const struct mismatch *mismatch)
{
    const struct argument *output = mismatch->output;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    struct table table = {.rows = rows, .count = output->count};
    if (output->count > SMALL_COUNT) {
        size_t neighbours = count_neighbours(mismatch);
        table.first = mismatch->first_wrong - MIN(mismatch->first_wrong, neighbours);
        table.count = MIN(2 * neighbours + 1, output->count - table.first);
    }
    GString *text = g_string_new(NULL);
    if (output->count > 1)
        add_indices(&table, output->columns);
    if (output->count <= SMALL_COUNT)
        add_inputs(text, &table, submission, call);

    unsigned output_count = 0;
    for (unsigned i = 0; i < call->argument_count; i++)
        output_count += lines_up(&call->arguments[i], output);
    for (unsigned i = 0; i < call->argument_count; i++) {
        const char *name = submission_argument_name(submission, call, i);
        if (lines_up(&call->arguments[i], output))
            add_output(&table, &call->arguments[i], output_count > 1 ? name : NULL, mismatch);
    }
    // The message has said all that there is to say of a single value.
    if (output->count > 1 || rows->len > 2)
        append_table(text, &table);
    g_strchomp(text->str);
    return g_string_free(text, text->len == 0);
}

static void append_first_wrong(GString *text, const char *name, const struct mismatch *mismatch)
{
    static const char *const channels[] = {"red (.x)", "green (.y)", "blue (.z)", "alpha (.w)"};
    const struct argument *output = mismatch->output;
    size_t index = mismatch->first_wrong;
    if (output->columns)
        g_string_append_printf(text, "%s at row %zu, column %zu", name, index / output->columns,
                               index % output->columns);
    else if (output->count == 1 && (output->on_host || strchr(name, ' ')))
        g_string_append(text, name);
    else if (strchr(name, ' '))
        g_string_append_printf(text, "%s at index %zu", name, index);
    else
        g_string_append_printf(text, "%s[%zu]", name, index);

    bool unwritten = is_unwritten(output, mismatch, index);
    enum element_type type = output->type;
    if (type == ELEMENT_RGBA && !unwritten) {
        g_string_append_printf(text, ", channel %s,", channels[mismatch->first_wrong_channel]);
        type = ELEMENT_U8;
        index = 4 * index + mismatch->first_wrong_channel;
    }
    g_autofree char *expected = element_format(type, output->expected, index);
    g_autofree char *got = element_format(type, output->got, index);
    if (unwritten)
        g_string_append_printf(text, " was never written and should be %s", expected);
    else
        g_string_append_printf(text, " is %s but should be %s", got, expected);
}

// A set's explanation uses the skeleton's names. Those without an underscore may be plain words.
static char *with_student_names(const struct submission *submission, const struct call *call,
                                const char *text)
{
    g_auto(GStrv) pieces = g_regex_split_simple("(\\w+_\\w+)", text, 0, 0);
    GString *result = g_string_new(NULL);
    for (char **piece = pieces; *piece; piece++) {
        const char *word = *piece;
        for (unsigned i = 0; i < call->argument_count; i++) {
            if (g_str_equal(*piece, call->arguments[i].name))
                word = submission_argument_name(submission, call, i);
        }
        g_string_append(result, word);
    }
    return g_string_free(result, FALSE);
}

static char *compose_message(const struct submission *submission, const struct call *call,
                             const char *name, const struct mismatch *mismatch)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "for %s, ", call->test_case->description);
    if (call->test_case->extra_calls > 0)
        g_string_append_printf(text, "in call %u, ", call->index + 1);
    append_first_wrong(text, name, mismatch);
    if (mismatch->output->count > 1) {
        g_autofree char *wrong = text_count(mismatch->wrong_count);
        g_autofree char *all = text_count(mismatch->output->count);
        g_string_append_printf(text, " (%s of %s wrong)", wrong, all);
    }
    if (*mismatch->explanation) {
        g_autofree char *explanation = with_student_names(submission, call, mismatch->explanation);
        g_string_append_printf(text, "; %s", explanation);
    }
    return g_string_free(text, FALSE);
}

static struct wrong_output *describe_output(const char *name, const struct mismatch *mismatch,
                                            bool keep_arrays)
{
    const struct argument *output = mismatch->output;
    struct wrong_output *described = g_new(struct wrong_output, 1);
    *described = (struct wrong_output){
        .name = g_strdup(name),
        .type = output->type,
        .count = output->count,
        .columns = output->columns,
        .is_picture = output->is_picture,
        .first_wrong = mismatch->first_wrong,
        .wrong_count = mismatch->wrong_count,
        .unwritten_count = mismatch->unwritten_count,
    };
    memcpy(described->wrong_by_stretch, mismatch->wrong_by_stretch,
           sizeof mismatch->wrong_by_stretch);
    if (keep_arrays && argument_bytes(output) <= MAX_KEPT_BYTES) {
        described->expected = g_bytes_new(output->expected, argument_bytes(output));
        described->got = g_bytes_new(output->got, argument_bytes(output));
    }
    return described;
}

char *call_show_outputs(const struct call *call)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *output = &call->arguments[i];
        if (output->got && output->count <= SMALL_INPUT_COUNT)
            append_array(text, output, output->got, output->name);
    }
    return g_string_free(text, FALSE);
}

struct wrong_output *right_picture_of(const struct submission *submission, const struct call *call)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *output = &call->arguments[i];
        if (output->is_picture && role_is_output(output->role))
            return describe_output(submission_argument_name(submission, call, i),
                                   &(struct mismatch){.output = output}, true);
    }
    return NULL;
}

struct finding *mismatch_finding(const struct submission *submission, const struct call *call,
                                 const struct mismatch *mismatch, struct wrong_output **output)
{
    unsigned index = (unsigned)(mismatch->output - call->arguments);
    const char *name = submission_argument_name(submission, call, index);
    g_autofree char *message = compose_message(submission, call, name, mismatch);
    struct finding *finding = finding_new(FINDING_MISMATCH, "%s", message);
    finding->pattern = mismatch->pattern;
    g_free(finding->cause);
    // One short grid leaves different parts unwritten at different sizes.
    finding->is_symptom = mismatch->is_symptom;
    const char *cause = mismatch->is_symptom ? "a symptom" : mismatch->pattern;
    finding->cause = g_strdup(cause ? cause : "");
    finding->hint = *mismatch->hint ? with_student_names(submission, call, mismatch->hint) : NULL;
    finding->details = tabulate(submission, call, mismatch);
    *output = describe_output(name, mismatch, submission->options->keep_arrays);
    const struct definition *entry = submission_entry_point(submission, call->test_case, index);
    finding_locate(finding, entry->file, entry->line, NULL);
    return finding;
}
