// Thousands of threads and twenty runs repeat each mistake. The user is told of it once, with
// the first run that showed it.
#include "grader/diagnosis/diagnosis.h"

static void merge_one(GPtrArray *merged, struct finding *finding)
{
    for (unsigned i = 0; i < merged->len; i++) {
        const struct finding *known = merged->pdata[i];
        if (!finding_has_same_cause(known, finding))
            continue;
        bool is_graver =
            finding->is_error != known->is_error ? finding->is_error : finding->rank < known->rank;
        bool is_clearer = finding->is_error == known->is_error && finding->rank == known->rank &&
                          finding->is_telling > known->is_telling;
        if (!is_graver && !is_clearer)
            return;
        g_ptr_array_remove_index(merged, i);
        g_ptr_array_insert(merged, (int)i, g_atomic_rc_box_acquire(finding));
        return;
    }
    finding_list_add_shared(merged, finding);
}

// The GPU sees less of a mistake than the simulator, and often at another line.
static bool simulator_has_said(const GPtrArray *merged, const struct finding *finding)
{
    for (unsigned i = 0; i < merged->len; i++) {
        const struct finding *known = merged->pdata[i];
        bool is_same = kind_rank(known->kind) == kind_rank(finding->kind) ||
                       (known->kind == FINDING_WRONG_FREE && finding->kind == FINDING_API_ERROR &&
                        g_str_equal(known->cause, finding->cause));
        if (known->backend == BACKEND_SIMULATOR && known->is_error == finding->is_error && is_same)
            return true;
    }
    return false;
}

// A read that wins its race with the first write finds garbage, which is no second mistake.
static bool follows_from_race(const GPtrArray *findings, const struct finding *finding)
{
    if (finding->kind != FINDING_UNINITIALIZED_READ || !finding->buffer || !finding->locations->len)
        return false;
    unsigned line = g_array_index(finding->locations, struct location, 0).line;
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *race = findings->pdata[i];
        if (race->kind != FINDING_RACE || !race->is_error ||
            g_strcmp0(race->buffer, finding->buffer) != 0)
            continue;
        for (unsigned l = 0; l < race->locations->len; l++)
            if (g_array_index(race->locations, struct location, l).line == line)
                return true;
    }
    return false;
}

void diagnosis_merge_run(struct diagnosis *diagnosis, const GPtrArray *findings, bool ran_away)
{
    GPtrArray *merged = diagnosis->findings;
    bool has_error = false;
    for (unsigned i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        // As when checkCudaErrors() gives up, or host code trusts what a broken kernel computed.
        bool is_echo = finding->kind == FINDING_CRASH && has_error && !ran_away;
        is_echo |= follows_from_race(findings, finding);
        bool is_repeat = finding->backend == BACKEND_GPU && simulator_has_said(merged, finding);
        has_error |= finding->is_error;
        if (!is_echo && !is_repeat && !finding->needs_review)
            merge_one(merged, finding);
    }
}

int finding_insight(const struct finding *finding)
{
    return !finding->pattern ? 0 : finding->is_symptom ? 1 : 2;
}

static int compare_findings(const void *first, const void *second)
{
    const struct finding *a = *(struct finding *const *)first,
                         *b = *(struct finding *const *)second;
    if (a->is_error != b->is_error)
        return a->is_error ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    // A symptom in a large case says less than the smallest case that is wrong at all.
    return (finding_insight(b) > 1) - (finding_insight(a) > 1);
}

void diagnosis_begin_merging(struct diagnosis *diagnosis)
{
    g_ptr_array_set_size(diagnosis->findings, 0);
    for (unsigned i = 0; i < diagnosis->build_findings->len; i++)
        merge_one(diagnosis->findings, diagnosis->build_findings->pdata[i]);
}

// An index that leaves its buffer in one thread and meets its neighbour's in another is one
// mistake, and the first shows it more plainly.
static bool strays_too(const GPtrArray *findings, const struct finding *collision)
{
    for (unsigned i = 0; i < findings->len && collision->locations->len > 0; i++) {
        const struct finding *other = findings->pdata[i];
        if (other->kind == FINDING_OUT_OF_BOUNDS && other->locations->len > 0 &&
            finding_location(other, 0)->file == finding_location(collision, 0)->file &&
            finding_location(other, 0)->line == finding_location(collision, 0)->line)
            return true;
    }
    return false;
}

void diagnosis_rank(struct diagnosis *diagnosis)
{
    for (unsigned i = 0; i < diagnosis->findings->len; i++) {
        struct finding *finding = diagnosis->findings->pdata[i];
        if (finding->indices_collide && strays_too(diagnosis->findings, finding))
            finding->rank = MAX(finding->rank, kind_rank(FINDING_OUT_OF_BOUNDS) + 1);
    }
    // The sort is stable, so equals stay in order of run and arrival.
    g_ptr_array_sort(diagnosis->findings, compare_findings);
}
