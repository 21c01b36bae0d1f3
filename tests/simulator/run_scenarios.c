// Runs each scenario in a process of its own, under several seeds, and checks what it reports.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "grader/protocol/backend.h"
#include "grader/protocol/channel.h"
#include "tests/simulator/scenario.h"

enum { MAX_SCENARIOS = 100, MAX_FINDINGS = 16, SEEDS = 3, BUDGET = 12000000 };

static struct scenario scenarios[MAX_SCENARIOS];
static size_t scenario_count;

int scenario_add(struct scenario scenario)
{
    if (scenario_count == MAX_SCENARIOS)
        abort();
    scenarios[scenario_count++] = scenario;
    return 0;
}

void worker_stop(void)
{
    _exit(EXIT_SUCCESS);
}

// NOLINTBEGIN(bugprone-signal-handler): as in the worker, the fault is the thread's own
static void on_segmentation_fault(int signal_number, siginfo_t *information, void *context)
{
    (void)context;
    struct place place = {0};
    place_capture_stack(&place);
    enum fault_verdict verdict = backend_explain_fault(information->si_addr, &place);
    if (verdict != FAULT_RESUME)
        _exit(verdict == FAULT_REPORTED ? EXIT_SUCCESS : 128 + signal_number);
}
// NOLINTEND(bugprone-signal-handler)

static _Noreturn void run_in_child(const struct scenario *scenario, uint64_t seed, FILE *records)
{
    static struct job job = {
        .instruction_budget = BUDGET,
        .device_bytes = 1 << 28,
        .foreign_roots = {TOOLKIT_FOLDER, REAL_TOOLKIT_FOLDER, "/usr/include"}};
    job.seed = seed;
    job.is_program = scenario->is_program;
    if (job.is_program) {
        job.device_bytes = PROGRAM_DEVICE_BYTES;
        job.cores = (uint32_t)seed;
    }
    dup2(fileno(records), RECORDS_FD);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_segmentation_fault, .sa_flags = SA_SIGINFO},
              NULL);
    backend_start(&job);
    scenario->run();
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}

static size_t read_findings(FILE *records, struct finding_record *findings)
{
    size_t count = 0;
    struct record_header header;
    rewind(records);
    while (count < MAX_FINDINGS && fread(&header, sizeof header, 1, records) == 1) {
        // It takes the source to judge a skipped barrier: see tests/programs/barriers_*.cu.
        if (header.type == RECORD_FINDING)
            count += fread(&findings[count], sizeof *findings, 1, records) &&
                     !findings[count].unless_returned;
        else
            fseek(records, header.body_bytes, SEEK_CUR);
    }
    return count;
}

static void check_line_is_marked(const struct place *place)
{
    char text[256] = "";
    FILE *source = fopen(place->file, "r");
    assert_non_null(source);
    for (uint32_t line = 0; line < place->line; line++)
        assert_non_null(fgets(text, sizeof text, source));
    fclose(source);
    if (!strstr(text, "<- fault"))
        fail_msg("line %u is not marked: %s", place->line, text);
}

static void check_findings(const struct scenario *scenario, const struct finding_record *findings,
                           size_t count)
{
    if (scenario->kind != NO_FINDING && count == 0)
        fail_msg("nothing was found");
    for (size_t i = 0; i < count; i++) {
        const struct finding_record *finding = &findings[i];
        if ((int)finding->kind != scenario->kind || finding->severity != scenario->severity ||
            (i == 0 && !strstr(finding->message, scenario->message_part) &&
             !strstr(finding->hint, scenario->message_part)))
            fail_msg("kind %d, severity %d, line %u: %s", finding->kind, finding->severity,
                     finding->places[0].line, finding->message);
        for (uint32_t p = 0; p == 0 || p < finding->cause_places; p++)
            if (finding->places[p].file[0])
                check_line_is_marked(&finding->places[p]);
    }
}

static void test_scenario(void **state)
{
    static struct finding_record findings[MAX_FINDINGS];
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        FILE *records = tmpfile();
        assert_non_null(records);
        fflush(NULL);
        pid_t child = fork();
        if (child == 0)
            run_in_child(*state, seed, records);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        size_t count = read_findings(records, findings);
        fclose(records);
        check_findings(*state, findings, count);
        assert_int_equal(status, 0);
    }
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[MAX_SCENARIOS];
    for (size_t i = 0; i < scenario_count; i++)
        tests[i] =
            (struct CMUnitTest){scenarios[i].name, test_scenario, .initial_state = &scenarios[i]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("scenarios", tests, scenario_count, NULL, NULL) != 0;
}
