// The far end of a link: it starts a worker for each channel, and passes their messages on. It ends with all of them
// when its stdin does, or when nothing has passed for `idle_seconds`, so that an allocation is given back even if the
// lab is suspended or cut off.
#pragma once
#include "protocol/protocol.h"

// `defaults` are those of its own command line. Yields the exit code.
int relay_serve(const WorkerOptions *defaults, double idle_seconds);
