// A setting that is misspelt or out of range is refused: it would change every student's grade.
#include "grader/classroom/key.h"

#include "grader/classroom/key_deductions.h"
#include "grader/grading/estimate.h"
#include "grader/sets/files.h"
#include "grader/sets/registry.h"
#include "grader/support/text.h"

enum { FORMAT = 1, MAX_POINTS = 100000 };

static void enter(struct key_file *file, const char *section, const char *const *known)
{
    g_strfreev(key_file_enter(file, section, known));
}

static void read_general(struct key_file *file, struct grade_options *options)
{
    enter(file, "key", (const char *[]){"format", "set", "seed", "allow_library", NULL});
    g_autofree char *name = key_file_text(file, "set");
    const struct problem_set *set =
        name && !g_str_equal(name, options->set->name) ? set_find(name, NULL) : options->set;
    if (set != options->set)
        key_file_fail(file, "it is the key for %s, not for %s.", set ? set->name : name,
                      options->set->name);
    options->seed_is_private |= key_file_whole(file, "seed", 0, INT64_MAX, &options->seed);
    key_file_flag(file, "allow_library", &options->allow_library);
}

static void read_limits(struct key_file *file, struct case_limits *limits)
{
    enter(file, "limits", (const char *[]){"time_factor", "memory_mib", "output_mib", NULL});
    uint64_t mebibytes = 0;
    key_file_number(file, "time_factor", 0.01, 1000, &limits->time_factor);
    if (key_file_whole(file, "memory_mib", 64, 1 << 20, &mebibytes))
        limits->memory_bytes = mebibytes << 20;
    if (key_file_whole(file, "output_mib", 1, 1 << 20, &mebibytes))
        limits->output_bytes = mebibytes << 20;
}

// A card's own file would have to reach every node, zip and later run unchanged.
static void read_card(struct key_file *file, struct speed_rule *rule)
{
    g_autofree char *name = key_file_text(file, "card");
    g_autofree char *lower = name ? g_ascii_strdown(name, -1) : NULL;
    if (!name || (rule->card = card_model_named(lower)))
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct card_model *known = CARD_MODELS; *known->name; known++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", known->name);
    key_file_fail(file, "card in [speed] cannot be '%s'%s. Name one of %s.", name,
                  g_str_has_suffix(lower, ".ini") ? ": a key takes no card's file" : "",
                  names->str);
}

static void read_basis(struct key_file *file, struct speed_rule *rule)
{
    g_autofree char *name = key_file_text(file, "basis");
    if (name && !rule->card)
        key_file_fail(file, "basis in [speed] is for an estimate. Name a card too.");
    for (enum speed_basis basis = 0; name && basis < BASIS_COUNT; basis++) {
        if (g_str_equal(name, speed_basis_name(basis))) {
            rule->basis = basis;
            return;
        }
    }
    if (name)
        key_file_fail(file, "basis in [speed] is %s or %s, not '%s'.",
                      speed_basis_name(BASIS_WHOLE_RUN), speed_basis_name(BASIS_FULL_CARD), name);
}

// The whole class has one case, whatever entry points a file has.
static void settle_estimated_case(struct key_file *file, struct grade_options *options)
{
    struct speed_rule *rule = &options->speed;
    g_autofree char *skeleton = set_file(options->set, "student_func.cu");
    if (!rule->test_case)
        rule->test_case = estimate_usual_case(options->set, skeleton);
    if (!case_can_be_estimated(options->set, rule->test_case))
        key_file_fail(file,
                      "the case '%s' is too large to simulate, so it has no estimate. Name a "
                      "smaller one, or none.",
                      rule->test_case->name);
}

static void read_speed(struct key_file *file, struct grade_options *options)
{
    struct speed_rule *rule = &options->speed;
    enter(file, "speed",
          (const char *[]){"points", "full_at", "zero_at", "card", "basis", "case", NULL});
    key_file_number(file, "points", 0, MAX_POINTS, &rule->points);
    key_file_number(file, "full_at", 0, 1000, &rule->full_at);
    key_file_number(file, "zero_at", 0, 1000, &rule->zero_at);
    if (rule->zero_at >= rule->full_at)
        key_file_fail(file, "in [speed], zero_at must be less than full_at.");
    read_card(file, rule);
    read_basis(file, rule);
    g_autofree char *name = key_file_text(file, "case");
    g_autoptr(GError) problem = NULL;
    if (name && !(rule->test_case = case_find(options->set, name, &problem)))
        key_file_fail(file, "%s", problem->message);
    else if (rule->card)
        settle_estimated_case(file, options);
}

