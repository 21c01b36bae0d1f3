// cs344 run: takes pictures through a set's pipeline, with the student's kernels in the middle.
#include <math.h>

#include "grader/cli/grading_options.h"
#include "grader/cli/run_pictures.h"
#include "grader/compile/device.h"
#include "grader/report/terminal.h"
#include "grader/sets/call.h"
#include "grader/sets/code.h"
#include "grader/sets/registry.h"
#include "grader/sets/steps.h"
#include "grader/support/text.h"
#include "utils/picture_file.h"

// The estimate is made from a count of instructions, so a picture gets the same answer everywhere.
enum {
    INSTRUCTIONS_PER_SECOND = 30000000,
    NOTICEABLE_SECONDS = 15, // from here on the user is told, and a GPU spares the wait
    LONGEST_SECONDS = 60,
    SHRUNK_SECONDS = 20,
};

static bool find_pipeline(struct picture_run *run, GError **error)
{
    struct workspace *workspace = workspace_open(error);
    struct supervision supervision = {.workspace = workspace};
    bool is_loaded = workspace && set_code_pipeline(run->set, &supervision, &run->pipeline, error);
    g_clear_pointer(&workspace, workspace_close);
    if (!is_loaded || run->pipeline)
        return is_loaded;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct problem_set *const *other = course_sets(NULL); other && *other; other++) {
        const struct pipeline *pipeline = NULL;
        if (set_is_built_in(*other) && set_code_pipeline(*other, NULL, &pipeline, NULL) && pipeline)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*other)->name);
    }
    return fail(error, EXIT_USAGE, "%s does not work on pictures. These sets do: %s.",
                run->set->name, names->str);
}

static bool has_usable_gpu(const struct lab *lab, const struct grade_options *options)
{
    struct supervision supervision = {.workspace = lab->workspace};
    struct device device = device_probe(options->device, &lab->toolkit, &supervision);
    return device_require(&device, set_card(options->set));
}

static char *describe_wait(const struct picture *picture, double seconds)
{
    bool in_minutes = seconds >= 100;
    return g_strdup_printf(
        "%zu x %zu pixels would take a plain solution about %.0f %s in the simulator",
        picture->columns, picture->rows, in_minutes ? seconds / 60 : seconds,
        in_minutes ? "minutes" : "seconds");
}

// Deals with pictures that are slow to simulate: by using the GPU alone, by shrinking them, or by
// saying so before the wait begins.
static bool settle_size(struct picture_run *run, const struct invocation *invocation,
                        const struct lab *lab, struct grade_options *options, GError **error)
{
    double seconds = (double)run->plan.typical_instructions / INSTRUCTIONS_PER_SECOND;
    if (options->backend == USE_GPU || seconds < NOTICEABLE_SECONDS)
        return true;
    const struct picture *first = &run->request.inputs[0];
    g_autofree char *wait = describe_wait(first, seconds);

    if (options->backend == USE_AUTO && has_usable_gpu(lab, options)) {
        options->backend = USE_GPU;
        printf("%s, so only the GPU runs it.\n", wait);
    } else if (option_given(invocation, "shrink") && seconds > SHRUNK_SECONDS) {
        if (!picture_run_shrink(run, sqrt(SHRUNK_SECONDS / seconds), error))
            return false;
        printf("%s. Shrunk to %zu x %zu.\n", wait, first->columns, first->rows);
    } else if (seconds <= LONGEST_SECONDS || option_given(invocation, "wait")) {
        printf("%s.\n", wait);
    } else {
        return fail(
            error, EXIT_USAGE,
            "too large to simulate in a minute: %s. Add --shrink to work on a smaller copy, "
            "add --wait to sit it out, or use a GPU with --backend gpu.",
            wait);
    }
    fflush(stdout);
    return true;
}

static bool has_returned(const struct call *call)
{
    for (unsigned i = 0; i < call->argument_count; i++) {
        if (role_is_output(call->arguments[i].role) && !call->arguments[i].got)
            return false;
    }
    return true;
}

