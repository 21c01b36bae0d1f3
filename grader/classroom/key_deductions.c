#include "grader/classroom/key_deductions.h"

#include <string.h>

#include "grader/sets/registry.h"
#include "grader/support/text.h"

#define SECTION "deductions"

enum { UNPROVEN_PERCENT = 50 };

// Those that the helpers in grader/sets/ give.
static const char *const shared_patterns[] = {
    "never_written",    "end_not_written",  "edge_not_written",         "partly_written",
    "first_block_only", "total_lacks_last", "block_totals_not_scanned", "sum_ends_early",
    "sum_starts_late",  "wrong_alpha",      "red_blue_swapped",         "rows_columns_swapped"};

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find(names, g_intern_string(name), NULL))
        g_ptr_array_add(names, (char *)g_intern_string(name));
}

// A set declares no list of its patterns. Each is a quoted word in its C, as are a few other
// things.
static void add_quoted_words(GPtrArray *names, const char *path)
{
    g_autofree char *code = NULL;
    if (!g_file_get_contents(path, &code, NULL, NULL))
        return;
    g_autoptr(GRegex) word = g_regex_new("\"(\\w[\\w-]*)\"(?!\\s*\\))", TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(word, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        add_name(names, name);
    }
}

// A list that ends with NULL.
static GPtrArray *names_with_a_price(const struct problem_set *set)
{
    GPtrArray *names = g_ptr_array_new();
    for (enum finding_kind kind = 0; kind < FINDING_UNSUPPORTED; kind++)
        add_name(names, finding_kind_name(kind));
    add_name(names, UNPROVEN);
    for (size_t i = 0; i < G_N_ELEMENTS(shared_patterns); i++)
        add_name(names, shared_patterns[i]);
    g_autoptr(GDir) entries = g_dir_open(set->folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(set->folder, entry, NULL);
        if (g_str_has_suffix(entry, ".c") || g_str_has_suffix(entry, ".h"))
            add_quoted_words(names, path);
    }
    g_ptr_array_add(names, NULL);
    return names;
}

static double read_points(struct key_file *file, const char *name, double total)
{
    g_autofree char *text = key_file_text(file, name);
    if (!text)
        return 0;
    double amount = g_ascii_strtod(text, NULL);
    double points = strchr(text, '%') ? amount * total / 100 : amount;
    if (!text_matches("^(\\d+\\.?\\d*|\\.\\d+) *(%|points?)?$", text))
        key_file_fail(file,
                      "%s in [%s] takes the points to take off, such as 15 or 15%%, not '%s'.",
                      name, file->section, text);
    else if (points > total + 1e-9)
        key_file_fail(file, "%s in [%s] is more than the %g points for course, edge and safety.",
                      name, file->section, total);
    else if (g_str_equal(name, finding_kind_name(FINDING_COMPILE_ERROR)) && points < total - 1e-9)
        key_file_fail(file, "a file that does not compile scores 0, so %s can only be 100%%.",
                      name);
    return points;
}

static void set_price(struct key_file *file, struct rubric *rubric, const char *name, double points)
{
    const struct price *known = rubric_price(rubric, name);
    size_t index = known ? (size_t)(known - rubric->prices) : rubric->count;
    if (index == MAX_PRICES) {
        key_file_fail(file, "a set can have at most %d deductions.", MAX_PRICES);
        return;
    }
    rubric->prices[index] = (struct price){g_intern_string(name), points};
    rubric->count += !known;
}

// The section of another set is checked too, so that a slip shows before that set's week.
static void read_section(struct key_file *file, const char *section, const struct problem_set *set,
                         struct grade_options *options)
{
    const double *weights = options->weights;
    double total = weights[PART_COURSE] + weights[PART_EDGE] + weights[PART_SAFETY];
    g_autoptr(GPtrArray) known = names_with_a_price(set);
    g_auto(GStrv) names = key_file_enter(file, section, (const char *const *)known->pdata);
    for (char **name = names; *name; name++) {
        double points = read_points(file, *name, total);
        if (set != options->set)
            continue;
        if (options->rubric.count == 0)
            set_price(file, &options->rubric, UNPROVEN, total * UNPROVEN_PERCENT / 100);
        set_price(file, &options->rubric, *name, points);
    }
}

// One key can serve a term, of whose sets an autograder has only one. So a name that is not known
// here is refused only if it looks like a slip for the set that is being graded.
static void read_section_of_set(struct key_file *file, const char *section,
                                struct grade_options *options)
{
    const char *name = section + strlen(SECTION);
    name += strspn(name, " ");
    const struct problem_set *set =
        g_str_equal(name, options->set->name) ? options->set : set_find(name, NULL);
    if (set) {
        read_section(file, section, set, options);
        return;
    }
    g_autofree char *advice = text_suggest_from(name, (const char *[]){options->set->name, NULL});
    g_strfreev(key_file_enter(file, section, NULL));
    // A name that is a whole word of this one, as matmul is of tensor_matmul, is another set's.
    g_auto(GStrv) words = g_strsplit(options->set->name, "_", -1);
    if (g_str_has_prefix(advice, "Did you") && !g_strv_contains((const char *const *)words, name))
        key_file_fail(file, "there is no problem set '%s'. %s", name, advice);
}

void key_read_deductions(struct key_file *file, struct grade_options *options)
{
    read_section(file, SECTION, options->set, options);
    g_auto(GStrv) sections = g_key_file_get_groups(file->settings, NULL);
    for (char **section = sections; *section; section++)
        if (g_str_has_prefix(*section, SECTION " "))
            read_section_of_set(file, *section, options);
}
