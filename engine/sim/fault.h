// Faults. A lane that commits one dies, and the launch goes on for a while so that the others can be counted.
#pragma once
#include "sim/access.h"

// A finding about a thread, which is counted within its block, at a statement. Its message so far is only the subject
// for FINDING_SAY: "thread T of block B".
Finding launch_finding(const Launch *launch, MessageId id, const PtxStatement *source, uint64_t block, uint64_t thread);
Finding warp_finding(const Warp *warp, MessageId id, const Insn *insn, uint32_t lane);
void finding_also_at(Finding *finding, const Insn *other);
// Counts a fault and dooms the lane. It yields the finding if this lane is its example, to be given words.
Finding *fault_count(Warp *warp, const Insn *insn, uint32_t lane, MessageId id);

// The message so far becomes the first value of this one. With no finding, the values are not worked out.
#define FINDING_SAY(finding, format, ...)                                                                              \
    do {                                                                                                               \
        Finding *said = (finding);                                                                                     \
        if (said)                                                                                                      \
            text_print(said->message, sizeof said->message, format, said->message, ##__VA_ARGS__);                     \
    } while (0)
#define WARP_FAULT(warp, insn, lane, id, ...) FINDING_SAY(fault_count(warp, insn, lane, id), __VA_ARGS__)
#define BY_ACCESS(kind, read, write, atomic)                                                                           \
    ((kind) == ACCESS_READ ? (read) : (kind) == ACCESS_WRITE ? (write) : (atomic))
void finding_say_access(Finding *finding, Access kind, const char *object); // "thread T of block B reads OBJECT"

const Insn *warp_go_on(Warp *warp, const Insn *insn);  // ends an instruction in which lanes may have faulted
const Insn *warp_fail(Warp *warp, const Error *error); // ends the launch
void launch_fail(Launch *launch, const Finding *finding, uint64_t block, int order);
void faults_hand_in(Executor *executor);
