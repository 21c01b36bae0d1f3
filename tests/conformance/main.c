// Records a suite's results, checks them against a recording, or shows them in full. A recording
// has a line for each check: its name, a tab, and then a text, the hash of exact results, or a
// sample of approximate ones.
#include "tests/conformance/conformance.h"

#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grader/protocol/job.h"

// Has no factor in common with the length of a table of operands, so a sample meets them all.
enum { SAMPLE_STRIDE = 17 };

enum action { RECORD, CHECK, SHOW };

struct ledger {
    enum action action;
    FILE *recording;
    const char *shown; // the start of the names to show
    char *line;
    size_t line_capacity;
    unsigned checks, failures;
};

void must_succeed(int error, const char *call)
{
    if (error != 0) {
        printf("%s failed with error %d\n", call, error);
        exit(EXIT_FAILURE);
    }
}

// The rest of the recording's next line, which must be about `name`.
static char *recorded(struct ledger *ledger, const char *name)
{
    size_t length = strlen(name);
    if (getline(&ledger->line, &ledger->line_capacity, ledger->recording) < 0 ||
        strncmp(ledger->line, name, length) != 0 || ledger->line[length] != '\t') {
        printf("%s is not next in the recording: record the suite again\n", name);
        exit(EXIT_FAILURE);
    }
    ledger->checks++;
    ledger->line[strcspn(ledger->line, "\n")] = '\0';
    return ledger->line + length + 1;
}

void ledger_add_text(struct ledger *ledger, const char *name, const char *text)
{
    if (ledger->action != CHECK) {
        if (strncmp(name, ledger->shown, strlen(ledger->shown)) == 0)
            printf("%s\t%s\n", name, text);
        return;
    }
    const char *expected = recorded(ledger, name);
    // Where the real runtime crashes, any error code is better.
    bool is_milder = strcmp(expected, CRASH_OUTCOME) == 0 && strncmp(text, "cudaError", 9) == 0;
    // The recordings are of CUDA 13, which has another code for a launch of a wrong shape.
    bool is_older = CUDART_VERSION < 13000 && strstr(name, "<<<") &&
                    strcmp(expected, "cudaErrorInvalidValue") == 0 &&
                    strcmp(text, "cudaErrorInvalidConfiguration") == 0;
    if (strcmp(expected, text) != 0 && !is_milder && !is_older) {
        printf("%s: the GPU gave %s, and this run %s\n", name, expected, text);
        ledger->failures++;
    }
}

// The steps from zero to a float, which grow with its value.
static int64_t steps_from_zero(uint64_t bits, unsigned width)
{
    uint64_t sign = 1ULL << (width - 1);
    return bits & sign ? -(int64_t)(bits & (sign - 1)) : (int64_t)bits;
}

static double value_of(uint64_t bits, unsigned width)
{
    if (width == 16) {
        int exponent = bits >> 10 & 31;
        double fraction = bits & 1023;
        double size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                      : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                     : ldexp(fraction, -24);
        return bits >> 15 ? -size : size;
    }
    union {
        uint64_t bits;
        float single;
        double twice;
    } number = {bits};
    return width == 32 ? number.single : number.twice;
}

static bool agree(uint64_t expected, uint64_t got, struct tolerance tolerance)
{
    double a = value_of(expected, tolerance.bits);
    double b = value_of(got, tolerance.bits);
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b);
    __int128_t steps = (__int128_t)steps_from_zero(expected, tolerance.bits) -
                       steps_from_zero(got, tolerance.bits);
    return fabs((double)steps) <= tolerance.ulps ||
           (tolerance.absolute > 0 && fabs(a - b) <= tolerance.absolute);
}

static void show_result(const struct results *results, size_t index)
{
    printf("%s\t", results->name);
    for (unsigned i = 0; i < 4 && results->operands[i]; i++)
        printf("%" PRIx64 " ", results->operands[i][index]);
    printf("-> %" PRIx64 "\n", results->values[index]);
}

