// The model times only what the card does. So a file is held to solution.cu in where it does its
// work, and its estimated run is checked as any case is.
#include "grader/classroom/speed_estimate.h"

#include <jansson.h>

#include "grader/grading/estimate.h"
#include "grader/sets/call.h"
#include "grader/sets/files.h"
#include "grader/support/text.h"

enum { STORE_FORMAT = 1 };

// How far a file may differ from solution.cu. Partial results that the host finishes fit in this.
static const double LEEWAY = 0.1;
enum { LEAST_LEEWAY_BYTES = 4096 };

// `judged` must outlive the result. Any case can be the estimated one, so any is checked for work
// on the host and in libraries.
static struct result *run(const struct lab *lab, const struct grade_options *base,
                          struct test_case *judged, GError **error)
{
    *judged = *base->speed.test_case;
    judged->judges_gpu_work = true;
    struct grade_options options = estimate_options(base, base->file, judged, base->speed.card);
    options.allow_library = base->allow_library;
    options.keep_arrays = false;
    options.keep_calls = true;
    return grade_file(lab, &options, error);
}

// `lines` is a list of struct profile_line.
static double bytes_moved(const GArray *lines, enum activity activity)
{
    double bytes = 0;
    for (unsigned i = 0; i < lines->len; i++) {
        const struct profile_line *line = &g_array_index(lines, struct profile_line, i);
        bytes += line->activity == activity ? (double)line->counts.bytes : 0;
    }
    return bytes;
}

// In bytes; 0 if there is none in that place.
static uint64_t largest_input(const struct call *call, bool on_host)
{
    uint64_t largest = 0;
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *one = &call->arguments[i];
        if (one->on_host == on_host && (one->role == ROLE_INPUT || one->role == ROLE_MUTABLE_INPUT))
            largest = MAX(largest, argument_bytes(one));
    }
    return largest;
}

// The simulator counts a buffer's bytes once. An input that comes from the host may pass through
// one buffer in many pieces, so there all that the kernels load counts.
static double share_of_input_read(const struct case_result *ran)
{
    double share = ran->records.totals.input_read_by_kernels, loaded = 0;
    uint64_t on_host = largest_input(ran->call, true);
    if (on_host == 0 || largest_input(ran->call, false) > 0)
        return share;
    for (unsigned i = 0; i < ran->profile->kernels->len; i++)
        loaded += bytes_moved(g_array_index(ran->profile->kernels, struct kernel_profile, i).lines,
                              ACTIVITY_GLOBAL_LOAD);
    return CLAMP(loaded / (double)on_host / (ran->test_case->extra_calls + 1), share, 1);
}

static struct speed_estimate summarise(const struct case_result *ran, enum speed_basis basis)
{
    struct profile_summary summary = profile_summarise(ran->profile);
    return (struct speed_estimate){
        .microseconds = basis == BASIS_FULL_CARD ? summary.on_full_card : summary.microseconds,
        .input_read = share_of_input_read(ran),
        .downloaded = bytes_moved(ran->profile->host_lines, ACTIVITY_COPY_TO_HOST),
        .copied_there = bytes_moved(ran->profile->host_lines, ACTIVITY_COPY_ON_DEVICE),
    };
}

// A profile holds only so many lines, and drops the kernels that come after them.
static bool has_every_launch(const struct case_result *ran)
{
    uint64_t launches = 0;
    for (unsigned i = 0; i < ran->profile->kernels->len; i++)
        launches +=
            g_array_index(ran->profile->kernels, struct kernel_profile, i).launches.counts.times;
    return launches >= ran->records.totals.launches;
}

// Why the run gives no estimate, or NULL. It quotes nothing of the file. `ran` may be NULL.
static char *find_failure(const struct result *result, const struct case_result *ran,
                          const struct speed_rule *rule)
{
    const struct finding *first = diagnosis_first_error(&result->diagnosis);
    if (result->is_cut_off)
        return g_strdup(SPEED_CUT_OFF);
    if (result->diagnosis.verdict == VERDICT_ERROR)
        return g_strdup(result->diagnosis.error);
    if (result->diagnosis.verdict != VERDICT_PASS)
        return g_strdup_printf("it fails the estimated case, %s, with the finding %s",
                               rule->test_case->name,
                               finding_kind_name(first ? first->kind : FINDING_MISMATCH));
    if (!ran || !ran->profile || ran->profile->kernels->len == 0 ||
        !(summarise(ran, rule->basis).microseconds > 0))
        return g_strdup_printf("it launches no kernel in the estimated case, %s",
                               rule->test_case->name);
    if (rule->basis == BASIS_FULL_CARD && !has_every_launch(ran))
        return g_strdup("it has too many kernels and lines for all of them to be estimated");
    return NULL;
}

