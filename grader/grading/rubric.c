// What has no price costs the cases that it spoils, as it does without a rubric. docs/keys.md
// states the rules.
#include "grader/grading/rubric.h"

#include <math.h>
#include <string.h>

#include "grader/grading/causes.h"
#include "grader/grading/judge.h"

// Beside `tiny`: a file that does next to nothing is right for one element, too.
enum { CASES_THAT_PROVE = 3 };

struct marking {
    const struct rubric *rubric;
    const struct case_group *group;
    GPtrArray *cases;      // of the group
    GPtrArray *causes;     // see causes_find()
    GPtrArray *charged;    // struct price
    GPtrArray *unexcused;  // mismatches that have neither a fault behind them nor a price
    bool has_vague_charge; // for a wrong output that names no mistake
    bool takes_on_trust;   // a case is excused whose output could be anything
};

const struct price *rubric_price(const struct rubric *rubric, const char *name)
{
    for (unsigned i = 0; i < rubric->count; i++)
        if (g_strcmp0(rubric->prices[i].name, name) == 0)
            return &rubric->prices[i];
    return NULL;
}

static const struct price *price_of_kind(const struct marking *marking,
                                         const struct finding *finding)
{
    return rubric_price(marking->rubric, finding_kind_name(finding->kind));
}

static void deduct(struct marking *marking, const struct price *price, const char *reason)
{
    if (g_ptr_array_find(marking->charged, price, NULL))
        return;
    g_ptr_array_add(marking->charged, (void *)price);
    const char *entry_point = marking->group->entry_point;
    struct deduction deduction = {
        price->name, round(100 * price->points * marking->group->share) / 100,
        entry_point ? g_strdup_printf("in %s, %s", entry_point, reason) : g_strdup(reason)};
    g_array_append_val(marking->group->result->deductions, deduction);
}

static void charge(struct marking *marking, const struct price *price,
                   const struct finding *finding)
{
    g_autofree char *reason =
        finding->locations->len > 0 && finding->kind != FINDING_MISMATCH
            ? g_strdup_printf("line %u: %s", finding_location(finding, 0)->line, finding->message)
            : g_strdup(finding->message);
    deduct(marking, price, reason);
}

// A pattern that fitted by chance is not among the result's findings.
static bool has_reported_pattern(const struct marking *marking, const struct finding *mismatch)
{
    const GPtrArray *findings = marking->group->result->diagnosis.findings;
    for (unsigned i = 0; i < findings->len && mismatch->pattern; i++)
        if (finding_has_same_cause(findings->pdata[i], mismatch))
            return true;
    return false;
}

static bool names_mistake(const struct marking *marking, const struct finding *mismatch)
{
    return !mismatch->is_symptom && has_reported_pattern(marking, mismatch);
}

static const struct finding *mismatch_of(const struct case_result *one)
{
    return finding_list_error(one->findings, FINDING_MISMATCH);
}

// The price of the known mistake that a case's output shows, or NULL.
static const struct price *price_of_pattern(const struct marking *marking,
                                            const struct case_result *one)
{
    const struct finding *mismatch = mismatch_of(one);
    return mismatch && names_mistake(marking, mismatch)
               ? rubric_price(marking->rubric, mismatch->pattern)
               : NULL;
}

// Returns whether it has a price.
static bool charge_output(struct marking *marking, const struct case_result *one)
{
    const struct finding *mismatch = mismatch_of(one);
    const struct price *price = price_of_pattern(marking, one);
    if (price) {
        charge(marking, price, mismatch);
        return true;
    }
    price = mismatch->is_symptom ? rubric_price(marking->rubric, mismatch->pattern) : NULL;
    price = price ? price : price_of_kind(marking, mismatch);
    if (!price)
        return false;
    // One short grid looks different at different sizes.
    if (!marking->has_vague_charge)
        charge(marking, price, mismatch);
    marking->has_vague_charge = marking->takes_on_trust = true;
    return true;
}

static bool has_own_wrong_output(const struct marking *marking, const struct case_result *one)
{
    const struct finding *mismatch = mismatch_of(one);
    const struct finding *cause = cause_of_case(marking->group, marking->causes, one);
    return mismatch && (!cause || !cause_explains_output(marking->group, cause, one));
}

// A set cannot recognise a mistake in every input. So one that it finds in the course case, or in
// half of all, stands for the rest.
static bool has_prevailing_pattern(const struct marking *marking)
{
    unsigned count = 0;
    for (unsigned i = 0; i < marking->cases->len; i++) {
        const struct case_result *one = marking->cases->pdata[i];
        bool fits = has_own_wrong_output(marking, one) && price_of_pattern(marking, one);
        if (fits && (one->test_case->judges_gpu_work || 2 * ++count >= marking->cases->len))
            return true;
    }
    return false;
}

// Whether the output is wrong in the same way, or as vaguely, where there is no fault to blame.
static bool is_wrong_anyway(const struct marking *marking, const struct finding *mismatch)
{
    for (unsigned i = 0; i < marking->unexcused->len && mismatch; i++) {
        const struct finding *other = marking->unexcused->pdata[i];
        if (finding_has_same_cause(other, mismatch) ||
            (!names_mistake(marking, other) && !names_mistake(marking, mismatch)))
            return true;
    }
    return false;
}

