// Task I of N runs the user's own command with --shard I/N, and the last job runs it with --merge.
// They meet in the output folder, so a task that dies loses only the student it was working on.
#include "grader/classroom/slurm.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/classroom/key.h"
#include "grader/support/text.h"

enum { STUDENTS_PER_TASK = 8, MAX_TASKS = 1000 }; // Slurm's usual limit for an array

// The script goes to sbatch's stdin: it holds the seed, if that was given as an option.
static char *make_script(const struct slurm_request *request, const char *last_words)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *quoted_folder = g_shell_quote(folder);
    GString *script = g_string_new(NULL);
    g_string_printf(script, "#!/bin/sh\ncd %s && exec", quoted_folder);
    for (const char *const *word = request->class_words; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(script, " %s", quoted);
        // Options must come before the "--" that guards the operands.
        if (word == request->class_words + 1)
            g_string_append_printf(script, " %s", last_words);
    }
    g_string_append_c(script, '\n');
    return g_string_free(script, FALSE);
}

// Returns the job's number.
static char *run_sbatch(const char *log_folder, GStrvBuilder *list, const char *script,
                        GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(list);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_MERGE);
    // Slurm reads "%" and "\" in the path of a log as patterns, so that path is a relative one.
    g_subprocess_launcher_set_cwd(launcher, log_folder);
    // A job inherits our environment, and would take the cards that it names for its own.
    g_subprocess_launcher_unsetenv(launcher, "CUDA_VISIBLE_DEVICES");
    g_subprocess_launcher_unsetenv(launcher, "SLURM_JOB_GPUS");
    g_subprocess_launcher_unsetenv(launcher, "SLURM_STEP_GPUS");
    // Some clusters set this to NONE, and the toolchain is found through the environment.
    g_subprocess_launcher_unsetenv(launcher, "SBATCH_EXPORT");
    g_autoptr(GSubprocess) sbatch =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
    g_autoptr(GBytes) input = g_bytes_new(script, strlen(script));
    g_autoptr(GBytes) output = NULL;
    if (!sbatch || !g_subprocess_communicate(sbatch, input, NULL, &output, NULL, error))
        return NULL;
    size_t bytes;
    const char *data = g_bytes_get_data(output, &bytes);
    g_autofree char *said = g_strndup(data ? data : "", bytes);
    char *job = g_subprocess_get_successful(sbatch) ? text_capture("^(\\d+)(;.*)?$", said) : NULL;
    if (!job)
        fail(error, EXIT_CANNOT_GRADE, "Slurm refused the job: %s", g_strstrip(said));
    return job;
}

static void add_word(GStrvBuilder *words, char *word)
{
    g_strv_builder_add(words, word);
    g_free(word);
}

static char *submit_array(const struct class_options *options, const struct slurm_request *request,
                          unsigned tasks, const char *log_folder, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sbatch", "--parsable", "--output=task-%A_%a.log", NULL);
    add_word(words, g_strconcat("--job-name=cs344-", options->grading.set->name, NULL));
    add_word(words, g_strdup_printf("--cpus-per-task=%u", request->cores));
    if (options->grading.backend == USE_GPU || options_need_gpu(&options->grading))
        g_strv_builder_add(words, "--gres=gpu:1");
    g_strv_builder_addv(words, (const char **)request->sbatch_words);
    add_word(words, g_strdup_printf("--array=0-%u", tasks - 1));
    g_autofree char *shard =
        g_strdup_printf("--jobs %u --shard \"$SLURM_ARRAY_TASK_ID/%u\"", request->cores, tasks);
    g_autofree char *script = make_script(request, shard);
    return run_sbatch(log_folder, words, script, error);
}

// `array` is NULL if nobody is left to grade.
static char *submit_merge(const struct class_options *options, const struct slurm_request *request,
                          const char *array, const char *log_folder, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sbatch", "--parsable", "--output=merge-%j.log", NULL);
    add_word(words, g_strconcat("--job-name=cs344-", options->grading.set->name, "-merge", NULL));
    g_strv_builder_addv(words, (const char **)request->sbatch_words);
    // It runs however the tasks end, and gives those who are missing a row that says so.
    if (array)
        add_word(words, g_strconcat("--dependency=afterany:", array, NULL));
    g_autofree char *script = make_script(request, "--merge");
    return run_sbatch(log_folder, words, script, error);
}

bool slurm_submit(const struct class_options *options, const struct slurm_request *request,
                  unsigned pending, GError **error)
{
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch)
        return fail(error, EXIT_CANNOT_GRADE,
                    "--slurm needs sbatch. Run it on the cluster's login node.");
    g_autofree char *log_folder = g_build_filename(options->output, "slurm", NULL);
    if (g_mkdir_with_parents(log_folder, 0777) != 0)
        return fail(error, EXIT_CANNOT_GRADE, "cannot make %s: %s", log_folder, g_strerror(errno));

    unsigned tasks =
        request->tasks ? request->tasks
                       : CLAMP((pending + STUDENTS_PER_TASK - 1) / STUDENTS_PER_TASK, 1, MAX_TASKS);
    // With nobody to grade, an array would only queue for its GPUs.
    g_autofree char *array = NULL;
    if (pending > 0 && !(array = submit_array(options, request, tasks, log_folder, error)))
        return false;
    g_autofree char *merge = submit_merge(options, request, array, log_folder, error);
    if (array && !merge)
        g_prefix_error(
            error,
            "job %s is grading; when it ends, run this command with --merge in place of --slurm. ",
            array);
    if (!merge)
        return false;
    if (array)
        printf("Submitted job %s: %u task%s for %u student%s.\n", array, tasks,
               tasks == 1 ? "" : "s", pending, pending == 1 ? "" : "s");
    else
        puts("Nobody is left to grade.");
    g_autofree char *output = text_printable(options->output);
    // Slurm accepts a job that no node can run, and leaves it waiting.
    printf("Submitted job %s, which %swrites %s/grades.csv. The logs go to %s/slurm/.\n"
           "If nothing happens, 'squeue --job %s' says why.\n",
           merge, array ? "then " : "", output, output, array ? array : merge);
    return true;
}
