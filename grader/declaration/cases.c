// Reads [cases]. A line that gives a number several values stands for a case with each of them.
#include <string.h>

#include "grader/declaration/calls.h"
#include "grader/declaration/distribution.h"
#include "grader/declaration/reader.h"
#include "grader/sets/call.h"
#include "grader/support/text.h"

// What one line says.
struct case_line {
    struct test_case test_case;
    struct declared_case declared;
    char **values[MAX_SIZES]; // for each variable that it gives; otherwise NULL
};

// Whether a case can have any use for a number of that name.
static bool is_used(const struct reader *reader, const char *name)
{
    static const char *const sections[] = {"set", "arguments", "require"};
    bool is_found = false;
    for (size_t s = 0; s < G_N_ELEMENTS(sections); s++) {
        g_auto(GStrv) keys = g_key_file_get_keys(reader->file.settings, sections[s], NULL, NULL);
        for (char **key = keys; key && *key && !is_found; key++) {
            g_autofree char *value =
                g_key_file_get_value(reader->file.settings, sections[s], *key, NULL);
            is_found = !g_str_equal(*key, "title") && expression_uses(value, name);
        }
    }
    return is_found;
}

static int add_variable(struct reader *reader, const char *name)
{
    struct variables *variables = &reader->declaration->variables;
    int index = variable_find(variables, name);
    if (index >= 0)
        return index;
    if (variables->count == MAX_SIZES) {
        key_file_fail(&reader->file, "a set may have %d numbers.", MAX_SIZES);
        return 0;
    }
    variables->names[variables->count] = g_intern_string(name);
    return (int)variables->count++;
}

static void refuse_part(struct reader *reader, const char *part, const char *word)
{
    const struct declaration *declaration = reader->declaration;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < declaration->argument_count; i++)
        if (!role_is_output(declaration->arguments[i].role))
            g_ptr_array_add(names, (char *)declaration->arguments[i].name);
    g_autofree char *advice = text_suggest(word, names);
    key_file_fail(&reader->file,
                  "'%s' is not understood. A case has, between commas: NUMBER VALUE..., INPUT "
                  "DISTRIBUTION, calls N, variant NAME and a \"description\". %s",
                  part, g_ascii_isdigit(*part) ? "Write 1000 without a comma." : advice);
}

static void read_variant(struct reader *reader, struct case_line *line, const char *name)
{
    for (int i = 0; reader->variants[i]; i++) {
        line->test_case.variant = i;
        if (g_str_equal(name, reader->variants[i]))
            return;
    }
    g_autofree char *advice = *reader->variants
                                  ? text_suggest_from(name, (const char *const *)reader->variants)
                                  : g_strdup("List them as variants = ... in [set].");
    key_file_fail(&reader->file, "there is no variant '%s'. %s", name, advice);
}

// Spaces part the values, except those on both sides of a sign: "1 1024 * 256 + 1" has two.
static char **split_values(const char *text)
{
    return g_regex_split_simple("(?<=[\\w).])\\s+(?=[-+]?[\\w(.])", text, TEXT_BYTES, 0);
}

static void read_part(struct reader *reader, struct case_line *line, const char *part)
{
    const char *description = intern_and_free(key_file_quoted(part));
    g_autofree char *word = g_strndup(part, strcspn(part, " \t="));
    const char *rest = part + strlen(word) + strspn(part + strlen(word), " \t=");
    int index = declaration_find_argument(reader->declaration, word);
    const struct declared_argument *argument = &reader->declaration->arguments[MAX(index, 0)];
    uint64_t calls;

    if (description) {
        line->test_case.description = description;
    } else if (index >= 0 && argument->distribution && is_distribution(rest)) {
        line->declared.distributions[index] = g_intern_string(rest);
    } else if (index < 0 && g_str_equal(word, "variant")) {
        read_variant(reader, line, rest);
    } else if (index < 0 && g_str_equal(word, "calls")) {
        if (g_ascii_string_to_unsigned(rest, 10, 1, MAX_CALLS, &calls, NULL))
            line->test_case.extra_calls = (unsigned)calls - 1;
        else
            key_file_fail(&reader->file, "a case makes 1 to %d calls, not '%s'.", MAX_CALLS, rest);
    } else if (index >= 0 && argument->role != ROLE_SCALAR && argument->distribution) {
        key_file_fail(&reader->file, "%s takes one of " DISTRIBUTION_NAMES ".", word);
    } else if (!*rest || !text_matches("^[A-Za-z_]\\w*$", word) ||
               (index >= 0 ? argument->role != ROLE_SCALAR : !is_used(reader, word))) {
        refuse_part(reader, part, word);
    } else {
        char ***values = &line->values[add_variable(reader, word)];
        if (*values)
            key_file_fail(&reader->file, "%s is given twice. Write its values with spaces between.",
                          word);
        else
            *values = split_values(rest);
    }
}

// "course", "scale large_odd", "one_block"
static void read_name(struct reader *reader, const char *key, struct test_case *test_case)
{
    static const char *const tiers[] = {"course", "edge", "scale"};
    *test_case = (struct test_case){.name = key, .tier = TIER_EDGE};
    for (enum tier tier = TIER_COURSE; tier <= TIER_SCALE; tier++) {
        const char *rest = after_word(key, tiers[tier]);
        if (rest || g_str_equal(key, tiers[tier]))
            *test_case = (struct test_case){.name = rest ? rest : key, .tier = tier};
    }
    if (!text_matches("^\\w{1,40}$", test_case->name))
        key_file_fail(&reader->file,
                      "a case is called NAME, course NAME or scale NAME, with up to 40 letters, "
                      "digits and _ in NAME.");
}

