// Where the device is, and the calls that take two devices. There is only one, which is no peer of itself.
#include "cudart/runtime.h"

#include <stdio.h>

enum { PCI_BUS = 33, PCI_DEVICE = 34, PCI_DOMAIN = 50 };

Status cudaDeviceGetPCIBusId(char *text, int size, int device) {
    ENTER_DEVICE(device);
    if (!text || size < 1)
        return refuse_plainly(INVALID_VALUE);
    snprintf(text, (size_t)size, "%04x:%02x:%02x.0", (unsigned)cudalab_attribute(PCI_DOMAIN),
             (unsigned)cudalab_attribute(PCI_BUS), (unsigned)cudalab_attribute(PCI_DEVICE));
    return SUCCESS;
}

// The text is [domain:]bus:device[.function], in hexadecimal.
Status cudaDeviceGetByPCIBusId(int *device, const char *text) {
    long parts[3] = {0};
    int count = 0;
    for (char *end = NULL; text && count < 3; text = *end == ':' ? end + 1 : NULL, count++) {
        parts[0] = parts[1];
        parts[1] = parts[2];
        parts[2] = strtol(text, &end, 16);
    }
    if (count < 2)
        return refuse_plainly(INVALID_VALUE);
    ENTER_DEVICE(parts[0] != cudalab_attribute(PCI_DOMAIN) || parts[1] != cudalab_attribute(PCI_BUS) ||
                 parts[2] != cudalab_attribute(PCI_DEVICE));
    return GIVE(device, 0);
}

Status cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    ENTER_DEVICE(device || peer);
    return GIVE(can, 0);
}

Status cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    ENTER_DEVICE(peer);
    return refuse_plainly(flags ? INVALID_VALUE : PEER_UNSUPPORTED);
}

Status cudaDeviceDisablePeerAccess(int peer) {
    ENTER_DEVICE(peer);
    return refuse_plainly(PEER_NOT_ENABLED);
}

Status cudaDeviceGetP2PAttribute(const int *value, int attribute, int from, int to) {
    (void)attribute, (void)from, (void)to;
    return value ? refuse(INVALID_DEVICE, M_("it needs two different devices, and there is only one"))
                 : refuse_plainly(INVALID_VALUE);
}

Status cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
    ENTER_DEVICE(to_device || from_device);
    return cudaMemcpy(to, from, size, DEVICE_TO_DEVICE);
}

Status cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size, void *stream) {
    ENTER_DEVICE(to_device || from_device);
    return cudaMemcpyAsync(to, from, size, DEVICE_TO_DEVICE, stream);
}
