#include "grader/watch/attempt.h"

#include "grader/report/terminal.h"

struct attempt {
    const struct lab *lab;
    struct grade_options options;
    const struct card_model *card;
    struct style style;
    GThread *thread;
    bool has_failed, has_suspicion;

    GMutex lock; // guards `news`
    struct attempt_news news;
};

// The optimiser could be behind it, so this is no accusation yet. NULL if there is no such finding.
static char *describe_suspicion(const struct result *so_far)
{
    for (unsigned i = 0; i < so_far->cases->len; i++) {
        const GPtrArray *findings = ((struct case_result *)so_far->cases->pdata[i])->findings;
        for (unsigned j = 0; j < findings->len; j++) {
            const struct finding *finding = findings->pdata[j];
            if (finding->needs_review && finding->is_error && finding->locations->len > 0)
                return g_strdup_printf(
                    "A possible %s at line %u will be checked with a second build.",
                    finding_kind_name(finding->kind),
                    g_array_index(finding->locations, struct location, 0).line);
        }
    }
    return NULL;
}

static void note_progress(const char *step, const struct result *so_far, void *context)
{
    struct attempt *attempt = context;
    const struct finding *first =
        so_far->diagnosis.findings->len > 0 ? so_far->diagnosis.findings->pdata[0] : NULL;
    g_mutex_lock(&attempt->lock);
    g_free(attempt->news.step);
    attempt->news.step = g_strdup(step);
    if (first && first->is_error && !attempt->has_failed) {
        attempt->has_failed = true;
        attempt->news.first_failure = terminal_finding(&so_far->diagnosis, first, &attempt->style);
    }
    if (!attempt->has_suspicion) {
        attempt->news.suspicion = describe_suspicion(so_far);
        attempt->has_suspicion = attempt->news.suspicion != NULL;
    }
    g_mutex_unlock(&attempt->lock);
}

static void *grade_in_background(void *context)
{
    struct attempt *attempt = context;
    GError *error = NULL;
    struct tuning *tuning = NULL;
    struct result *result = attempt->card ? tuning_run_case(attempt->lab, &attempt->options,
                                                            attempt->card, &tuning, &error)
                                          : grade_file(attempt->lab, &attempt->options, &error);
    g_mutex_lock(&attempt->lock);
    attempt->news.result = result;
    attempt->news.tuning = tuning;
    attempt->news.error = error;
    g_mutex_unlock(&attempt->lock);
    return NULL;
}

struct attempt *attempt_start(const struct lab *lab, const struct grade_options *options,
                              const struct card_model *card, const struct style *style)
{
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){.lab = lab, .options = *options, .card = card, .style = *style};
    attempt->options.cancellable = g_cancellable_new();
    attempt->options.on_progress = note_progress;
    attempt->options.context = attempt;
    g_mutex_init(&attempt->lock);
    attempt->thread = g_thread_new("grading", grade_in_background, attempt);
    return attempt;
}

struct attempt_news attempt_take_news(struct attempt *attempt)
{
    g_mutex_lock(&attempt->lock);
    struct attempt_news news = attempt->news;
    attempt->news = (struct attempt_news){0};
    g_mutex_unlock(&attempt->lock);
    return news;
}

void attempt_end(struct attempt *attempt)
{
    g_cancellable_cancel(attempt->options.cancellable);
    g_thread_join(attempt->thread);
    g_object_unref(attempt->options.cancellable);
    g_free(attempt->news.step);
    g_free(attempt->news.first_failure);
    g_free(attempt->news.suspicion);
    tuning_free(attempt->news.tuning);
    result_free(attempt->news.result);
    g_clear_error(&attempt->news.error);
    g_mutex_clear(&attempt->lock);
    g_free(attempt);
}
