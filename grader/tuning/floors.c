#include "grader/tuning/floors.h"

#include "grader/bench/results.h"
#include "grader/declaration/calls.h"
#include "grader/sets/call.h"

static struct card_speed speed_of(const struct card_model *card)
{
    double dram = 1000 * card->dram_gigabytes_per_second;
    double bus = 1000 * card->pinned_gigabytes_per_second;
    // A multiply-add counts as two.
    double flops_of_a_lane = 2 * 1000 * card->gigahertz * card->multiprocessors;
    return (struct card_speed){
        .read_bytes_per_microsecond = dram,
        .copy_bytes_per_microsecond = dram,
        .flops_per_microsecond = flops_of_a_lane * card->fp32_lanes,
        .tensor_flops_per_microsecond = flops_of_a_lane * card->tensor_multiply_adds,
        .to_device_bytes_per_microsecond = bus,
        .to_host_bytes_per_microsecond = bus,
    };
}

// The case's own, or else the set's first, with its flops worked out for this case.
static struct benchmark benchmark_of(const struct problem_set *set,
                                     const struct test_case *test_case)
{
    for (const struct benchmark *each = set->benchmarks; each && each->case_name; each++)
        if (g_str_equal(each->case_name, test_case->name))
            return *each;
    struct benchmark benchmark = set->benchmarks ? *set->benchmarks : (struct benchmark){0};
    long double flops = 0;
    if (set->declaration && set->declaration->flops) {
        struct variables variables = declaration_variables(set->declaration, test_case);
        expression_evaluate(set->declaration->flops, &variables, &flops, NULL);
    }
    benchmark.flops = (double)flops;
    return benchmark;
}

static void count_bytes(struct bench_section *section, const struct call *call, unsigned calls)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *argument = &call->arguments[i];
        bool is_output = role_is_output(argument->role);
        uint64_t bytes =
            is_output || role_has_contents(argument->role) ? calls * argument_bytes(argument) : 0;
        if (!argument->on_host)
            *(is_output ? &section->bytes_written : &section->bytes_read) += bytes;
        if (argument->is_pinned)
            *(is_output ? &section->bytes_to_host : &section->bytes_to_device) += bytes;
    }
}

static void add_floor(GArray *list, const char *label, double whole_run, double kernels,
                      const char *note)
{
    struct yardstick floor = {label, {whole_run, .on_full_card = kernels}, YARDSTICK_FLOOR, note};
    if (whole_run > 0 || kernels > 0)
        g_array_append_val(list, floor);
}

// The bus does not hold a kernel back, so its floor is for the whole run alone.
static void add_floors(GArray *list, GStringChunk *texts, struct bench_section *section,
                       const struct card_model *card)
{
    struct card_speed speed = speed_of(card);
    section_add_floor(section, &speed);
    const struct bench_row *highest = section_fastest(section, ROW_FLOOR);
    if (!highest)
        return;
    double time = highest->timing.median_microseconds;
    add_floor(list, g_string_chunk_insert(texts, highest->label), time,
              g_str_equal(highest->label, BUS_FLOOR) ? 0 : time,
              g_string_chunk_insert(texts, highest->note));
}

void floors_add_for_case(GArray *list, GStringChunk *texts, const struct problem_set *set,
                         const struct call *call, const struct card_model *card)
{
    unsigned calls = call->test_case->extra_calls + 1;
    struct benchmark benchmark = benchmark_of(set, call->test_case);
    benchmark.flops *= calls;
    struct bench_report report = {0};
    struct bench_section *section = report_add_section(&report, set, call->test_case, &benchmark);
    count_bytes(section, call, calls);
    add_floors(list, texts, section, card);
    bench_report_clear(&report);
}

// Its traffic is that from an emptied L2, which the whole run need not have.
static void add_kernels_floor(GArray *list, const struct profile *profile)
{
    double sum = 0;
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        const double *busy =
            g_array_index(profile->kernels, struct kernel_profile, i).estimate.model.demand.busy;
        double floats = MAX(busy[RESOURCE_FP32], busy[RESOURCE_FP64]);
        sum += MAX(MAX(busy[RESOURCE_DRAM], busy[RESOURCE_TENSOR]), floats);
    }
    add_floor(list, "kernels' floor", 0, sum,
              "their own DRAM traffic or arithmetic, at the peak rate");
}

void floors_add_for_program(GArray *list, GStringChunk *texts, const struct profile *profile)
{
    add_kernels_floor(list, profile);
    // Each of several devices has a bus of its own.
    for (unsigned i = 0; i < profile->operations->len; i++)
        if (g_array_index(profile->operations, struct operation_record, i).device != 0)
            return;
    struct bench_report report = {0};
    struct bench_section *section = report_add_section(&report, NULL, NULL, &(struct benchmark){0});
    for (unsigned i = 0; i < profile->host_lines->len; i++) {
        const struct profile_line *line =
            &g_array_index(profile->host_lines, struct profile_line, i);
        if (line->activity == ACTIVITY_COPY_TO_DEVICE)
            section->bytes_to_device += line->counts.bytes;
        if (line->activity == ACTIVITY_COPY_TO_HOST)
            section->bytes_to_host += line->counts.bytes;
    }
    // Where the copies are a trifle, their floor says nothing.
    if (profile_bound(profile) == BOUND_COPIES)
        add_floors(list, texts, section, &profile->card);
    bench_report_clear(&report);
}
