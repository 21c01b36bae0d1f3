// Loads the driver's library, and asks it through the few functions of the driver API that we need.
#include "grader/compile/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Values of CUdevice_attribute and CUresult in cuda.h.
enum { COMPUTE_MODE = 20, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
enum { STUB_LIBRARY = 34, NO_DEVICE = 100 };

struct driver {
    int (*start)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*handle)(int *handle, int index);
    int (*name)(char *name, int capacity, int handle);
    int (*attribute)(int *value, int attribute, int handle);
};

static bool driver_load(struct driver *driver)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    return library && (driver->start = dlsym(library, "cuInit")) &&
           (driver->version = dlsym(library, "cuDriverGetVersion")) &&
           (driver->count = dlsym(library, "cuDeviceGetCount")) &&
           (driver->handle = dlsym(library, "cuDeviceGet")) &&
           (driver->name = dlsym(library, "cuDeviceGetName")) &&
           (driver->attribute = dlsym(library, "cuDeviceGetAttribute"));
}

G_GNUC_PRINTF(3, 4)
static bool rule_out(struct device *device, enum device_state state, const char *format, ...)
{
    device->state = state;
    va_list values;
    va_start(values, format);
    g_vsnprintf(device->problem, sizeof device->problem, format, values);
    va_end(values);
    return false;
}

// Unless a cluster turns on ConstrainDevices, a job can open the cards that others were given.
static bool is_slurm_job_without_gpu(void)
{
    return g_getenv("SLURM_JOB_ID") && !g_getenv("SLURM_JOB_GPUS") &&
           !g_getenv("SLURM_STEP_GPUS") && !g_getenv("CUDA_VISIBLE_DEVICES");
}

static bool ask_driver(struct device *device)
{
    struct driver driver;
    bool is_loaded = driver_load(&driver);
    if (is_loaded && is_slurm_job_without_gpu())
        return rule_out(device, DEVICE_NOT_ALLOTTED, "Slurm gave this job no GPU");
    int status = is_loaded ? driver.start(0) : STUB_LIBRARY;
    if (status == STUB_LIBRARY)
        return rule_out(device, DEVICE_NO_DRIVER, "no NVIDIA driver is installed");
    driver.version(&device->driver_version);
    if (status == NO_DEVICE)
        return rule_out(device, DEVICE_NOT_FOUND, "the NVIDIA driver sees no GPU");
    if (status != 0)
        return rule_out(device, DEVICE_NOT_FOUND, "the NVIDIA driver fails with error %d", status);

    int handle = 0, major = 0, minor = 0, mode = 0;
    driver.count(&device->count);
    if (driver.handle(&handle, device->index) != 0)
        return rule_out(device, DEVICE_NOT_FOUND, "there is no GPU %d: this machine has %d, from 0",
                        device->index, device->count);
    driver.name(device->name, sizeof device->name, handle);
    driver.attribute(&major, CAPABILITY_MAJOR, handle);
    driver.attribute(&minor, CAPABILITY_MINOR, handle);
    driver.attribute(&mode, COMPUTE_MODE, handle);
    device->capability = major * 10 + minor;
    device->is_exclusive = mode != 0;
    return true;
}

bool device_choose_target(struct device *device, const char *known_codes)
{
    long best = 0;
    for (const char *at = known_codes; (at = strstr(at, "sm_")); at++) {
        long code = strtol(at + strlen("sm_"), NULL, 10);
        if (code <= device->capability)
            best = MAX(best, code);
    }
    // For a card that is newer than the toolkit, the driver translates the PTX.
    bool is_known = best == device->capability;
    // Only sm_90a has Hopper's own tensor instructions.
    const char *suffix = is_known && best == 90 ? "a" : "";
    g_snprintf(device->target, sizeof device->target, "arch=compute_%ld%s,code=%s_%ld%s", best,
               suffix, is_known ? "sm" : "compute", best, suffix);
    return best > 0;
}

bool device_require(struct device *device, unsigned capability)
{
    if (device->state != DEVICE_USABLE || device->capability >= (int)capability)
        return device->state == DEVICE_USABLE;
    return rule_out(device, DEVICE_TOO_OLD,
                    "this set needs compute capability %u.%u, and the %s has %d.%d",
                    capability / 10, capability % 10, device->name, device->capability / 10,
                    device->capability % 10);
}

struct device device_probe(int index, const struct toolkit *toolkit,
                           const struct supervision *supervision)
{
    struct device device = {.index = index};
    if (!ask_driver(&device))
        return device;
    if (device.driver_version / 1000 < (int)toolkit->major) {
        rule_out(&device, DEVICE_OLD_DRIVER,
                 "the NVIDIA driver supports CUDA %d.%d, and nvcc is CUDA %s",
                 device.driver_version / 1000, device.driver_version % 1000 / 10, toolkit->version);
        return device;
    }
    const char *words[] = {toolkit->nvcc, "--list-gpu-code", NULL};
    g_autofree char *codes =
        process_capture(supervision, supervision->workspace->folder, words, NULL);
    if (!device_choose_target(&device, codes ? codes : ""))
        rule_out(&device, DEVICE_TOO_OLD, "CUDA %s no longer supports the %s", toolkit->version,
                 device.name);
    return device;
}
