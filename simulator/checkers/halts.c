// Kernels that cannot go on: timeout, crash, unsupported, and what a device link would refuse.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/checkers/checkers.h"

// What the launches from one line have cost so far.
struct launch_site {
    const struct place *place;
    const char *kernel;
    uint64_t launches, instructions;
    // The count of operations when `launches` was last a power of two, and the time before.
    uint64_t milestone, earlier_milestone;
};

// Where the host has launched, copied or set.
struct operation_site {
    const struct place *place;
    uint64_t latest;
};

struct halt_checker {
    struct reporter *reporter;
    struct table sites;
    struct launch_site *costliest;
    struct table operation_numbers; // by place: 1 more than its index
    ARRAY(struct operation_site) operation_sites;
    uint64_t operations;
};

static void on_operation_begin(void *state, const void *event)
{
    struct halt_checker *checker = state;
    const struct place *place = ((const struct stream_operation *)event)->place;
    uintptr_t number = (uintptr_t)table_get(&checker->operation_numbers, (uintptr_t)place, NULL, 0);
    if (!number) {
        ARRAY_PUSH(checker->operation_sites, (struct operation_site){.place = place});
        number = checker->operation_sites.count;
        table_set(&checker->operation_numbers, (uintptr_t)place, NULL, 0, (void *)number);
    }
    checker->operation_sites.items[number - 1].latest = ++checker->operations;
}

static uint32_t shared_outer_frames(const struct place *a, const struct place *b)
{
    uint32_t count = 0;
    while (count < smaller(a->frame_count, b->frame_count) &&
           a->frames[a->frame_count - 1 - count] == b->frames[b->frame_count - 1 - count])
        count++;
    return count;
}

// The loop that does not end also holds whatever else the host did in the later half of these
// launches. What lies furthest from them rules out the most loops.
static void add_recent_places(const struct halt_checker *checker, struct finding_record *finding,
                              const struct launch_site *repeated)
{
    finding->is_in_host_loop = !*repeated->place->file;
    for (uint32_t shared = 0; shared < repeated->place->frame_count; shared++) {
        for (uint32_t i = 0; i < checker->operation_sites.count; i++) {
            const struct operation_site *other = &checker->operation_sites.items[i];
            if (other->latest > repeated->earlier_milestone && other->place &&
                shared_outer_frames(other->place, repeated->place) == shared)
                finding_add_place(finding, other->place, "%s", "");
        }
    }
}

static void on_launch_end(void *state, const void *event)
{
    struct halt_checker *checker = state;
    const struct launch *launch = event;
    struct launch_site *site = table_get(&checker->sites, (uintptr_t)launch->place, NULL, 0);
    if (!site) {
        site = allocate(1, sizeof *site);
        *site = (struct launch_site){launch->place, .kernel = launch->name};
        table_set(&checker->sites, (uintptr_t)launch->place, NULL, 0, site);
    }
    site->launches++;
    if ((site->launches & (site->launches - 1)) == 0) {
        site->earlier_milestone = site->milestone;
        site->milestone = checker->operations;
    }
    site->instructions += launch->instructions;
    if (!checker->costliest || site->instructions > checker->costliest->instructions)
        checker->costliest = site;
}

static struct words limit_words(const struct reporter *reporter, const struct halt *halt)
{
    const char *whose = fault_ends_case(reporter) ? "for this case" : "for this run";
    if (halt->kind == HALT_CLOCK)
        return words("the time %s ran out", whose);
    if (halt->budget < 1000000)
        return words("the %" PRIu64 " warp instructions allowed %s ran out", halt->budget, whose);
    return words("the %" PRIu64 " million warp instructions allowed %s ran out",
                 halt->budget / 1000000, whose);
}

