// Only a file that has passed is timed or estimated: leaving out a barrier must not pay.
#include "grader/classroom/speed.h"

#include <math.h>

#include "grader/bench/bench.h"
#include "grader/classroom/key.h"
#include "grader/classroom/speed_estimate.h"
#include "grader/diagnosis/card_file.h"
#include "grader/support/text.h"

double speed_points(const struct speed_rule *rule, double speedup)
{
    double share = (speedup - rule->zero_at) / (rule->full_at - rule->zero_at);
    return share >= 1 ? rule->points : share > 0 ? floor(10 * rule->points * share + 1e-9) / 10 : 0;
}

bool speed_is_estimated(const struct speed_rule *rule)
{
    return rule->points > 0 && rule->card;
}

double speedup_rounded(double speedup)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.3g", speedup), NULL);
}

static bool compare(const struct lab *lab, const struct grade_options *options,
                    struct source *source, struct speed_comparison *comparison, GError **error)
{
    struct supervision supervision = {lab->workspace, options->cancellable,
                                      .sandbox = options->sandbox};
    struct device device = device_probe(options->device, &lab->toolkit, &supervision);
    struct bench bench = {
        .supervision = &supervision,
        .toolkit = &lab->toolkit,
        .device = &device,
        .seed = options->seed,
        .only_case = options->speed.test_case,
    };
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn =
        options->gpu_lock ? g_mutex_locker_new(options->gpu_lock) : NULL;
    bool has_run = bench_against_solution(&bench, options->set, source, comparison, error);
    bench_clear(&bench);
    return has_run;
}

// Returns what to say of the speed, or NULL if the machine is at fault.
static char *measure(const struct lab *lab, const struct grade_options *options,
                     struct result *result, GError **error)
{
    if (!result->diagnosis.gpu_name)
        return g_strdup("timing needs a GPU");
    if (result->diagnosis.verdict != VERDICT_PASS)
        return g_strdup("only a file that passes is timed");
    struct speed_comparison comparison = {0};
    if (!compare(lab, options, result->diagnosis.source, &comparison, error))
        return NULL;
    g_autofree char *failure = comparison.failure;
    if (failure)
        return text_printable(failure);
    result->speed.speedup = comparison.speedup;
    result->speed.points = speed_points(&options->speed, comparison.speedup);
    return g_strdup_printf("%.2f times as fast as solution.cu for %s, and %g times earns all",
                           comparison.speedup, comparison.test_case->description,
                           options->speed.full_at);
}

// As measure() does.
static char *estimate(const struct lab *lab, struct grade_options options, struct result *result,
                      GError **error)
{
    const struct speed_rule *rule = &options.speed;
    struct speed_result *speed = &result->speed;
    *speed = (struct speed_result){
        .card = rule->card, .basis = rule->basis, .test_case = rule->test_case};
    if (result->is_cut_off)
        return g_strdup(SPEED_CUT_OFF);
    if (result->diagnosis.verdict != VERDICT_PASS)
        return g_strdup("only a file that passes is estimated");
    struct speed_estimate own = {0};
    char *refusal = NULL;
    if (!speed_estimate_solution(lab, &options, error) ||
        !speed_estimate_file(lab, &options, &own, &refusal, error) || refusal)
        return refusal;
    speed->microseconds = own.microseconds;
    speed->solution_microseconds = rule->solution.microseconds;
    speed->speedup = speedup_rounded(rule->solution.microseconds / own.microseconds);
    speed->points = speed_points(rule, speed->speedup);
    g_autofree char *card = card_model_words(rule->card);
    return g_strdup_printf("%g times as fast as solution.cu, by an estimate for the %s",
                           speed->speedup, card);
}

// A handout has no solution.cu to compare with, so its time is given too.
static void explain_estimate(const struct grade_options *options, struct result *result)
{
    const struct speed_result *speed = &result->speed;
    g_autofree char *card = card_model_words(speed->card);
    g_autofree char *own = microseconds_text(speed->microseconds);
    g_autofree char *solution = microseconds_text(speed->solution_microseconds);
    if (speed->speedup > 0)
        diagnosis_note(&result->diagnosis,
                       "Speed: %g of %g points; %s. For %s, %s %s, against %s for solution.cu. "
                       "%g times as fast earns all the points.",
                       speed->points, speed->weight, speed->summary, speed->test_case->description,
                       speed->basis == BASIS_FULL_CARD ? "on a full card, the kernels would take"
                                                       : "the whole run would take",
                       own, solution, options->speed.full_at);
    else
        diagnosis_note(&result->diagnosis,
                       "Speed: 0 of %g points, which go by an estimate for the %s; %s.",
                       speed->weight, card, speed->summary);
    if (result->diagnosis.verdict != VERDICT_PASS)
        return;
    g_autofree char *command = result_command(result, "profile");
    g_autofree char *seed = options->seed_is_private || options->seed == PUBLIC_SEED
                                ? g_strdup("")
                                : g_strdup_printf(" --seed %" G_GUINT64_FORMAT, options->seed);
    diagnosis_note(&result->diagnosis, "To see the estimate%s: %s --card %s --case %s%s",
                   options->seed_is_private ? ", for other inputs of that size" : "", command,
                   speed->card->name, speed->test_case->name, seed);
}

struct result *grade_with_speed(const struct lab *lab, const struct grade_options *options,
                                GError **error)
{
    struct result *result = grade_file(lab, options, error);
    if (!result || result->is_partial)
        return result;
    if (options->weights[PART_SCALE] > 0 && !result->diagnosis.gpu_name)
        g_ptr_array_add(result->diagnosis.notes, g_strdup("The points for scale need a GPU."));
    if (options->speed.points == 0)
        return result;

    char *summary = options->speed.card ? estimate(lab, *options, result, error)
                                        : measure(lab, options, result, error);
    if (!summary) {
        result_free(result);
        return NULL;
    }
    result->speed.summary = summary;
    result->speed.weight = options->speed.points;
    result->score += result->speed.points;
    result->max_score += result->speed.weight;
    if (options->speed.card)
        explain_estimate(options, result);
    else
        g_ptr_array_add(result->diagnosis.notes,
                        g_strdup_printf("Speed: %g of %g points; %s.", result->speed.points,
                                        result->speed.weight, summary));
    return result;
}
