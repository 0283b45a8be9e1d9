// The simulator and its analysis behind the device interface.
#pragma once
#include "device/device.h"

// Until its analyser is told to begin, it only runs kernels and finds their faults.
void sim_device_open(const DeviceFacts *facts, Device *device);
