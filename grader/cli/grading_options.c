// From the command line to struct grade_options, or to struct check_options.
#include "grader/cli/grading_options.h"

#include <string.h>

#include "grader/classroom/key.h"
#include "grader/classroom/speed.h"
#include "grader/compile/stages.h"
#include "grader/diagnosis/card_file.h"
#include "grader/grading/progress.h"
#include "grader/report/terminal.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

enum { MAX_DEVICE = 1023, MAX_JOBS = 1024 };

static bool read_backend(const char *name, enum backend_choice *backend, GError **error)
{
    static const char *const names[] = {
        [USE_AUTO] = "auto", [USE_SIMULATOR] = "sim", [USE_GPU] = "gpu"};
    for (unsigned i = 0; name && i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i])) {
            *backend = (enum backend_choice)i;
            return true;
        }
    }
    return !name || fail(error, EXIT_USAGE, "--backend takes auto, sim or gpu, not '%s'.", name);
}

static bool read_machine(const struct invocation *invocation, enum backend_choice *backend,
                         int *device, unsigned *jobs, GError **error)
{
    uint64_t device_number = (uint64_t)*device, job_count = *jobs;
    bool is_read = read_backend(option_text(invocation, "backend"), backend, error) &&
                   option_number(invocation, "device", 0, MAX_DEVICE, &device_number, error) &&
                   option_number(invocation, "jobs", 1, MAX_JOBS, &job_count, error);
    *device = (int)device_number;
    *jobs = (unsigned)job_count;
    return is_read;
}

bool grading_options_read(const struct invocation *invocation, struct grade_options *options,
                          GError **error)
{
    return grading_options_read_with(invocation, option_text(invocation, "key"), options, error);
}

bool grading_options_read_with(const struct invocation *invocation, const char *key,
                               struct grade_options *options, GError **error)
{
    const char *case_name = option_text(invocation, "case");
    if ((key && !key_read(key, options, error)) ||
        !read_machine(invocation, &options->backend, &options->device, &options->jobs, error) ||
        !option_number(invocation, "seed", 0, INT64_MAX, &options->seed, error) ||
        (case_name && !(options->only_case = case_find(options->set, case_name, error))))
        return false;
    options->allow_library |= option_given(invocation, "allow-library");
    return true;
}

static bool read_mebibytes(const struct invocation *invocation, const char *name, uint64_t *bytes,
                           GError **error)
{
    uint64_t mebibytes = *bytes >> 20;
    bool is_read = option_number(invocation, name, 1, INT32_MAX, &mebibytes, error);
    *bytes = mebibytes << 20;
    return is_read;
}

// nvcc would refuse a mistyped option of ours too, but could not say what was meant.
static bool check_words_for_nvcc(const struct invocation *invocation, const struct nvcc_line *line,
                                 GError **error)
{
    const struct nvcc_argument *stage =
        nvcc_line_find(line, EARLY_STAGE_OPTIONS " c dlink lib shared");
    if (stage)
        return fail(
            error, EXIT_USAGE,
            "%s builds a program and runs it, so %s does not go with it. cs344-nvcc takes that.",
            invocation->command->name, *stage->words);
    g_autoptr(GPtrArray) names = command_option_names(invocation->command);
    for (unsigned i = 0; i < line->arguments->len; i++) {
        const struct nvcc_argument *argument = line->arguments->pdata[i];
        g_autofree char *typed = g_strndup(*argument->words, strcspn(*argument->words, "="));
        g_autofree char *advice = text_suggest(typed, names);
        if (!argument->name && g_str_has_prefix(typed, "--") && g_str_has_prefix(advice, "Did you"))
            return fail(error, EXIT_USAGE, "%s has no option %s. %s", invocation->command->name,
                        typed, advice);
    }
    return true;
}

bool card_option_read(const struct invocation *invocation, struct card_model *card, GError **error)
{
    const char *name = option_text(invocation, "card");
    return card_model_find(name ? name : USUAL_CARD_MODEL, card, error);
}

// The program is built for that card too, unless -arch says otherwise.
static bool play_card(const struct invocation *invocation, struct nvcc_line *line,
                      struct check_options *options, GError **error)
{
    options->profiles = invocation->command == &profile_command;
    if (!options->profiles && !option_given(invocation, "card"))
        return true;
    if (!card_option_read(invocation, &options->card, error))
        return false;
    unsigned capability = card_model_capability(&options->card), asked = line->card.capability;
    if (line->card.is_certain && asked > capability)
        return fail(
            error, EXIT_USAGE,
            "the %s has compute capability %.1f, and cannot run code for sm_%u. Name another "
            "with --card.",
            options->card.title, options->card.capability, asked);
    if (!asked || asked > capability)
        line->card = (struct card_choice){capability, .is_certain = true};
    line->card.estimated_for = capability;
    return true;
}

struct nvcc_line *program_options_read(const struct invocation *invocation,
                                       struct check_options *options, GError **error)
{
    struct nvcc_line *line =
        nvcc_line_parse((const char *const *)invocation->compiler_words, error);
    *options = check_options_default(line);
    options->is_fast = option_given(invocation, "fast");
    options->arguments = (const char *const *)invocation->program_arguments;
    if (line && check_words_for_nvcc(invocation, line, error) &&
        read_machine(invocation, &options->backend, &options->device, &options->jobs, error) &&
        option_number(invocation, "seed", 0, INT64_MAX, &options->seed, error) &&
        option_number(invocation, "budget", 1, INT64_MAX / 8, &options->budget, error) &&
        play_card(invocation, line, options, error) &&
        read_mebibytes(invocation, "max-memory", &options->memory_bytes, error) &&
        read_mebibytes(invocation, "max-output", &options->output_bytes, error))
        return line;
    nvcc_line_free(line);
    return NULL;
}

char *file_operand(const struct invocation *invocation, unsigned index,
                   const struct problem_set *set, GError **error)
{
    if (index < invocation->operand_count)
        return g_strdup(invocation->operands[index]);
    g_autofree char *file = student_file(set);
    if (g_file_test(file, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&file);
    fail(error, EXIT_USAGE, "there is no %s yet. Begin with '%s start %s', or name a file.", file,
         program_name(), set->operand);
    return NULL;
}

char *grading_options_open(const struct invocation *invocation, struct grade_options *options,
                           GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[0], error);
    char *file = set ? file_operand(invocation, 1, set, error) : NULL;
    *options = grade_options_default(set, file);
    return file;
}

struct result *grade_on_terminal(struct grade_options *options, GError **error)
{
    options->on_progress = terminal_progress;
    struct lab *lab = lab_open(error);
    struct result *result = lab ? grade_with_speed(lab, options, error) : NULL;
    lab_close(lab);
    status_line_show("");
    return result;
}

json_t *grading_error_to_json(const struct grade_options *options, const GError *error)
{
    struct result *result = result_new(options->set, options->file, options->seed);
    result->diagnosis.seed_is_private = options->seed_is_private;
    result->diagnosis.error = text_printable(error->message);
    json_t *object = result_to_json(result);
    result_free(result);
    return object;
}
