// Checks the parts that grading can do without: OpenCV, the sanitizers and the sandbox.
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

static void check_sandbox(struct doctor *doctor)
{
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    if (!bwrap) {
        doctor_note(doctor, "sandbox", CHECK_ABSENT, "no bubblewrap; only 'cs344 class' needs it");
        doctor_advise(doctor, "sudo apt-get install bubblewrap");
        return;
    }
    const char *words[] = {bwrap,    "--unshare-all", "--ro-bind", "/", "/",
                           "--proc", "/proc",         "true",      NULL};
    g_autofree char *output = NULL;
    if (doctor_run(doctor, words, &output)) {
        doctor_note(doctor, "sandbox", CHECK_OK, "%s starts", bwrap);
        return;
    }
    g_autofree char *gist = doctor_gist(output);
    doctor_note(doctor, "sandbox", CHECK_PROBLEM, "'cs344 class' cannot use it: %s", gist);
    doctor_advise(doctor, "it needs user namespaces, which containers and Ubuntu's AppArmor often "
                          "forbid.\nAsk the machine's administrator to allow them for bwrap.");
}

void check_extras(struct doctor *doctor)
{
    check_opencv(doctor);
    if (doctor->toolkit.nvcc) {
        check_sanitizer(doctor);
        check_host_memory(doctor);
    }
    check_sandbox(doctor);
}