static void append_number(GString *text, long double value)
{
    g_autofree char *count =
        value >= 10000 && value == (uint64_t)MIN(value, INT64_MAX) ? text_count(value) : NULL;
    if (count)
        g_string_append(text, count);
    else
        g_string_append_printf(text, "%Lg", value);
}

// Without a pattern, the numbers that the line gives speak for it.
static const char *describe(const char *pattern, const struct case_line *line,
                            const struct variables *variables)
{
    GString *text = g_string_new(pattern);
    for (unsigned i = 0; i < variables->count; i++) {
        g_autoptr(GString) number = g_string_new(NULL);
        append_number(number, variables->values[i]);
        g_autofree char *mark = g_strconcat("{", variables->names[i], "}", NULL);
        if (pattern)
            g_string_replace(text, mark, number->str, 0);
        else if (line->values[i])
            g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", variables->names[i],
                                   number->str);
    }
    if (text->len == 0)
        g_string_printf(text, "the case %s", line->test_case.name);
    return intern_and_free(g_string_free(text, FALSE));
}

static void add_case(struct reader *reader, GArray *cases, struct test_case test_case)
{
    for (unsigned i = 0; i < cases->len; i++)
        if (g_str_equal(test_case.name, g_array_index(cases, struct test_case, i).name))
            key_file_fail(&reader->file, "two cases are called %s.", test_case.name);
    if (cases->len == MAX_CASES)
        key_file_fail(&reader->file, "a set may have %d cases, and this line makes more.",
                      MAX_CASES);
    g_array_append_val(cases, test_case);
}

// The first entry point's case has the plain name.
static void add_for_entries(struct reader *reader, GArray *cases, struct test_case plain)
{
    const struct declaration *declaration = reader->declaration;
    if (!declaration->scores_each_entry)
        add_case(reader, cases, plain);
    for (unsigned i = 0; i < declaration->entry_count && declaration->scores_each_entry; i++) {
        struct test_case one = plain;
        one.entry_point = declaration->entries[i].name;
        one.description =
            intern_and_free(g_strconcat(plain.description, " in ", one.entry_point, NULL));
        if (i > 0)
            one.name = intern_and_free(g_strconcat(plain.name, "_", one.entry_point, NULL));
        add_case(reader, cases, one);
    }
}

// Makes combination `number` of a line's values. Returns false if there is no such one.
static bool add_combination(struct reader *reader, GArray *cases, const struct case_line *line,
                            unsigned number)
{
    struct declared_case declared = line->declared;
    struct variables *variables = &declared.variables;
    *variables = reader->declaration->variables;
    const char *chosen[MAX_SIZES] = {0};
    for (unsigned i = variables->count; i-- > 0;) {
        unsigned count = line->values[i] ? g_strv_length(line->values[i]) : 0;
        chosen[i] = count ? line->values[i][number % count] : NULL;
        number /= MAX(count, 1);
    }
    if (number > 0)
        return false;

    g_autoptr(GString) name = g_string_new(line->test_case.name);
    g_autoptr(GError) problem = NULL;
    for (unsigned i = 0, varied = 0; i < variables->count && !problem; i++) {
        variables->is_set[i] =
            chosen[i] && expression_evaluate(chosen[i], variables, &variables->values[i], &problem);
        if (chosen[i] && line->values[i][1])
            g_string_append_printf(name, "%s%.12Lg", varied++ ? "x" : "_", variables->values[i]);
    }
    if (problem)
        return key_file_fail(&reader->file, "%s", problem->message);
    struct test_case test_case = line->test_case;
    test_case.name = g_intern_string(name->str);
    if (!declaration_settle_case(reader->declaration, &test_case,
                                 g_memdup2(&declared, sizeof declared), &reader->file.error))
        return false;
    test_case.description =
        describe(test_case.description ? test_case.description : reader->description, line,
                 &test_case.declared->variables);
    add_for_entries(reader, cases, test_case);
    return true;
}

static void mark_judged(struct reader *reader, GArray *cases)
{
    const struct declared_case *judged = NULL;
    for (unsigned i = 0; i < cases->len; i++) {
        struct test_case *one = &g_array_index(cases, struct test_case, i);
        judged = !judged && one->tier == TIER_COURSE ? one->declared : judged;
        one->judges_gpu_work = one->declared == judged;
    }
    reader->file.name = NULL;
    if (!judged)
        key_file_fail(&reader->file, "[cases] needs an ordinary input, such as course = n 100000.");
}

void read_cases(struct reader *reader)
{
    g_auto(GStrv) keys = key_file_enter(&reader->file, "cases", NULL);
    unsigned count = g_strv_length(keys);
    struct case_line *lines = g_new0(struct case_line, count + 1);
    for (unsigned i = 0; i < count && !reader->file.error; i++) {
        g_autofree char *value = key_file_value(&reader->file, keys[i]);
        g_auto(GStrv) parts = key_file_split(value);
        read_name(reader, keys[i], &lines[i].test_case);
        lines[i].declared.line = key_file_line(&reader->file);
        for (char **part = parts; *part; part++)
            read_part(reader, &lines[i], *part);
    }
    for (unsigned i = 0; i < reader->declaration->default_count; i++)
        add_variable(reader, reader->declaration->defaults[i].name);

    GArray *cases = g_array_new(TRUE, TRUE, sizeof(struct test_case));
    for (unsigned i = 0; i < count; i++) {
        reader->file.name = g_intern_string(keys[i]);
        for (unsigned n = 0; !reader->file.error && add_combination(reader, cases, &lines[i], n);)
            n++;
        for (unsigned v = 0; v < MAX_SIZES; v++)
            g_strfreev(lines[i].values[v]);
    }
    g_free(lines);
    mark_judged(reader, cases);
    reader->set->cases = (struct test_case *)(void *)g_array_free(cases, FALSE);
}
