// Everything that can be wrong with the pictures is found here, before anything is compiled.
#include "grader/cli/run_pictures.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/sets/call.h"
#include "grader/support/text.h"
#include "utils/picture_file.h"

static bool is_same_file(const struct stat *output, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == output->st_dev &&
           other.st_ino == output->st_ino;
}

// Missing folders are made when the picture is saved, so the nearest one that exists decides.
static bool check_folder(const char *output, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(output);
    if (access(folder, F_OK) != 0 && errno == ENOENT && !g_str_equal(folder, output))
        return check_folder(folder, error);
    g_autofree char *inside = g_strconcat(folder, "/", NULL);
    return access(inside, W_OK | X_OK) == 0 ||
           fail(error, EXIT_USAGE, "cannot write into %s: %s", folder, g_strerror(errno));
}

bool picture_run_check_output(const struct invocation *invocation, const char *file, GError **error)
{
    const char *output = option_text(invocation, "output");
    if (!output)
        return fail(error, EXIT_USAGE, "say where the picture should go: add --output out.png.");

    struct stat existing;
    if (stat(output, &existing) == 0) {
        if (!S_ISREG(existing.st_mode))
            return fail(error, EXIT_USAGE, "--output %s is not a file. Name one, such as out.png.",
                        output);
        bool is_needed = is_same_file(&existing, file);
        for (const char *const *input = option_texts(invocation, "input"); *input; input++)
            is_needed |= is_same_file(&existing, *input);
        if (is_needed)
            return fail(
                error, EXIT_USAGE,
                "--output %s would overwrite one of this run's own inputs. Choose another name.",
                output);
    }
    // This also keeps a slip of the hand from replacing a source file.
    if (!g_regex_match_simple("\\.(png|jpe?g|tiff?|webp|bmp|ppm)$", output,
                              G_REGEX_CASELESS | TEXT_BYTES, 0))
        return fail(error, EXIT_USAGE,
                    "--output %s must end in .png, .jpg, .tif, .webp, .bmp or .ppm.", output);
    return check_folder(output, error);
}

static bool read_size(struct picture_run *run, const char *text, GError **error)
{
    if (!text)
        return true;
    if (!run->pipeline->takes_size)
        return fail(error, EXIT_USAGE, "%s takes no --size: its result is as large as its input.",
                    run->set->name);
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    guint64 columns, rows;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, G_MAXUINT32, &columns, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, G_MAXUINT32, &rows, NULL))
        return fail(error, EXIT_USAGE,
                    "--size takes a width and a height, such as 1280x720, not '%s'.", text);
    if (rows * columns > MAX_PICTURE_PIXELS)
        return fail(error, EXIT_USAGE, "--size %s is too large: the limit is %d megapixels.", text,
                    MAX_PICTURE_PIXELS / 1000000);
    run->request.output_rows = rows;
    run->request.output_columns = columns;
    return true;
}

static unsigned count_inputs(const struct pipeline *pipeline)
{
    unsigned count = 0;
    while (count < MAX_PIPELINE_INPUTS && pipeline->inputs[count].name)
        count++;
    return count;
}

static bool plan(struct picture_run *run, GError **error)
{
    run->plan = (struct pipeline_plan){
        .test_case = {"pictures", TIER_COURSE, .description = "these pictures"}};
    return run->pipeline->plan(&run->request, &run->plan) ||
           fail(error, EXIT_USAGE, "%s.", run->plan.refusal);
}

bool picture_run_load(struct picture_run *run, const struct invocation *invocation, uint64_t seed,
                      GError **error)
{
    const struct pipeline *pipeline = run->pipeline;
    const char *const *paths = option_texts(invocation, "input");
    unsigned count = count_inputs(pipeline), given = g_strv_length((char **)paths);
    if (given != 0 && given != count)
        return fail(
            error, EXIT_USAGE, "%s takes %s, not %u: %s. With no --input it uses its own samples.",
            run->set->name, count == 1 ? "one picture" : "two pictures", given, pipeline->usage);
    if (!read_size(run, option_text(invocation, "size"), error) || !picture_codec_check(error))
        return false;

    struct random random = call_random(run->set, "course", 0, seed);
    for (unsigned i = 0; i < count; i++) {
        struct picture *picture = &run->request.inputs[i];
        if (given == 0)
            *picture = pipeline->inputs[i].draw_sample(&random);
        else if (!picture_load(paths[i], pipeline->inputs[i].is_hdr, picture, error))
            return false;
    }
    if (option_given(invocation, "shrink") && !plan(run, NULL) && run->plan.fitting_scale > 0)
        return picture_run_shrink(run, run->plan.fitting_scale, error);
    return plan(run, error);
}

static size_t shrink_side(size_t side, double factor)
{
    size_t shorter = (size_t)((double)side * factor + 0.5);
    return shorter == 0 && side > 0 ? 1 : shorter;
}

bool picture_run_shrink(struct picture_run *run, double factor, GError **error)
{
    const struct pipeline *pipeline = run->pipeline;
    for (unsigned i = 0; i < count_inputs(pipeline); i++) {
        struct picture *picture = &run->request.inputs[i];
        if (!picture_shrink(picture, shrink_side(picture->rows, factor),
                            shrink_side(picture->columns, factor), pipeline->inputs[i].is_cut_out,
                            error))
            return false;
    }
    run->request.output_rows = shrink_side(run->request.output_rows, factor);
    run->request.output_columns = shrink_side(run->request.output_columns, factor);
    return plan(run, error);
}

void picture_run_clear(struct picture_run *run)
{
    for (unsigned i = 0; i < MAX_PIPELINE_INPUTS; i++)
        picture_free(&run->request.inputs[i]);
}