// A wrong picture is saved too: one look at it often shows what the kernel does.
static bool save(const struct picture_run *run, const struct call *call,
                 const struct result *result, const char *output, GError **error)
{
    if (result->diagnosis.verdict == VERDICT_ERROR)
        return fail(error, EXIT_CANNOT_GRADE, "no picture was written: %s",
                    result->diagnosis.error ? result->diagnosis.error
                                            : "the file could not be run");
    if (!has_returned(call)) {
        printf("No picture was written, since %s did not run to its end.\n",
               result->diagnosis.file);
        return true;
    }
    struct picture picture = run->pipeline->finish(call, &run->request);
    bool is_saved = picture_save(&picture, output, error);
    g_autofree char *name = text_printable(output);
    if (is_saved)
        printf("Wrote %s (%zu x %zu)%s\n", name, picture.columns, picture.rows,
               result->diagnosis.verdict == VERDICT_PASS
                   ? "."
                   : ", but do not trust it: see the errors above.");
    picture_free(&picture);
    return is_saved;
}

static enum exit_code run_pipeline(const struct picture_run *run,
                                   const struct invocation *invocation, const struct lab *lab,
                                   struct grade_options options, GError **error)
{
    struct call call = {.test_case = &run->plan.test_case};
    status_line_show("preparing the pictures");
    bool is_made = set_make_picture_call(run->set, run->pipeline, &call, &run->request, error);
    options.only_call = &call;
    options.on_progress = terminal_progress;
    struct result *result = is_made ? grade_file(lab, &options, error) : NULL;
    status_line_show("");

    enum exit_code code = EXIT_CANNOT_GRADE;
    if (result) {
        for (unsigned i = 0; i < result->diagnosis.notes->len; i++)
            puts(result->diagnosis.notes->pdata[i]);
        terminal_findings(stdout, &result->diagnosis, option_given(invocation, "all"));
        if (save(run, &call, result, option_text(invocation, "output"), error))
            code = diagnosis_exit_code(&result->diagnosis);
        result_free(result);
    }
    call_clear(&call);
    return code;
}

static enum exit_code run_pictures(const struct invocation *invocation, GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[0], error);
    struct picture_run run = {.set = set};
    if (!set || !find_pipeline(&run, error))
        return EXIT_USAGE;
    g_autofree char *file = file_operand(invocation, 1, set, error);
    struct grade_options options = grade_options_default(set, file);
    if (!file || !grading_options_read(invocation, &options, error) ||
        !picture_run_check_output(invocation, file, error))
        return EXIT_USAGE;

    struct lab *lab =
        picture_run_load(&run, invocation, options.seed, error) ? lab_open(error) : NULL;
    enum exit_code code = EXIT_CANNOT_GRADE;
    if (lab && settle_size(&run, invocation, lab, &options, error))
        code = run_pipeline(&run, invocation, lab, options, error);
    lab_close(lab);
    picture_run_clear(&run);
    return code;
}

const struct command run_command = {
    .name = "run",
    .operands = "SET [FILE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "take pictures through a file's kernels",
    .description =
        "Runs the whole picture pipeline of SET with the kernels of FILE, checks them as\n"
        "grade does, and writes the result. FILE defaults to student/SET/student_func.cu.\n"
        "With no --input, the set's own sample pictures are used.\n\n"
        "An input may be JPEG, PNG, TIFF, WebP, BMP, EXR or Radiance HDR, of up to 64\n"
        "megapixels. One that would take over a minute to simulate needs a GPU, --shrink\n"
        "or --wait. The exit codes are those of grade.",
    .examples = "cs344 run blur --output soft.png\n"
                "cs344 run greyscale --input photo.jpg --output grey.png\n"
                "cs344 run tonemap --input scene.exr --output shown.png\n"
                "cs344 run radix_sort --input photo.jpg --input eye.jpg --output out.png\n"
                "cs344 run blend --input source.png --input destination.png --output out.png\n"
                "cs344 run resample --input photo.jpg --size 1280x720 --output out.png",
    .options =
        (const struct command_option[]){
            {"input", "PICTURE", "a picture to work on; some sets take two"},
            {"output", "OUT.png", "the picture to write: PNG, JPEG, TIFF, WebP, BMP or PPM"},
            {"size", "WxH", "the result's size, for a set that resizes"},
            {"shrink", NULL, "scale down pictures that are slow to simulate"},
            {"wait", NULL, "simulate at full size, however long it takes"},
            {"all", NULL, "show every finding in full"},
            OPTION_BACKEND,
            OPTION_DEVICE,
            OPTION_SEED,
            OPTION_ALLOW_LIBRARY,
            {0},
        },
    .run = run_pictures,
};
