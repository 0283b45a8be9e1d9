// The user's command that leads to a worker elsewhere. It gets a terminal of its own, so that whatever it asks or
// remarks reaches the user through the lab, and never across its screen.
#pragma once
#include "base/json_lines.h"

#include <sys/types.h>

typedef struct {
    pid_t process; // 0 while there is none
    int input;     // its stdin, which never blocks
    Text unsent;
    Inbox output;
    int terminal; // its stderr and its /dev/tty
    Text said;    // the end of what it has written there, or on stdout before the worker spoke
} RemoteCommand;

bool remote_command_start(RemoteCommand *command, const char *line, Error *error);
Label remote_command_end(RemoteCommand *command, bool gently); // yields how it ended; `said` is kept

void remote_command_send(RemoteCommand *command, json_t *message); // releases it; NULL only sends on what is left
bool remote_command_listen(RemoteCommand *command);                // true if there is news on its terminal

// Adds a line of its stdout to `said`, before any line that is open on its terminal, so that a question stays one.
void remote_command_note(RemoteCommand *command, const char *bytes, size_t length);

// It has left a line open that reads as a question.
bool remote_command_asks(const RemoteCommand *command, bool *secret);
void remote_command_answer(RemoteCommand *command, const char *answer);

const char *remote_command_last_lines(const RemoteCommand *command, int count);

// The same, as one line.
typedef struct {
    char text[480];
} RemoteWords;

RemoteWords remote_command_words(const RemoteCommand *command, int count);
