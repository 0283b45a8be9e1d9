// cudalab worker.
#include "worker/worker.h"
#include "remote/relay.h"
#include "tui/cli/commands.h"

int command_worker(const Options *options) {
    double idle_seconds = 0;
    int code = worker_serve(&options->lab.worker, &idle_seconds);
    return code == WORKER_RELAYS ? relay_serve(&options->lab.worker, idle_seconds) : code;
}
