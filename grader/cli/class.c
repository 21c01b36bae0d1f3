// cs344 class: grades everyone in a download.
#include <sched.h>
#include <stdlib.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/key.h"
#include "grader/cli/grading_options.h"
#include "grader/sets/registry.h"

enum { MAX_DEVICE_NUMBER = 1023, MAX_SHARDS = 100000, MAX_SETS = 100 };

static bool read_devices(const char *list, struct class_options *options, GError **error)
{
    options->names_devices = list != NULL;
    g_auto(GStrv) names = g_strsplit(list ? list : "0", ",", -1);
    bool is_valid = names[0] && g_strv_length(names) <= MAX_DEVICES;
    for (char **name = names; *name && is_valid; name++) {
        guint64 number = 0;
        is_valid =
            g_ascii_string_to_unsigned(g_strstrip(*name), 10, 0, MAX_DEVICE_NUMBER, &number, NULL);
        for (unsigned i = 0; i < options->device_count; i++)
            is_valid &= options->devices[i] != (int)number;
        options->devices[options->device_count++] = (int)number;
    }
    return is_valid ||
           fail(error, EXIT_USAGE,
                "--devices takes the numbers of different GPUs, such as 0,1, not '%s'.", list);
}

static bool read_shard(const char *text, struct class_options *options, GError **error)
{
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 shard = 0, count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &shard, NULL))
        return fail(error, EXIT_USAGE, "--shard takes I/N with I from 0 to N - 1, not '%s'.", text);
    options->shard = (unsigned)shard;
    options->shard_count = (unsigned)count;
    return true;
}

static bool check_combination(const struct invocation *invocation,
                              const struct class_options *options, GError **error)
{
    bool uses_slurm = option_given(invocation, "slurm");
    g_autofree char *output = realpath(option_text(invocation, "output"), NULL);
    g_autofree char *submissions = realpath(options->submissions, NULL);
    if (output && (!g_file_test(output, G_FILE_TEST_IS_DIR) || g_strcmp0(output, submissions) == 0))
        return fail(error, EXIT_USAGE, "--output needs a folder of its own, not %s.",
                    option_text(invocation, "output"));
    if (uses_slurm + options->only_merges + (options->shard_count > 0) > 1)
        return fail(error, EXIT_USAGE, "give only one of --slurm, --shard and --merge.");
    if (!uses_slurm && (option_given(invocation, "sbatch") || option_given(invocation, "tasks")))
        return fail(error, EXIT_USAGE, "--sbatch and --tasks go with --slurm.");
    if (uses_slurm && options->names_devices)
        return fail(error, EXIT_USAGE,
                    "Slurm chooses the GPUs. In place of --devices, give --sbatch=--gres=gpu:1.");
    if (options->grading.backend == USE_SIMULATOR &&
        (options->names_devices || options_need_gpu(&options->grading)))
        return fail(
            error, EXIT_USAGE,
            "--devices, and points for scale or timed speed, need a GPU. Leave out --backend sim.");
    return true;
}

// With several sets, an option is given once for each, or if `is_shared` once for all.
static bool read_for_set(const struct invocation *invocation, const char *name, bool is_shared,
                         const struct class_options *options, const char **value, GError **error)
{
    const char *const *given = option_texts(invocation, name);
    unsigned count = g_strv_length((char **)given);
    *value =
        count == options->set_count ? given[options->set_index] : option_text(invocation, name);
    return options->set_count == 1 || count <= is_shared || count == options->set_count ||
           fail(error, EXIT_USAGE, "give --%s once for each set, in their order%s.", name,
                is_shared ? ", or once for all" : "");
}

static bool read_options(const struct invocation *invocation, unsigned index,
                         struct class_options *options, GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[2 * (size_t)index], error);
    const char *output = option_text(invocation, "output");
    if (!set)
        return false;
    if (!output || !*output)
        return fail(error, EXIT_USAGE, "class needs --output DIR, the folder for the grades.");
    *options = (struct class_options){
        .grading = grade_options_default(set, NULL),
        .submissions = invocation->operands[2 * index + 1],
        .allows_library = option_given(invocation, "allow-library"),
        .rosters = option_texts(invocation, "roster"),
        .forgets = option_given(invocation, "forget"),
        .shares_key = g_strv_length((char **)option_texts(invocation, "key")) == 1,
        .set_index = index,
        .set_count = invocation->operand_count / 2,
        .goes_without_sandbox = option_given(invocation, "no-sandbox"),
        .only_merges = option_given(invocation, "merge"),
    };
    options->output =
        folder_of_set(output, set->name, options->set_count > 1 || option_given(invocation, "term"),
                      &options->term);
    if (!read_for_set(invocation, "key", true, options, &options->key_file, error) ||
        !read_for_set(invocation, "assignment", false, options, &options->assignment, error) ||
        !folder_recall(options, error))
        return false;
    if (options->assignment && !g_utf8_validate(options->assignment, -1, NULL))
        return fail(error, EXIT_USAGE, "the name after --assignment is not UTF-8.");
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        options->grading.jobs = (unsigned)CPU_COUNT(&allowed);
    // Whichever way it was given, a seed of the instructor's choosing is not for the students.
    options->grading.seed_is_private = option_given(invocation, "seed");
    if (!grading_options_read_with(invocation, options->key_file, &options->grading, error))
        return false;
    options->grading.allow_library |= options->allows_library;
    return read_devices(option_text(invocation, "devices"), options, error) &&
           read_shard(option_text(invocation, "shard"), options, error) &&
           check_combination(invocation, options, error);
}

