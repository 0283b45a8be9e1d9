// Going from the GPU to the simulator and back. The new worker is tried in the second runner, so that a lab with no GPU
// to go to loses nothing.
#include "lab/lab.h"

void lab_begin_switch(Lab *lab) {
    bool to_gpu = lab->settings.target == ON_SIM;
    if (!to_gpu)
        lab_stop(lab);
    lab_drop_full_run(lab);
    runner_close(&lab->simulator);
    lab->simulator = lab_new_runner(lab, to_gpu ? BACKEND_GPU : BACKEND_SIM, false);
    lab->simulator.is_trial = true;
    runner_start(&lab->simulator);
}

Switching lab_finish_switch(Lab *lab, Error *error) {
    bool failed = lab->simulator.failed;
    if (!failed && !lab->simulator.hello)
        return SWITCH_PENDING;
    if (failed) {
        *error = lab->simulator.failure;
        runner_close(&lab->simulator);
    } else {
        lab_stop(lab);
        runner_close(&lab->runner);
        lab->runner = lab->simulator;
        lab->runner.is_trial = false;
        lab->options.worker.backend = lab->runner.options.backend;
        lab_take_device(lab);
    }
    lab->simulator = lab_new_runner(lab, BACKEND_SIM, true);
    return failed ? SWITCH_FAILED : SWITCH_DONE;
}
