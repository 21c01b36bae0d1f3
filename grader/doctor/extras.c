// Checks the parts that grading can do without: OpenCV, the sanitizers and the sandbox.
#include "grader/classroom/sandbox.h"
#include "grader/compile/host_checks.h"
#include "grader/doctor/doctor.h"
#include "utils/picture_file.h"

static void check_opencv(struct doctor *doctor)
{
    if (!picture_codec_check(NULL)) {
        doctor_note(doctor, "OpenCV", CHECK_ABSENT,
                    "cs344 was built without it, so it cannot read or write pictures");
        doctor_advise(doctor, "install libopencv-imgcodecs-dev and build again: ./cs344 setup");
        return;
    }
    struct pixel pixel = {0};
    struct picture picture = {.rows = 1, .columns = 1, .pixels = &pixel};
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = picture_encode(&picture, ".png", &error);
    if (file) {
        doctor_note(doctor, "OpenCV", CHECK_OK, "wrote a test picture");
        return;
    }
    doctor_note(doctor, "OpenCV", CHECK_PROBLEM, "%s", error->message);
    doctor_advise(doctor, "if OpenCV was updated or removed, build again: ./cs344 setup");
}

static void check_sanitizer(struct doctor *doctor)
{
    g_autofree char *sanitizer = toolkit_find_program(&doctor->toolkit, "compute-sanitizer");
    if (sanitizer) {
        doctor_note(doctor, "sanitizer", CHECK_OK, "%s", sanitizer);
        return;
    }
    doctor_note(doctor, "sanitizer", CHECK_ABSENT,
                "no compute-sanitizer; only a fault on a GPU needs it, for its line");
    if (doctor->usable_devices->len > 0)
        doctor_advise(doctor,
                      "install the toolkit's cuda-sanitizer package, or put it on the PATH.");
}

static void check_host_memory(struct doctor *doctor)
{
    const char *obstacle = host_checks_obstacle(&doctor->toolkit);
    if (obstacle)
        doctor_note(doctor, "host check", CHECK_ABSENT, "host memory is not checked: %s", obstacle);
    else
        doctor_note(doctor, "host check", CHECK_OK, "AddressSanitizer checks host memory");
}

static void check_sandbox(struct doctor *doctor, bool can_compile)
{
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    if (!bwrap) {
        doctor_note(doctor, "sandbox", CHECK_ABSENT, "no bubblewrap; only 'cs344 class' needs it");
        doctor_advise(doctor, "sudo apt-get install bubblewrap");
        return;
    }
    if (!can_compile) {
        doctor_note(doctor, "sandbox", CHECK_ABSENT, "it cannot be tried until nvcc works");
        return;
    }
    struct lab lab = {(struct workspace *)doctor->supervision.workspace, doctor->toolkit};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) sandbox =
        sandbox_open(&lab, (const char *[]){NULL}, doctor->usable_devices->len > 0, &error);
    if (sandbox) {
        doctor_note(doctor, "sandbox", CHECK_OK, "built and ran a program under %s", bwrap);
        return;
    }
    g_auto(GStrv) parts = g_strsplit(error->message, "\n", 2);
    doctor_note(doctor, "sandbox", CHECK_PROBLEM, "'cs344 class' cannot use it: %s", parts[0]);
    doctor_advise(doctor, "%s",
                  parts[1] ? parts[1]
                           : "it needs user namespaces, which containers often forbid, and a "
                             "toolkit that keeps to its own folders.\n"
                             "docs/grading-machines.md has remedies.");
}

void check_extras(struct doctor *doctor, bool can_compile)
{
    check_opencv(doctor);
    if (doctor->toolkit.nvcc) {
        check_sanitizer(doctor);
        check_host_memory(doctor);
    }
    check_sandbox(doctor, can_compile);
}
