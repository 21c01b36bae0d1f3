#include "grader/diagnosis/doubts.h"

struct finding *doubts_first(const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        finding->needs_review &= finding->is_error;
        if (finding->needs_review)
            return finding;
    }
    return NULL;
}

void doubts_let_stand(const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++)
        ((struct finding *)findings->pdata[i])->needs_review = false;
}

// The errors of one kind that the unoptimised run found. They need no review.
static GPtrArray *errors_of_kind(const GPtrArray *second, enum finding_kind kind)
{
    GPtrArray *errors = finding_list_new();
    doubts_let_stand(second);
    for (unsigned i = 0; i < second->len; i++) {
        struct finding *finding = second->pdata[i];
        if (finding->is_error && finding->kind == kind)
            finding_list_add_shared(errors, finding);
    }
    return errors;
}

void doubts_settle(GPtrArray *findings, const struct finding *doubted, const GPtrArray *second,
                   bool second_got_far_enough)
{
    g_autoptr(GPtrArray) errors = errors_of_kind(second, doubted->kind);
    bool stands = errors->len == 0 && !second_got_far_enough;
    for (unsigned i = 0; i < errors->len; i++)
        stands |= finding_has_same_cause(errors->pdata[i], doubted);

    for (unsigned i = findings->len; i-- > 0;) {
        struct finding *finding = findings->pdata[i];
        if (!finding->needs_review || !finding_has_same_cause(finding, doubted))
            continue;
        finding->needs_review = false;
        // Without the finding that stopped it, a run would fail with nothing to say.
        if (stands || (errors->len == 0 && finding->ends_case))
            continue;
        g_ptr_array_remove_index(findings, i);
        for (unsigned e = 0; e < errors->len; e++)
            g_ptr_array_insert(findings, (int)(i + e), g_atomic_rc_box_acquire(errors->pdata[e]));
    }
}

bool doubts_may_hide_unset_variable(const struct finding *first_error)
{
    return !first_error || first_error->kind == FINDING_MISMATCH ||
           first_error->kind == FINDING_CRASH;
}

void doubts_add_unset_variables(GPtrArray *findings, const GPtrArray *second, bool output_is_wrong)
{
    g_autoptr(GPtrArray) causes = errors_of_kind(second, FINDING_UNINITIALIZED_READ);
    for (unsigned i = 0; i < causes->len; i++) {
        struct finding *cause = causes->pdata[i];
        if (!cause->buffer || output_is_wrong)
            finding_list_add_shared(findings, cause);
    }
}

bool doubts_may_hide_overrun(const struct finding *first_error)
{
    return doubts_may_hide_unset_variable(first_error) ||
           (first_error->kind == FINDING_OUT_OF_BOUNDS && first_error->is_about_local) ||
           (first_error->kind == FINDING_UNINITIALIZED_READ && !first_error->buffer);
}

void doubts_add_overruns(GPtrArray *findings, const GPtrArray *second)
{
    g_autoptr(GPtrArray) faults = errors_of_kind(second, FINDING_OUT_OF_BOUNDS);
    for (unsigned f = faults->len; f-- > 0;) {
        struct finding *fault = faults->pdata[f];
        if (!fault->is_about_local)
            continue;
        for (unsigned i = findings->len; i-- > 0;)
            if (finding_has_same_cause(findings->pdata[i], fault))
                g_ptr_array_remove_index(findings, i);
        g_ptr_array_insert(findings, 0, g_atomic_rc_box_acquire(fault));
    }
}