static void word_timeout(const struct halt_checker *checker, struct finding_record *finding,
                         const struct halt *halt)
{
    const struct launch *launch = halt->launch;
    const struct launch_site *repeated = checker->costliest;
    struct words limit = limit_words(checker->reporter, halt);
    if (repeated && repeated->launches > 1 && repeated->instructions > halt->launch_instructions) {
        finding_add_place(finding, repeated->place, "it is launched here");
        add_recent_places(checker, finding, repeated);
        SET_TEXT(finding->message, "kernel %s had been launched %" PRIu64 " times when %s",
                 repeated->kernel, repeated->launches, limit.text);
        SET_TEXT(finding->hint,
                 "check that the loop around this launch ends, and how much each launch does.");
    } else if (halt->site.warp) {
        struct place loop = place_of_line(checker->reporter, halt->site.line, launch->place);
        loop.thread = site_thread_id(&halt->site);
        finding_add_place(finding, &loop, "this loop goes round again");
        finding->needs_review = !branch_has_condition(halt->site.instruction);
        SET_TEXT(finding->message, "a loop in kernel %s was still running when %s", launch->name,
                 limit.text);
        SET_TEXT(
            finding->hint,
            "check that its condition can become false for every thread. If it does end, it %s.",
            fault_ends_case(checker->reporter) ? "does far more work than this problem needs"
                                               : "needs a larger budget");
    } else {
        finding_add_place(finding, launch->place, "it is launched here");
        SET_TEXT(finding->message,
                 "kernel %s was still running its %" PRIu64 " blocks of %u threads when %s",
                 launch->name, launch_block_count(launch), launch_block_threads(launch),
                 limit.text);
        SET_TEXT(finding->hint,
                 "check the size of the grid: it is the number of blocks, not of threads.");
    }
}

static void word_crash(struct finding_record *finding, const struct halt *halt)
{
    const struct launch *launch = halt->launch;
    switch (halt->kind) {
    case HALT_ASSERTION:
        SET_TEXT(finding->message, "assertion `%.300s` failed in kernel %s", halt->text,
                 launch->name);
        break;
    case HALT_TRAP:
        SET_TEXT(finding->message, "kernel %s stopped itself with a trap", launch->name);
        if (launch->kernel->uses_grid_workspace && !launch->workspace)
            SET_TEXT(
                finding->hint,
                "grid.sync() works only in a kernel that cudaLaunchCooperativeKernel started.");
        break;
    case HALT_STACK:
        SET_TEXT(finding->message, "kernel %s overflowed its stack", launch->name);
        SET_TEXT(finding->hint, "check that the recursion ends. If it does, ask for a larger "
                                "stack: cudaDeviceSetLimit(cudaLimitStackSize, bytes).");
        break;
    case HALT_PARENTS_MEMORY:
        finding->kind = FINDING_OUT_OF_BOUNDS;
        finding_add_place(finding, launch->place, "it is launched here");
        SET_TEXT(finding->message, "kernel %s uses a pointer to its parent's %s memory",
                 launch->name, halt->text);
        SET_TEXT(finding->hint, "a child grid can reach global memory only. Pass the values "
                                "themselves, or put them in memory from cudaMalloc or malloc.");
        break;
    case HALT_BAD_FREE:
        SET_TEXT(finding->message,
                 "kernel %s frees memory that malloc did not give it, or frees it twice",
                 launch->name);
        break;
    default:
        SET_TEXT(finding->message,
                 "kernel %s calls through a pointer that is not a device function's", launch->name);
        SET_TEXT(finding->hint,
                 "take the address of a __device__ function in device code, not on the host.");
    }
}

// NVIDIA's linker finds this in machine code, but lets it pass in PTX.
static void word_undefined_symbol(const struct reporter *reporter, struct finding_record *finding,
                                  const struct launch *launch)
{
    const struct undefined_symbol *symbol = &launch->kernel->undefined;
    struct place place = place_of_line(reporter, symbol->line, launch->place);
    finding_add_place(finding, &place, "kernel %s needs it here", launch->name);
    char *name = symbol_demangle(symbol->name);
    const char *what = symbol->is_function ? "function" : "variable";
    if (launch->kernel->module->link->unreadable_count) {
        finding->kind = FINDING_UNSUPPORTED;
        SET_TEXT(finding->message,
                 "the device %s `%.400s` is in none of the files that the simulator can read", what,
                 name);
        SET_TEXT(finding->hint, "compile all the CUDA files of this program with cs344-nvcc.");
    } else {
        finding->kind = FINDING_COMPILE_ERROR;
        SET_TEXT(finding->message, "the device %s `%.400s` is declared, but never defined", what,
                 name);
        SET_TEXT(finding->hint, "if another file defines it, compile both with -rdc=true and link "
                                "them together. Check that the two agree on its types.");
    }
    free(name);
}

