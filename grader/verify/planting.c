// Mutants are graded in rounds, several at a time, until enough of them have compiled. Which those
// are does not depend on the number of jobs.
#include <string.h>

#include "grader/mutation/mutants.h"
#include "grader/render/style.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"
#include "grader/verify/verify.h"

// A mutant that loops for ever is caught all the same, and sooner.
static const double TIME_FACTOR = 0.5;

enum fate { STILLBORN, CAUGHT, SURVIVED };

struct planting {
    const struct lab *lab;
    struct grade_options options;
    const struct source *solution;
};

struct attempt {
    const struct mutant *mutant;
    enum fate fate;
    GError *error;
};

static void try_mutant(void *data, void *context)
{
    struct attempt *attempt = data;
    const struct planting *planting = context;
    const struct source_file *original = source_main(planting->solution);
    g_autofree char *folder = workspace_make_folder(planting->lab->workspace, &attempt->error);
    if (!folder)
        return;
    g_autofree char *path = g_build_filename(folder, original->copy_path, NULL);
    g_autofree char *text = mutant_text(attempt->mutant, original);
    struct grade_options options = planting->options;
    options.file = path;
    struct result *result = source_copy_to(planting->solution, folder, &attempt->error) &&
                                    file_write(path, text, strlen(text), &attempt->error)
                                ? grade_file(planting->lab, &options, &attempt->error)
                                : NULL;
    if (result && result->cases->len > 0 && result->diagnosis.verdict != VERDICT_ERROR)
        attempt->fate = result->diagnosis.verdict == VERDICT_PASS ? SURVIVED : CAUGHT;
    result_free(result);
    folder_remove(folder);
}

static int compare_survivors(const void *first, const void *second)
{
    return (int)((const struct survivor *)first)->line -
           (int)((const struct survivor *)second)->line;
}

static bool take_fates(struct attempt *attempts, unsigned count, struct verification *verification,
                       GError **error)
{
    GError *first = NULL;
    for (struct attempt *one = attempts; one < attempts + count; one++) {
        first = first ? first : g_steal_pointer(&one->error);
        g_clear_error(&one->error);
        verification->planted += one->fate != STILLBORN;
        verification->caught += one->fate == CAUGHT;
        if (one->fate == SURVIVED)
            g_array_append_val(
                verification->survivors,
                ((struct survivor){one->mutant->line, text_printable(one->mutant->key)}));
    }
    if (first)
        g_propagate_error(error, first);
    return !first;
}

bool plant_mistakes(const struct lab *lab, const struct grade_options *options,
                    const struct source *solution, unsigned wanted,
                    struct verification *verification, GError **error)
{
    struct planting planting = {lab, *options, solution};
    planting.options.jobs = 1;
    planting.options.seeks_only_verdict = true;
    planting.options.on_progress = NULL;
    planting.options.limits.time_factor *= TIME_FACTOR;
    g_autoptr(GPtrArray) mutants = mutants_of(source_main(solution));
    for (unsigned i = mutants->len; i-- > 0;)
        if (g_str_has_prefix(((struct mutant *)mutants->pdata[i])->key, "main:"))
            g_ptr_array_remove_index(mutants, i);

    for (unsigned next = 0; next < mutants->len && verification->planted < wanted;) {
        unsigned count =
            MIN(MIN(wanted - verification->planted, mutants->len - next), 2 * options->jobs);
        g_autofree char *step = g_strdup_printf("%s: planted %u of %u mistakes ...",
                                                options->set->name, verification->planted, wanted);
        status_line_show(step);
        struct attempt *attempts = g_new0(struct attempt, count);
        GThreadPool *pool =
            g_thread_pool_new(try_mutant, &planting, (int)options->jobs, FALSE, NULL);
        for (unsigned i = 0; i < count; i++) {
            attempts[i].mutant = mutants->pdata[next++];
            g_thread_pool_push(pool, &attempts[i], NULL);
        }
        g_thread_pool_free(pool, FALSE, TRUE);
        bool has_gone_well = take_fates(attempts, count, verification, error);
        g_free(attempts);
        if (!has_gone_well)
            return false;
    }
    g_array_sort(verification->survivors, compare_survivors);
    return true;
}
