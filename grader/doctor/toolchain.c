// Checks nvcc, the host compiler behind it, and the headers that the two of them find.
#include <stdlib.h>
#include <string.h>

#include "grader/doctor/doctor.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static bool check_nvcc(struct doctor *doctor)
{
    g_autoptr(GError) error = NULL;
    if (!toolkit_find(&doctor->toolkit, &doctor->supervision, &error)) {
        g_autofree char *complaint = text_capture("(?s)It said: (.*)", error->message);
        if (complaint) {
            g_autofree char *gist = doctor_gist(complaint);
            doctor_note(doctor, "toolkit", CHECK_PROBLEM, "nvcc does not start: %s", gist);
            doctor_advise(doctor, "nvcc needs g++ on the PATH: sudo apt-get install g++");
            return false;
        }
        doctor_note(doctor, "toolkit", CHECK_PROBLEM, "cannot find nvcc, the CUDA compiler");
        doctor_advise(
            doctor,
            "put the bin folder of CUDA " CS344_CUDA_VERSION " on the PATH, or name its "
            "nvcc in CS344_NVCC.\nIn a checkout, ./cs344 setup downloads one. Otherwise, "
            "with no root and no GPU:\n"
            "  pip install --target ~/cuda 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.2'\n"
            "  ln -s lib ~/cuda/nvidia/cu13/lib64\n"
            "  export CS344_NVCC=~/cuda/nvidia/cu13/bin/nvcc");
        return false;
    }

    const struct toolkit *toolkit = &doctor->toolkit;
    if (toolkit->major == toolkit_expected_major()) {
        doctor_note(doctor, "toolkit", CHECK_OK, "CUDA %s, %s", toolkit->version, toolkit->nvcc);
        return true;
    }
    doctor_note(doctor, "toolkit", CHECK_PROBLEM,
                "%s is CUDA %s, and cs344 was built with CUDA " CS344_CUDA_VERSION, toolkit->nvcc,
                toolkit->version);
    doctor_advise(doctor,
                  "the runtime's structures differ between major versions. Build cs344 "
                  "again with this nvcc\n(./cs344 setup), or name the other in CS344_NVCC.");
    return true;
}

// A header's CUDART_VERSION, such as 12060, as "12.6". NULL if `folder` has no such header.
static char *version_of_headers(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "cuda_runtime_api.h", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_autofree char *digits = text_capture("^#define\\s+CUDART_VERSION\\s+(\\d+)", text);
    unsigned long number = digits ? strtoul(digits, NULL, 10) : 0;
    return digits ? g_strdup_printf("%lu.%lu", number / 1000, number % 1000 / 10) : NULL;
}

// Notes a problem and returns true if `folder` holds the headers of another CUDA than nvcc's.
static bool has_foreign_headers(struct doctor *doctor, const char *folder, const char *variable)
{
    g_autofree char *version = version_of_headers(folder);
    g_autofree char *prefix = g_strconcat(version ? version : "", ".", NULL);
    if (!version || g_str_has_prefix(doctor->toolkit.version, prefix))
        return false;
    doctor_note(doctor, "headers", CHECK_PROBLEM, "%s has the headers of CUDA %s, and nvcc is %s",
                folder, version, doctor->toolkit.version);
    if (variable)
        doctor_advise(doctor, "take that folder out of %s. nvcc finds its own headers.", variable);
    else
        doctor_advise(doctor, "nvcc reads these in place of its own. Look for a -I in "
                              "NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS,\nor install the toolkit's "
                              "parts again, all of one version.");
    return true;
}

