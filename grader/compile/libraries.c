#include "grader/compile/libraries.h"

#include <string.h>

static const struct {
    const char *prefix, *options;
} libraries[] = {
    {"npp", "-lnpps -lnppist -lnppig -lnppidei -lnppc"},
    {"cublas", "-lcublas -lcublasLt"},
    {"cusparse", "-lcusparse"},
    {"cudnn", "-lcudnn"},
};

bool link_with_libraries(struct builder *builder, const char *arguments, GError **error)
{
    g_autoptr(GString) options = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        g_autofree char *complaint =
            g_strconcat("undefined reference to `", libraries[i].prefix, NULL);
        if (strstr(builder->build->log, complaint))
            g_string_append_printf(options, " %s", libraries[i].options);
    }
    if (options->len == 0)
        return true;

    g_autofree char *lib64 = g_build_filename(builder->toolkit->folder, "lib64", NULL);
    g_autofree char *lib = g_build_filename(builder->toolkit->folder, "lib", NULL);
    // Unlike a RUNPATH, an RPATH also finds what those libraries load in their turn.
    g_autofree char *longer = g_strconcat(
        arguments, " -Lnvidia -Xlinker -rpath=nvidia,--disable-new-dtags", options->str, NULL);
    return builder_link_into_folder(builder, "nvidia",
                                    g_file_test(lib64, G_FILE_TEST_EXISTS) ? lib64 : lib, error) &&
           builder_run_nvcc(builder, longer, error);
}