// The same command for one set, without what is meant for Slurm or what its folder remembers.
static char **words_for_tasks(const struct invocation *invocation,
                              const struct class_options *options)
{
    static const char *const left_out[] = {"slurm",      "sbatch", "tasks",  "jobs", "key",
                                           "assignment", "roster", "forget", NULL};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_strv_builder_add_many(words, program, "class", NULL);
    for (const struct command_option *option = invocation->command->options; option->name;
         option++) {
        g_autofree char *word = g_strconcat("--", option->name, option->value ? "=" : NULL,
                                            option_text(invocation, option->name), NULL);
        if (option_given(invocation, option->name) && !g_strv_contains(left_out, option->name))
            g_strv_builder_add(words, word);
    }
    g_strv_builder_add_many(words, "--", invocation->operands[2 * (size_t)options->set_index],
                            options->submissions, NULL);
    return g_strv_builder_end(words);
}

static bool submit(const struct invocation *invocation, const struct class_options *options,
                   GError **error)
{
    uint64_t tasks = 0;
    if (!option_number(invocation, "tasks", 1, MAX_SHARDS, &tasks, error))
        return false;
    g_auto(GStrv) words = words_for_tasks(invocation, options);
    struct slurm_request request = {
        .class_words = (const char *const *)words,
        .sbatch_words = option_texts(invocation, "sbatch"),
        .tasks = (unsigned)tasks,
        .cores = option_given(invocation, "jobs") ? options->grading.jobs : 1,
    };
    return class_submit(options, &request, error);
}

static bool read_all(const struct invocation *invocation, struct class_options *all, GError **error)
{
    if (invocation->operand_count % 2 != 0)
        return fail(error, EXIT_USAGE, "each SET needs its SUBMISSIONS after it.");
    for (unsigned i = 0; i < invocation->operand_count / 2; i++) {
        if (!read_options(invocation, i, &all[i], error))
            return false;
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (g_strcmp0(all[earlier].output, all[i].output) == 0)
                return fail(error, EXIT_USAGE, "%s is named twice.",
                            invocation->operands[2 * (size_t)i]);
    }
    return true;
}

// What goes wrong in one set does not keep the others from being graded.
static enum exit_code grade_class(const struct invocation *invocation, GError **error)
{
    unsigned count = invocation->operand_count / 2;
    static struct class_options all[MAX_SETS];
    if (!read_all(invocation, all, error))
        return EXIT_USAGE;
    g_autoptr(GString) problems = g_string_new(NULL);
    g_autoptr(GPtrArray) rosters = g_ptr_array_new();
    enum exit_code worst = EXIT_PASSED;
    for (unsigned i = 0; i < count; i++) {
        all[i].parsed_rosters = rosters;
        g_autoptr(GError) problem = NULL;
        if (option_given(invocation, "slurm") ? submit(invocation, &all[i], &problem)
                                              : class_grade(&all[i], &problem))
            continue;
        worst = MAX(worst, error_exit_code(problem));
        if (count > 1)
            g_string_append_printf(problems, "%s%s: ", problems->len ? " " : "",
                                   invocation->operands[2 * (size_t)i]);
        g_string_append(problems, problem->message);
    }
    if (worst != EXIT_PASSED)
        fail(error, worst, "%s", problems->str);
    return worst;
}

const struct command class_command = {
    .name = "class",
    .operands = "SET SUBMISSIONS...",
    .min_operands = 2,
    .max_operands = 2 * MAX_SETS,
    .summary = "grade a whole class, from a folder or a zip",
    .description = "Grades everyone in SUBMISSIONS, each in a sandbox: a download from Canvas or\n"
                   "Moodle, or a folder or zip with a folder or a file for each student. Writes\n"
                   "the grades, a page for each student, and the files to upload, to DIR. More\n"
                   "pairs of SET and SUBMISSIONS make DIR a term's, with a folder for each set.\n\n"
                   "Run it again to go on after an interruption, or to grade what has changed. It\n"
                   "remembers the key, the roster and the assignment. The exit code is 0 when\n"
                   "everyone has a row. docs/instructors.md has a walk-through.",
    .examples =
        "cs344 class scan submissions.zip --output grades --key scan.key --roster export.csv\n"
        "cs344 class blur week1.zip scan week2.zip --output term --key term.key\n"
        "cs344 class scan submissions/ --output grades --slurm --sbatch=--time=30",
    .options =
        (const struct command_option[]){
            {"output", "DIR", "the folder for the grades and the reports"},
            OPTION_KEY,
            {"assignment", "NAME", "the assignment's name in Canvas (default: one that names SET)"},
            {"roster", "FILE", "Canvas's gradebook export or Moodle's grading worksheet"},
            {"term", NULL, "DIR is a term's, although only one set is named"},
            {"forget", NULL, "use no key, roster or name that an earlier run was given"},
            OPTION_BACKEND,
            {"devices", "0,1", "the GPUs to use, each with a queue of its own"},
            {"seed", "N", "other inputs than the students had; no report shows it"},
            {"jobs", "N", "how many cores to use (default: all; with --slurm, 1)"},
            OPTION_ALLOW_LIBRARY,
            {"no-sandbox", NULL, "run the students' code with all your rights"},
            {"slurm", NULL, "submit a job array and a merge job, and return"},
            {"sbatch", "OPTION", "with --slurm: an option for sbatch; may be repeated"},
            {"tasks", "N", "with --slurm: the size of the array"},
            {"shard", "I/N", "grade only share I of N, from 0, and write no tables"},
            {"merge", NULL, "grade nothing, and write the tables from the shares"},
            {0},
        },
    .run = grade_class,
};
