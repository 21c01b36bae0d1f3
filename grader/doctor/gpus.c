// Checks the driver and each GPU against the toolkit.
#include "grader/doctor/doctor.h"

// The oldest card that any CUDA 12 supports, and the first driver of each major version.
enum { OLDEST_CAPABILITY = 50, FIRST_DRIVER_OF_12 = 525, FIRST_DRIVER_OF_13 = 580 };

static void explain_old_driver(struct doctor *doctor, const struct device *device)
{
    unsigned needed = doctor->toolkit.major;
    doctor_note(doctor, "driver", CHECK_PROBLEM,
                "%s: programs fail with error 35, cudaErrorInsufficientDriver", device->problem);
    g_autoptr(GString) fix = g_string_new("update the NVIDIA driver");
    if (needed <= 13)
        g_string_append_printf(fix, " to %d or later",
                               needed == 13 ? FIRST_DRIVER_OF_13 : FIRST_DRIVER_OF_12);
    g_string_append(fix, " (on WSL2: the Windows driver)");
    if (device->driver_version / 1000 >= 12)
        g_string_append(fix, ",\nor use CUDA 12, which needs no root: ./cs344 setup --conda");
    doctor_advise(doctor, "%s", fix->str);
}

// Returns true if the driver can be asked about GPUs.
static bool check_driver(struct doctor *doctor, const struct device *first)
{
    switch (first->state) {
    case DEVICE_NO_DRIVER:
        doctor_note(doctor, "driver", CHECK_ABSENT, "%s", first->problem);
        doctor_advise(doctor, "none is needed. With an NVIDIA card, its driver adds the scale tier "
                              "and timings.");
        return false;
    case DEVICE_NOT_ALLOTTED:
        doctor_note(doctor, "GPU", CHECK_ABSENT, "%s", first->problem);
        doctor_advise(doctor, "ask for one with --gres=gpu:1. Where Slurm does not hand out the "
                              "cards, name yours in CUDA_VISIBLE_DEVICES.");
        return false;
    case DEVICE_NOT_FOUND:
        doctor_note(doctor, "driver", CHECK_PROBLEM, "%s", first->problem);
        if (g_getenv("CUDA_VISIBLE_DEVICES"))
            doctor_advise(doctor, "CUDA_VISIBLE_DEVICES is '%s': unset it to see every card.",
                          g_getenv("CUDA_VISIBLE_DEVICES"));
        else
            doctor_advise(doctor, "see what nvidia-smi says. Reboot after a driver update; on a "
                                  "cluster, ask for a node with a GPU.");
        return false;
    case DEVICE_OLD_DRIVER:
        explain_old_driver(doctor, first);
        return true;
    default:
        doctor_note(doctor, "driver", CHECK_OK, "supports CUDA %d.%d", first->driver_version / 1000,
                    first->driver_version % 1000 / 10);
        return true;
    }
}

static void check_gpu(struct doctor *doctor, const struct device *device)
{
    g_autofree char *card =
        g_strdup_printf("%d: %s, compute capability %d.%d", device->index, device->name,
                        device->capability / 10, device->capability % 10);
    if (device->state == DEVICE_USABLE) {
        doctor_note(doctor, "GPU", CHECK_OK, "%s", card);
        g_array_append_val(doctor->usable_devices, *device);
        return;
    }
    doctor_note(doctor, "GPU", CHECK_PROBLEM, "%s: %s", card,
                device->state == DEVICE_OLD_DRIVER ? "waits for the driver" : device->problem);
    if (device->state == DEVICE_TOO_OLD && device->capability >= OLDEST_CAPABILITY)
        doctor_advise(doctor, "CUDA 12 still does, and needs no root: ./cs344 setup --conda");
    else if (device->state == DEVICE_TOO_OLD)
        doctor_advise(doctor, "no toolkit that cs344 works with does. Use the simulator.");
}

void check_gpus(struct doctor *doctor)
{
    // Whether a card will do depends on the toolkit.
    if (!doctor->toolkit.nvcc)
        return;
    struct device first = device_probe(0, &doctor->toolkit, &doctor->supervision);
    if (!check_driver(doctor, &first))
        return;
    check_gpu(doctor, &first);
    for (int index = 1; index < first.count; index++) {
        struct device device = device_probe(index, &doctor->toolkit, &doctor->supervision);
        check_gpu(doctor, &device);
    }
}
