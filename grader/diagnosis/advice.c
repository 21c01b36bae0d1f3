// Ranks the advice, and has that about the host and the run as a whole.
#include "grader/diagnosis/adviser.h"

#include "grader/support/text.h"

// A change is worth a student's time if it saves this much of the run, or so much of a kernel that
// is not a minor one. Copies and launches often take most of a small run.
static const double SMALLEST_SHARE = 0.02, SMALLEST_KERNEL_SHARE = 0.2, MINOR_KERNEL_SHARE = 0.05;
static const double SLOW_SHARE = 0.75; // a change that would make the run four times as fast

enum { SMALL_COPY_BYTES = 64 << 10, MANY_COPIES = 4, MANY_ALLOCATIONS = 8, TIMES_TOO_MUCH = 3 };

const char *advice_kind_name(enum advice_kind kind)
{
    static const char *const names[ADVICE_KIND_COUNT] = {
        "uncoalesced", "reread",        "bank_conflicts", "atomic_contention",
        "divergence",  "few_threads",   "partial_warps",  "many_launches",
        "copies",      "allocations",   "occupancy",      "spills",
        "doubles",     "too_much_work", "overlap",
    };
    return names[kind];
}

struct profile_line kernel_total(const struct kernel_profile *kernel, enum activity activity)
{
    struct profile_line total = {.activity = activity};
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        const struct profile_line *line = &g_array_index(kernel->lines, struct profile_line, i);
        if (line->activity != activity)
            continue;
        profile_counts_add(&total.counts, &line->counts);
        demand_add(&total.demand, &line->demand, 1);
    }
    return total;
}

bool advise(struct adviser *adviser, struct advice advice, const struct kernel_profile *kernel)
{
    double time = kernel ? kernel->estimate.on_card : 0;
    bool matters_to_kernel =
        kernel && time >= MINOR_KERNEL_SHARE * adviser->kernels &&
        (advice.microseconds >= SMALLEST_KERNEL_SHARE * MAX(running_time(kernel), time / 2) ||
         advice.kernel_share >= SMALLEST_KERNEL_SHARE);
    // Kernels are priced from an empty L2, and may have run faster.
    if (kernel && advice.kind != ADVICE_MANY_LAUNCHES && advice.kind != ADVICE_TOO_MUCH_WORK &&
        time > 0)
        advice.microseconds *= MIN(kernel->estimate.in_run / time, 1);
    advice.microseconds = CLAMP(advice.microseconds, 0, adviser->profile->run.microseconds);
    advice.share = advice.microseconds / MAX(adviser->profile->run.microseconds, 1);
    bool is_given = advice.share >= SMALLEST_SHARE || matters_to_kernel;
    if (is_given)
        g_array_append_val(adviser->advice, advice);
    else
        g_free(advice.problem);
    return is_given;
}

static bool advise_on_host(struct adviser *adviser, const struct profile_line *line,
                           enum advice_kind kind, double saving, char *problem, const char *remedy)
{
    return advise(adviser,
                  (struct advice){kind, line->location, saving, .problem = problem, remedy}, NULL);
}

// Returns whether the line's copies across the bus are needless.
static bool advise_on_host_line(struct adviser *adviser, const struct profile_line *line)
{
    const struct profile *profile = adviser->profile;
    const struct profile_counts *counts = &line->counts;
    g_autofree char *times = text_count(counts->times);
    g_autofree char *bytes = g_format_size(counts->bytes);
    double calls = (double)counts->times;
    if (line->activity == ACTIVITY_ALLOCATION && counts->times >= MANY_ALLOCATIONS)
        advise_on_host(adviser, line, ADVICE_ALLOCATIONS, line->microseconds * (1 - 1 / calls),
                       g_strdup_printf("this line allocates memory %s times", times),
                       "Allocate once, before the loop, and use the same memory again.");
    if (line->activity == ACTIVITY_COPY_ON_DEVICE && counts->times >= MANY_COPIES)
        advise_on_host(adviser, line, ADVICE_COPIES,
                       MAX(line->microseconds, calls * profile->card.call_microseconds),
                       g_strdup_printf("%s copies move %s within the device", times, bytes),
                       "Swap the two pointers instead of copying one buffer into the other.");
    if (line->activity > ACTIVITY_COPY_TO_HOST || counts->overlapped_bytes > counts->bytes / 2)
        return false;

    // Of data that has to be copied, only the calls can be spared.
    bool is_needless = counts->bytes - MIN(counts->bytes, profile->host_bytes) > SMALL_COPY_BYTES;
    double waits = calls * (profile->card.call_microseconds + profile->card.wait_microseconds);
    return (is_needless || counts->times >= MANY_COPIES) &&
           advise_on_host(
               adviser, line, ADVICE_COPIES, waits + (is_needless ? line->microseconds : 0),
               g_strdup_printf("this line copies %s between host and device, in %s call%s", bytes,
                               times, counts->times == 1 ? "" : "s"),
               "Each such copy waits for the GPU and crosses a slow bus. Leave the data on "
               "the device, and let the next kernel read it there.");
}

