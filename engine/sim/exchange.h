// Shuffles, votes, matches and __syncwarp. Each lane posts a value and the mask of the lanes it waits for. Once those
// have all posted, at this instruction or at another, the instruction's `inner` hands out the results.
#pragma once
#include "sim/machine.h"

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } ShuffleMode;
typedef enum { VOTE_ALL, VOTE_ANY, VOTE_UNIFORM, VOTE_BALLOT } VoteMode;
SimHandler op_exchange, finish_shuffle, finish_vote, finish_match_any, finish_match_all, finish_sync;
void exchange_resolve(Warp *warp);
uint32_t exchange_missing(const Warp *warp, uint32_t lane); // the lanes that it still waits for

enum { REDUCE_ADD, REDUCE_MIN, REDUCE_MAX, REDUCE_AND, REDUCE_OR, REDUCE_XOR };
SimHandler finish_reduction, finish_election;
SimHandler finish_meeting; // as finish_sync, but it promises nothing about memory
