// Tests that look into an Error or a Finding read its message in English.
#pragma once

const char *english(const char *message); // it lasts as long as the test program