// Kernels may well read less than solution.cu's, as a search does that stops early. That is held
// against them only if something else has had the data.
static char *find_unseen_work(const struct case_result *ran, const struct speed_estimate *own,
                              const struct speed_rule *rule)
{
    const struct speed_estimate *solution = &rule->solution;
    double data = (double)call_bytes(ran->call) * (ran->test_case->extra_calls + 1);
    double leeway = MAX(LEEWAY * data, LEAST_LEEWAY_BYTES);
    if (own->downloaded > solution->downloaded + leeway) {
        g_autofree char *bytes = text_count((uint64_t)own->downloaded);
        return g_strdup_printf(
            "it copies %s bytes to the host, and work on the host cannot be estimated", bytes);
    }
    bool has_other_way =
        largest_input(ran->call, true) > 0 ||
        (rule->basis == BASIS_FULL_CARD && own->copied_there > solution->copied_there + leeway);
    if (has_other_way && solution->input_read > 0 &&
        own->input_read < (1 - LEEWAY) * solution->input_read)
        return g_strdup_printf(
            "its kernels read only %.0f%% of the input, and work elsewhere cannot be estimated",
            100 * own->input_read);
    return NULL;
}

bool speed_estimate_file(const struct lab *lab, const struct grade_options *options,
                         struct speed_estimate *estimate, char **refusal, GError **error)
{
    struct test_case judged;
    struct result *result = run(lab, options, &judged, error);
    if (!result)
        return false;
    const struct case_result *ran = result->cases->len > 0 ? result->cases->pdata[0] : NULL;
    bool has_run =
        result->is_cut_off || !ran || ran->status != CASE_SKIPPED ||
        fail(error, EXIT_CANNOT_GRADE, "cannot estimate the case %s: %s", judged.name, ran->reason);
    if (has_run && !(*refusal = find_failure(result, ran, &options->speed)) && ran) {
        *estimate = summarise(ran, options->speed.basis);
        if (options->speed.solution.microseconds > 0)
            *refusal = find_unseen_work(ran, estimate, &options->speed);
    }
    result_free(result);
    return has_run;
}

// The solution is the instructor's own, and the sandbox would hide it.
bool speed_estimate_solution(const struct lab *lab, struct grade_options *options, GError **error)
{
    if (options->speed.solution.microseconds > 0)
        return true;
    g_autofree char *path = set_solution_file(options->set, "solution.cu");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_CANNOT_GRADE,
                    "the key's points for speed need solution.cu, and this copy of %s has none.",
                    options->set->name);
    struct grade_options own = *options;
    own.file = path;
    own.sandbox = NULL;
    own.boundary = NULL;
    own.allow_library = true;
    g_autofree char *refusal = NULL;
    return speed_estimate_file(lab, &own, &options->speed.solution, &refusal, error) &&
           (!refusal || fail(error, EXIT_CANNOT_GRADE,
                             "solution.cu gives no estimate for the key's [speed]: %s.", refusal));
}

static char *digest_of(const struct grade_options *options, const char *version)
{
    const struct speed_rule *rule = &options->speed;
    g_autofree char *text = g_strdup_printf(
        "%s %s %s %s %" G_GUINT64_FORMAT " %s", options->set->name, rule->test_case->name,
        rule->card->name, speed_basis_name(rule->basis), options->seed, version);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

char *speed_store_text(const struct grade_options *options, const char *version)
{
    const struct speed_estimate *solution = &options->speed.solution;
    g_autofree char *digest = digest_of(options, version);
    json_auto_t *object =
        json_pack("{si ss sf sf sf sf}", "format", STORE_FORMAT, "digest", digest, "estimated_us",
                  solution->microseconds, "input_read", solution->input_read, "downloaded",
                  solution->downloaded, "copied_there", solution->copied_there);
    return json_dumps(object, JSON_INDENT(2));
}

bool speed_store_recall(struct grade_options *options, const char *version, const char *path)
{
    json_auto_t *object = json_load_file(path, 0, NULL);
    g_autofree char *digest = digest_of(options, version);
    struct speed_estimate kept;
    const char *kept_digest;
    int format;
    if (json_unpack(object, "{si ss sF sF sF sF}", "format", &format, "digest", &kept_digest,
                    "estimated_us", &kept.microseconds, "input_read", &kept.input_read,
                    "downloaded", &kept.downloaded, "copied_there", &kept.copied_there) != 0 ||
        format != STORE_FORMAT || !g_str_equal(digest, kept_digest) || kept.microseconds <= 0)
        return false;
    options->speed.solution = kept;
    return true;
}