static void read_visibility(struct key_file *file, const char *name, const char **visibility)
{
    static const char *const known[] = {"visible", "hidden", "after_due_date", "after_published",
                                        NULL};
    g_autofree char *text = key_file_text(file, name);
    if (!text)
        return;
    *visibility = g_intern_string(text);
    g_autofree char *advice = text_suggest_from(text, known);
    if (!g_strv_contains(known, text))
        key_file_fail(file, "%s in [gradescope] cannot be '%s'. %s", name, text, advice);
}

static void read_gradescope(struct key_file *file, struct gradescope_rule *rule)
{
    enter(file, "gradescope",
          (const char *[]){"timeout_minutes", "visibility", "tests_visibility", "stdout_visibility",
                           NULL});
    key_file_number(file, "timeout_minutes", 0.1, 120, &rule->timeout_minutes);
    read_visibility(file, "visibility", &rule->visibility);
    rule->tests_visibility = rule->visibility;
    read_visibility(file, "tests_visibility", &rule->tests_visibility);
    read_visibility(file, "stdout_visibility", &rule->stdout_visibility);
}

static void read_settings(struct key_file *file, struct grade_options *options)
{
    key_file_check_format(file, "key", FORMAT);
    key_file_check_sections(file, (const char *[]){"key", "weights", "limits", "speed", "require",
                                                   "require ", "deductions", "deductions ",
                                                   "gradescope", NULL});
    read_general(file, options);
    read_limits(file, &options->limits);
    read_speed(file, options);
    read_gradescope(file, &options->gradescope);
    requirements_read(file, options->set, &options->requirements);

    enter(file, "weights", (const char *[]){"course", "edge", "safety", "scale", NULL});
    for (enum part part = 0; part < PART_COUNT; part++)
        key_file_number(file, part_name(part), 0, MAX_POINTS, &options->weights[part]);
    if (options_max_score(options) == 0)
        key_file_fail(file, "all its weights are 0.");
    key_read_deductions(file, options);
}

bool key_read(const char *path, struct grade_options *options, GError **error)
{
    struct key_file file;
    if (key_file_open(&file, path))
        read_settings(&file, options);
    bool is_read = !file.error || fail(error, EXIT_USAGE, "cannot use the key file %s: %s", path,
                                       file.error->message);
    key_file_clear(&file);
    return is_read;
}

char *key_describe(const struct grade_options *options)
{
    const struct speed_rule *speed = &options->speed;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d %d %d %" G_GUINT64_FORMAT, options->backend, options->allow_library,
                    options->seed_is_private, options->seed);
    for (int i = 0; i < PART_COUNT; i++)
        g_string_append_printf(text, " %a", options->weights[i]);
    g_string_append_printf(text, " %a %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %a %a %a %s",
                           options->limits.time_factor, options->limits.memory_bytes,
                           options->limits.output_bytes, speed->points, speed->full_at,
                           speed->zero_at, speed->test_case ? speed->test_case->name : "");
    if (speed->card)
        g_string_append_printf(text, " %s %s", speed->card->name, speed_basis_name(speed->basis));
    for (unsigned i = 0; i < options->requirements.count; i++) {
        const struct requirement *one = &options->requirements.list[i];
        g_string_append_printf(text, " %d %s %a %d %a %s", one->measure,
                               one->entry_point ? one->entry_point : "", one->limit, one->is_advice,
                               one->points, one->hint ? one->hint : "");
    }
    for (unsigned i = 0; i < options->rubric.count; i++)
        g_string_append_printf(text, " %s=%a", options->rubric.prices[i].name,
                               options->rubric.prices[i].points);
    return g_string_free(text, FALSE);
}

double options_max_score(const struct grade_options *options)
{
    double total = options->speed.points + requirements_points(&options->requirements);
    for (int i = 0; i < PART_COUNT; i++)
        total += options->weights[i];
    return total;
}

const char *options_seed_warning(const struct grade_options *options)
{
    return options->seed == PUBLIC_SEED
               ? "This grades with the public seed, so students can see its very inputs. Give "
                 "--key a file with a seed of your own: see docs/keys.md."
               : NULL;
}

bool options_need_gpu(const struct grade_options *options)
{
    return options->weights[PART_SCALE] > 0 || (options->speed.points > 0 && !options->speed.card);
}