static void excuse_wrong_outputs(struct marking *marking)
{
    bool is_explained = has_prevailing_pattern(marking);
    for (unsigned i = 0; i < marking->cases->len; i++) {
        struct case_result *one = marking->cases->pdata[i];
        // A case has no records if the file lacks its entry point.
        if (!one->records.findings || !has_own_wrong_output(marking, one))
            continue;
        one->is_excused =
            (is_explained && !price_of_pattern(marking, one)) || charge_output(marking, one);
        if (!one->is_excused)
            g_ptr_array_add(marking->unexcused, (void *)mismatch_of(one));
    }
}

static void excuse_echoes(struct marking *marking)
{
    bool is_stop_excused = false;
    for (unsigned i = 0; i < marking->cases->len; i++) {
        struct case_result *one = marking->cases->pdata[i];
        if (one->output_is_right || has_own_wrong_output(marking, one))
            continue;
        const struct finding *cause = cause_of_case(marking->group, marking->causes, one);
        if (one->status == CASE_SKIPPED)
            one->is_excused = one->follows_runaway && is_stop_excused;
        else
            one->is_excused = cause && price_of_kind(marking, cause) &&
                              !is_wrong_anyway(marking, mismatch_of(one));
        is_stop_excused = one->ran_away ? one->is_excused : is_stop_excused;
        marking->takes_on_trust |= one->is_excused;
    }
}

// Its kernels ran to their end in the course case, and hardly looked at the input.
static bool has_done_nothing(const struct marking *marking)
{
    for (unsigned i = 0; i < marking->cases->len; i++) {
        const struct case_result *one = marking->cases->pdata[i];
        if (one->test_case->judges_gpu_work && !one->output_is_right && one->records.has_totals &&
            one->records.calls_done > 0 && !case_shows_gpu_work(one) &&
            !finding_list_error(one->findings, FINDING_LAUNCH_FAILURE))
            return true;
    }
    return false;
}

static bool is_proven(const struct marking *marking, bool counts_patterns)
{
    unsigned right = 0;
    bool has_course = true, has_tiny = false;
    for (unsigned i = 0; i < marking->cases->len; i++) {
        const struct case_result *one = marking->cases->pdata[i];
        bool is_right =
            one->output_is_right || ((counts_patterns || has_own_wrong_output(marking, one)) &&
                                     price_of_pattern(marking, one));
        right += is_right;
        has_course &= is_right || one->test_case->tier != TIER_COURSE;
        has_tiny |= is_right && strstr(one->test_case->name, "tiny");
    }
    return has_course || (has_tiny && right >= CASES_THAT_PROVE) ||
           2 * right >= marking->cases->len;
}

// Beside a fault, a pattern is taken for its echo, unless only the pattern shows that the file
// works.
static void ask_for_proof(struct marking *marking)
{
    if (!is_proven(marking, true)) {
        deduct(marking, rubric_price(marking->rubric, UNPROVEN),
               "too few cases are right to show that the rest of the file works");
        return;
    }
    bool needs_patterns = !is_proven(marking, false);
    for (unsigned i = 0; i < marking->cases->len && needs_patterns; i++) {
        const struct case_result *one = marking->cases->pdata[i];
        if (price_of_pattern(marking, one) &&
            !cause_explains_pattern(marking->group,
                                    cause_of_case(marking->group, marking->causes, one)))
            charge(marking, price_of_pattern(marking, one), mismatch_of(one));
    }
}

// These spoil no case. A requirement is left to the caller if it has points of its own.
static void charge_method(struct marking *marking)
{
    const GPtrArray *findings = marking->group->result->diagnosis.findings;
    for (unsigned f = 0; f < findings->len; f++) {
        const struct finding *finding = findings->pdata[f];
        bool counts = finding->is_error ? !finding_is_fault(finding) && !finding->has_own_points &&
                                              finding->kind != FINDING_MISMATCH
                                        : finding->kind == FINDING_LEAK;
        const struct price *price = counts ? price_of_kind(marking, finding) : NULL;
        for (unsigned i = 0; i < marking->cases->len && price; i++)
            if (case_shows(marking->cases->pdata[i], finding))
                charge(marking, price, finding);
    }
}

bool rubric_apply(const struct rubric *rubric, const struct case_group *group)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new(), causes = causes_find(group),
                         charged = g_ptr_array_new(), unexcused = g_ptr_array_new();
    struct marking marking = {rubric, group, cases, causes, charged, .unexcused = unexcused};
    for (unsigned i = 0; i < group->result->cases->len; i++)
        if (case_group_has(group, group->result->cases->pdata[i]))
            g_ptr_array_add(cases, group->result->cases->pdata[i]);

    bool covers_faults = true;
    for (unsigned i = 0; i < causes->len; i++) {
        const struct price *price = price_of_kind(&marking, causes->pdata[i]);
        covers_faults &= price != NULL;
        if (price)
            charge(&marking, price, causes->pdata[i]);
    }
    if (!has_done_nothing(&marking)) {
        excuse_wrong_outputs(&marking);
        excuse_echoes(&marking);
    }
    charge_method(&marking);
    if (marking.takes_on_trust)
        ask_for_proof(&marking);
    return covers_faults;
}
