// A setting that is misspelt or out of range is refused: it would change every student's grade.
#include "grader/classroom/key.h"

#include "grader/sets/registry.h"
#include "grader/support/key_file.h"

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

static void read_speed(struct key_file *file, struct grade_options *options)
{
    struct speed_rule *rule = &options->speed;
    enter(file, "speed", (const char *[]){"points", "full_at", "zero_at", "case", NULL});
    key_file_number(file, "points", 0, MAX_POINTS, &rule->points);
    key_file_number(file, "full_at", 0, 1000, &rule->full_at);
    key_file_number(file, "zero_at", 0, 1000, &rule->zero_at);
    if (rule->zero_at >= rule->full_at)
        key_file_fail(file, "in [speed], zero_at must be less than full_at.");
    g_autofree char *name = key_file_text(file, "case");
    g_autoptr(GError) problem = NULL;
    if (name && !(rule->test_case = case_find(options->set, name, &problem)))
        key_file_fail(file, "%s", problem->message);
}

static void read_settings(struct key_file *file, struct grade_options *options)
{
    key_file_check_format(file, "key", FORMAT);
    key_file_check_sections(
        file, (const char *[]){"key", "weights", "limits", "speed", "require", "require ", NULL});
    read_general(file, options);
    read_limits(file, &options->limits);
    read_speed(file, options);
    requirements_read(file, options->set, &options->requirements);

    enter(file, "weights", (const char *[]){"course", "edge", "safety", "scale", NULL});
    double total = options->speed.points + requirements_points(&options->requirements);
    for (enum part part = 0; part < PART_COUNT; part++) {
        key_file_number(file, part_name(part), 0, MAX_POINTS, &options->weights[part]);
        total += options->weights[part];
    }
    if (total == 0)
        key_file_fail(file, "all its weights are 0.");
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

bool options_need_gpu(const struct grade_options *options)
{
    return options->weights[PART_SCALE] > 0 || options->speed.points > 0;
}