static void check_headers(struct doctor *doctor)
{
    const char *words[] = {doctor->toolkit.nvcc, "-M", "empty.cu", NULL};
    g_autofree char *headers = NULL;
    doctor_run(doctor, words, &headers);
    g_autofree char *escaped = text_capture("^\\s*(/.*)/cuda_runtime_api\\.h", headers);
    g_auto(GStrv) pieces = g_strsplit(escaped ? escaped : "", "\\ ", -1);
    g_autofree char *in_use = g_strjoinv(" ", pieces);

    // These come after nvcc's own folder, but before its Thrust, and before it in a host build.
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"};
    bool is_mixed = *in_use && has_foreign_headers(doctor, in_use, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        g_auto(GStrv) folders = g_strsplit(value ? value : "", ":", -1);
        for (char **folder = folders; *folder; folder++)
            is_mixed |= has_foreign_headers(doctor, *folder, variables[i]);
    }
    if (*in_use && !is_mixed)
        doctor_note(doctor, "headers", CHECK_OK, "only the toolkit's own are on the include path");
}

static void explain_rejection(struct doctor *doctor, const char *compiler, const char *output)
{
    g_autofree char *newest = text_capture("gcc versions later than (\\d+)", output);
    if (newest) {
        doctor_note(doctor, "host compiler", CHECK_PROBLEM,
                    "CUDA %s rejects %s: it accepts versions up to %s", doctor->toolkit.version,
                    compiler, newest);
        // The first releases of CUDA 12 ignore NVCC_CCBIN.
        doctor_advise(doctor,
                      "sudo apt-get install g++-%s\nexport NVCC_PREPEND_FLAGS='-ccbin g++-%s'\n"
                      "or, without root: ./cs344 setup --conda",
                      newest, newest);
    } else if (strstr(output, "exception specification is incompatible")) {
        doctor_note(doctor, "host compiler", CHECK_PROBLEM,
                    "the headers of CUDA %s clash with this system's newer C library",
                    doctor->toolkit.version);
        doctor_advise(doctor, "install CUDA 13.2 or later, or get a toolkit with compilers and "
                              "headers of its own:\n./cs344 setup --conda");
    } else {
        g_autofree char *gist = doctor_gist(output);
        doctor_note(doctor, "host compiler", CHECK_PROBLEM,
                    "nvcc cannot compile an empty file with %s: %s", compiler, gist);
        doctor_advise(doctor, "name another compiler: export NVCC_PREPEND_FLAGS='-ccbin COMPILER'\n"
                              "or get a toolkit with its own: ./cs344 setup --conda");
    }
}

static bool check_host_compiler(struct doctor *doctor)
{
    const char *dry_run[] = {doctor->toolkit.nvcc, "--dryrun", "-c", "empty.cu", NULL};
    g_autofree char *steps = NULL;
    doctor_run(doctor, dry_run, &steps);
    g_autofree char *family = text_capture("--(gnu|clang)_version=\\d+", steps);
    g_autofree char *digits = text_capture("--(?:gnu|clang)_version=(\\d+)", steps);
    unsigned long version = digits ? strtoul(digits, NULL, 10) : 0;
    g_autofree char *compiler =
        g_strdup_printf("%s %lu.%lu", g_strcmp0(family, "clang") == 0 ? "clang" : "g++",
                        version / 10000, version / 100 % 100);

    const char *compile[] = {doctor->toolkit.nvcc, "-arch=compute_75", "-ptx", "empty.cu", NULL};
    g_autofree char *output = NULL;
    if (!doctor_run(doctor, compile, &output)) {
        explain_rejection(doctor, compiler, output);
        return false;
    }
    doctor_note(doctor, "host compiler", CHECK_OK, "%s, which nvcc accepts", compiler);
    return true;
}

bool check_toolchain(struct doctor *doctor)
{
    g_autofree char *empty =
        g_build_filename(doctor->supervision.workspace->folder, "empty.cu", NULL);
    g_autoptr(GError) error = NULL;
    if (!file_write(empty, "\n", 1, &error)) {
        doctor_note(doctor, "disk", CHECK_PROBLEM, "%s", error->message);
        doctor_advise(doctor, "free some space, or set TMPDIR to a folder that has some.");
        return false;
    }
    if (!check_nvcc(doctor))
        return false;
    bool can_compile = check_host_compiler(doctor);
    check_headers(doctor);
    return can_compile;
}