static void word_later_card(const struct reporter *reporter, struct finding_record *finding,
                            const char *opcode)
{
    unsigned needed = capability_for(opcode), own = reporter->program->card->capability;
    finding->kind = FINDING_COMPILE_ERROR;
    SET_TEXT(finding->message, "`%s` needs compute capability %u.%u, and this is built for %u.%u",
             opcode, needed / 10, needed % 10, own / 10, own % 10);
    if (is_program(reporter))
        SET_TEXT(finding->hint, "add -arch=sm_%u, or keep this for #if __CUDA_ARCH__ >= %u0.",
                 needed, needed);
    else
        SET_TEXT(finding->hint,
                 "keep this for #if __CUDA_ARCH__ >= %u0, with another way for the set's card.",
                 needed);
}

static const char *feature_of(const char *opcode)
{
    if (strstr(opcode, "async.bulk") || strstr(opcode, "tensormap"))
        return " (TMA)";
    return strstr(opcode, "cluster") ? " (clusters)" : "";
}

static void on_halt(void *state, const void *event)
{
    const struct halt_checker *checker = state;
    const struct halt *halt = event;
    struct finding_record finding = new_finding(FINDING_CRASH);
    finding.ends_case = true;
    if (halt->kind == HALT_BUDGET || halt->kind == HALT_CLOCK) {
        finding.kind = FINDING_TIMEOUT;
        word_timeout(checker, &finding, halt);
        send_finding(&finding);
        return;
    }

    if (halt->kind == HALT_UNDEFINED_SYMBOL) {
        word_undefined_symbol(checker->reporter, &finding, halt->launch);
        send_finding(&finding);
        return;
    }

    struct place place = place_of_site(checker->reporter, &halt->site);
    finding_add_place(&finding, &place, "%s stops here", site_thread(&halt->site).text);
    if (halt->kind == HALT_UNSUPPORTED) {
        finding.kind = FINDING_UNSUPPORTED;
        SET_TEXT(finding.message, "the simulator does not implement `%s`%s, which kernel %s uses",
                 halt->text, feature_of(halt->text), halt->launch->name);
        SET_TEXT(finding.hint, "%s", unsupported_hint(checker->reporter));
    } else if (halt->kind == HALT_LATER_CARD) {
        word_later_card(checker->reporter, &finding, halt->text);
    } else {
        finding.ends_case = fault_ends_case(checker->reporter);
        word_crash(&finding, halt);
    }
    send_finding(&finding);
}

// The simulator shows it all the same.
static void on_late_output(void *state, const void *event)
{
    (void)state;
    struct finding_record finding = new_finding(FINDING_RACE);
    finding.severity = SEVERITY_WARNING;
    finding_add_place(&finding, event, "this launch returns at once, and the kernel prints later");
    SET_TEXT(finding.message,
             "the program ends without waiting for a kernel, so on a GPU its output may be lost");
    SET_TEXT(finding.hint, "call cudaDeviceSynchronize() after the launch.");
    send_finding(&finding);
}

void halt_checker_start(struct reporter *reporter)
{
    struct halt_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    events_listen(reporter->events, EVENT_OPERATION_BEGIN, on_operation_begin, checker);
    events_listen(reporter->events, EVENT_LAUNCH_END, on_launch_end, checker);
    events_listen(reporter->events, EVENT_HALT, on_halt, checker);
    events_listen(reporter->events, EVENT_LATE_OUTPUT, on_late_output, checker);
}
