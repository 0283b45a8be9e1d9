// A GPU's sizes are too large to simulate while a learner waits. This finds the like case that is not.
#pragma once
#include "subject/settings.h"

// The user's block, and their values and grid shrunk to the simulator's size in a way that keeps what is awkward about
// them: a remainder, or a grid that is too small or too large.
Settings settings_for_simulator(const Settings *settings, const Variant *variant);