static void check_sample(struct ledger *ledger, const struct results *results)
{
    char *rest = recorded(ledger, results->name);
    for (size_t i = 0; i < results->count; i += SAMPLE_STRIDE) {
        uint64_t expected = strtoull(rest, &rest, 16);
        if (!agree(expected, results->values[i], results->tolerance)) {
            printf("the GPU gave %" PRIx64 " for ", expected);
            show_result(results, i);
            ledger->failures++;
        }
    }
}

static void record_sample(const struct results *results)
{
    printf("%s", results->name);
    for (size_t i = 0; i < results->count; i += SAMPLE_STRIDE)
        printf("%c%" PRIx64, i ? ' ' : '\t', results->values[i]);
    printf("\n");
}

static uint64_t hash_of(const struct results *results)
{
    uint64_t hash = results->count;
    for (size_t i = 0; i < results->count; i++) {
        hash = (hash ^ results->values[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

void ledger_add_results(struct ledger *ledger, const struct results *results)
{
    if (ledger->action == SHOW) {
        if (strncmp(results->name, ledger->shown, strlen(ledger->shown)) == 0)
            for (size_t i = 0; i < results->count; i++)
                show_result(results, i);
    } else if (results->tolerance.bits == 0) {
        char text[20];
        snprintf(text, sizeof text, "%016" PRIx64, hash_of(results));
        ledger_add_text(ledger, results->name, text);
    } else if (ledger->action == RECORD) {
        record_sample(results);
    } else {
        check_sample(ledger, results);
    }
}

static bool run_suite(const char *name, struct ledger *ledger)
{
    static const struct {
        const char *name;
        void (*run)(struct ledger *ledger);
    } SUITES[] = {{"instructions", run_instructions},
                  {"math", run_math},
                  {"later", run_later},
                  {"matrices", run_matrices},
                  {"cards", run_cards},
                  {"services", run_services},
                  {"limits", run_limits},
                  {"children", run_children},
                  {"programs", run_programs},
                  {"streams", run_streams},
                  {"capture", run_capture},
                  {"graphs", run_graphs},
                  {"conditionals", run_conditionals},
                  {"devices", run_devices},
                  {"memory", run_memory},
                  {"textures", run_textures},
                  {"sampling", run_sampling},
                  {"arrays", run_arrays},
                  {"volumes", run_volumes},
                  {"surfaces", run_surfaces},
                  {"references", run_references},
                  {"runtime", run_runtime}};
    for (size_t i = 0; i < sizeof SUITES / sizeof *SUITES; i++) {
        if (strcmp(name, SUITES[i].name) == 0) {
            SUITES[i].run(ledger);
            return true;
        }
    }
    printf("there is no suite named %s\n", name);
    return false;
}

static bool check_suite(const char *name, const char *path)
{
    struct ledger ledger = {.action = CHECK, .recording = fopen(path, "r")};
    if (!ledger.recording) {
        perror(path);
        return false;
    }
    bool complete = run_suite(name, &ledger) && fgetc(ledger.recording) == EOF;
    printf("%u checks, %u differences%s\n", ledger.checks, ledger.failures,
           complete ? "" : "; the recording holds more");
    fclose(ledger.recording);
    free(ledger.line);
    return complete && ledger.failures == 0;
}

int main(int argc, char **argv)
{
    // The simulator's findings are not wanted, least of all in a file that has got that number.
    dup2(open("/dev/null", O_WRONLY), RECORDS_FD);
    if (argc == 4 && strcmp(argv[1], "check") == 0)
        return !check_suite(argv[2], argv[3]);
    if (argc == 3 && strcmp(argv[1], "record") == 0)
        return !run_suite(argv[2], &(struct ledger){.action = RECORD, .shown = ""});
    if (argc == 4 && strcmp(argv[1], "show") == 0)
        return !run_suite(argv[2], &(struct ledger){.action = SHOW, .shown = argv[3]});
    fprintf(stderr, "usage: conformance record SUITE | check SUITE RECORDING | show SUITE NAME\n");
    return 2;
}