// In a pipeline, only the longest of the three stages shows.
static void advise_on_overlap(struct adviser *adviser, const struct profile_line *longest_copy)
{
    const struct run_record *run = &adviser->profile->run;
    double saving = run->copies_in + run->kernels + run->copies_out - run->hidden -
                    MAX(run->kernels, MAX(run->copies_in, run->copies_out));
    if (run->copies_in == 0 || run->copies_out == 0 || saving < 0.2 * run->microseconds ||
        saving < 10 * launch_microseconds(&adviser->profile->card))
        return;
    g_autofree char *in = microseconds_text(run->copies_in);
    g_autofree char *kernels = microseconds_text(run->kernels);
    g_autofree char *out = microseconds_text(run->copies_out);
    advise_on_host(
        adviser, longest_copy, ADVICE_OVERLAP, saving,
        g_strdup_printf("copies in (%s), kernels (%s) and copies out (%s) could overlap, "
                        "and mostly wait for each other",
                        in, kernels, out),
        "If parts of the data are independent, give each part a stream, and copy it "
        "with cudaMemcpyAsync from memory that cudaMallocHost has pinned.");
}

static void advise_on_host_lines(struct adviser *adviser)
{
    const GArray *lines = adviser->profile->host_lines;
    const struct profile_line *longest = NULL;
    bool are_needless = false;
    for (unsigned i = 0; i < lines->len; i++) {
        const struct profile_line *line = &g_array_index(lines, struct profile_line, i);
        are_needless |= advise_on_host_line(adviser, line);
        if (line->activity <= ACTIVITY_COPY_TO_HOST &&
            (!longest || line->microseconds > longest->microseconds))
            longest = line;
    }
    if (longest && !are_needless)
        advise_on_overlap(adviser, longest);
}

static void compare_work(struct adviser *adviser, const struct profile_summary *solution)
{
    const GArray *kernels = adviser->profile->kernels;
    const struct kernel_profile *busiest = NULL;
    double ours = 0, theirs = solution->work, time = 0;
    for (unsigned i = 0; i < adviser->advice->len; i++)
        if (g_array_index(adviser->advice, struct advice, i).kind == ADVICE_TOO_MUCH_WORK)
            return;
    for (unsigned i = 0; i < kernels->len; i++) {
        const struct kernel_profile *kernel = &g_array_index(kernels, struct kernel_profile, i);
        ours += kernel_work(kernel);
        time += kernel->estimate.in_run;
        busiest = !busiest || kernel_work(kernel) > kernel_work(busiest) ? kernel : busiest;
    }
    if (!busiest || theirs == 0 || ours < TIMES_TOO_MUCH * theirs)
        return;
    double saving = MIN(time * (1 - theirs / ours),
                        adviser->profile->run.microseconds - solution->microseconds);
    advise(
        adviser,
        (struct advice){ADVICE_TOO_MUCH_WORK, busiest->launches.location, saving,
                        .problem = g_strdup_printf("too much work: the threads run %.0f times as "
                                                   "many instructions as solution.cu's, most of "
                                                   "them in %s",
                                                   ours / theirs, busiest->name),
                        "Look for work that several threads repeat, and for passes over the data "
                        "that one could do. This takes another method, not tuning."},
        NULL);
}

static bool is_in_library(const struct kernel_profile *kernel)
{
    return kernel->lines->len == 0 ||
           !g_array_index(kernel->lines, struct profile_line, 0).location.file;
}

static int by_saving(const void *first, const void *second)
{
    const struct advice *a = first, *b = second;
    return (a->microseconds < b->microseconds) - (a->microseconds > b->microseconds);
}

static void clear_advice(void *advice)
{
    g_free(((struct advice *)advice)->problem);
}

GArray *profile_advise(const struct profile *profile, const struct profile_summary *solution)
{
    const struct kernel_profile *kernels = (const void *)profile->kernels->data;
    struct adviser adviser = {profile, .advice = g_array_new(FALSE, FALSE, sizeof(struct advice))};
    g_array_set_clear_func(adviser.advice, clear_advice);
    for (unsigned i = 0; i < profile->kernels->len; i++)
        adviser.kernels += kernels[i].estimate.on_card;
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        if (is_in_library(&kernels[i]))
            continue;
        advise_on_lines(&adviser, &kernels[i]);
        advise_on_launches(&adviser, &kernels[i]);
    }
    advise_on_host_lines(&adviser);
    if (solution)
        compare_work(&adviser, solution);
    g_array_sort(adviser.advice, by_saving);
    return adviser.advice;
}

char *profile_slowness_note(const struct profile *profile, const char *command)
{
    static const char *const causes[ADVICE_KIND_COUNT] = {
        [ADVICE_UNCOALESCED] = "uncoalesced accesses",
        [ADVICE_BANK_CONFLICTS] = "bank conflicts",
        [ADVICE_ATOMIC_CONTENTION] = "atomics that wait for each other",
        [ADVICE_FEW_THREADS] = "too few threads",
        [ADVICE_PARTIAL_WARPS] = "blocks smaller than a warp",
    };
    g_autoptr(GArray) all = profile_advise(profile, NULL);
    if (all->len == 0)
        return NULL;
    const struct advice *best = &g_array_index(all, struct advice, 0);
    double share = 0;
    for (unsigned i = 0; i < all->len; i++)
        if (g_array_index(all, struct advice, i).kind == best->kind)
            share += g_array_index(all, struct advice, i).share;
    if (!causes[best->kind] || share < SLOW_SHARE)
        return NULL;
    return g_strdup_printf("Correct, but slow: %s. See where with: %s", causes[best->kind],
                           command);
}
