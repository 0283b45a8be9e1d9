#include "sim/exchange.h"
#include "sim/observer.h"

ALWAYS_INLINE uint32_t post(Warp *warp, const Insn *insn, uint32_t mask) {
    const uint32_t *members = row32(warp, insn->op[MEMBERS_OPERAND]), *narrow = row32(warp, insn->op[1]);
    const uint64_t *wide = row64(warp, insn->op[1]);
    uint32_t wanted = 0;
    if (mask == ALL_LANES && insn->width == 4) {
        EACH_LANE(lane) {
            warp->posted[lane] = narrow[lane];
            warp->members[lane] = members[lane];
        }
        return ALL_LANES;
    }
    EACH_LANE_IN(lane, mask) {
        warp->posted[lane] = insn->width == 8 ? wide[lane] : insn->width == 4 ? narrow[lane] : *narrow >> lane & 1;
        warp->members[lane] = members[lane];
        wanted |= members[lane];
    }
    return wanted & warp->live;
}

VECTORISED const Insn *op_exchange(Warp *warp, const Insn *insn, uint32_t mask) {
    bool complete = !(post(warp, insn, mask) & ~mask);
    warp->exchanging |= mask;
    warp->block->corrupted = warp->block->deaths;
    if (complete) {
        OBSERVE(warp->executor, exchange, warp, insn, mask);
        insn->inner(warp, insn, mask);
        warp->exchanging &= ~mask;
        return warp->traced ? warp_divert(warp, insn, mask, (Path){.at = insn + 1}) : insn + 1;
    }
    warp_divert(warp, insn, mask, (Path){.at = insn, .state = PATH_AT_EXCHANGE});
    exchange_resolve(warp);
    return SIM_SWITCH;
}

// A lane that waits with another mask is at another meeting, and has yet to come to this one.
uint32_t exchange_missing(const Warp *warp, uint32_t lane) {
    uint32_t missing = warp->members[lane] & warp->live;
    EACH_LANE_IN(other, missing & warp->exchanging)
        if (!((warp->members[other] ^ warp->members[lane]) & warp->live))
            missing &= ~(1U << other);
    return missing;
}

void exchange_resolve(Warp *warp) {
    uint32_t ready = 0;
    EACH_LANE_IN(lane, warp->exchanging)
        ready |= (uint32_t)!exchange_missing(warp, lane) << lane;
    for (int i = warp->path_count - 1; i >= 0; i--) {
        Path *path = &warp->paths[i], going = {.at = path->at + 1, .lanes = path->lanes & ready, .depth = path->depth};
        if (path->state != PATH_AT_EXCHANGE || !going.lanes)
            continue;
        OBSERVE(warp->executor, exchange, warp, path->at, going.lanes);
        path->at->inner(warp, path->at, going.lanes);
        path->lanes &= ~ready;
        if (path->lanes)
            warp_park(warp, going);
        else
            *path = going;
    }
    warp->exchanging &= ~ready;
}

const Insn *finish_sync(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)warp, (void)mask;
    return insn + 1;
}

const Insn *finish_meeting(Warp *warp, const Insn *insn, uint32_t mask) {
    return finish_sync(warp, insn, mask);
}

// op[2] is the lane or the distance, op[3] the clamp and the segment mask, and op[4] takes "the source was in range".
// What a lane that takes no part would have supplied is undefined; here it is 0.
VECTORISED const Insn *finish_shuffle(Warp *warp, const Insn *insn, uint32_t mask) {
    uint8_t sources[WARP_SIZE];
    uint32_t in_range = 0, absent = 0, *result = row32(warp, insn->op[0]);
    const uint32_t *which = row32(warp, insn->op[2]), *bounds = row32(warp, insn->op[3]), present = warp->exchanging;
    const int mode = insn->mode;
    EACH_LANE(self) {
        int b = (int)(which[self] & 31), segment = (int)(bounds[self] >> 8 & 31);
        int lowest = self & segment, limit = lowest | ((int)(bounds[self] & 31) & ~segment);
        int source = (-(mode == SHUFFLE_UP) & (self - b)) | (-(mode == SHUFFLE_DOWN) & (self + b)) |
                     (-(mode == SHUFFLE_INDEX) & (lowest | (b & ~segment))) |
                     (-(mode == SHUFFLE_BUTTERFLY) & (self ^ b));
        bool valid = (mode == SHUFFLE_UP ? -1 : 1) * (source - limit) <= 0;
        source = valid ? source : self;
        in_range |= (uint32_t)valid << self;
        sources[self] = (uint8_t)source;
        absent |= (~(present & warp->members[self]) >> source & 1) << self;
    }
    absent &= mask;
    EACH_LANE_IN(lane, mask)
        result[lane] = !absent || present >> sources[lane] & 1 ? (uint32_t)warp->posted[sources[lane]] : 0;
    set_predicate(warp, insn->op[4], in_range, mask);
    for (int i = 0; absent && i < warp->executor->watcher_count; i++)
        warp->traced |= warp->executor->watchers[i].observer->step != NULL;
    if (warp->traced)
        OBSERVE(warp->executor, shuffled, warp, insn, mask, sources, absent);
    return insn + 1;
}

static uint32_t lanes_that_posted(const Warp *warp, uint64_t value) {
    uint32_t lanes = 0;
    EACH_LANE(lane)
        lanes |= (uint32_t)(warp->posted[lane] == value) << lane;
    return lanes;
}

const Insn *finish_vote(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t ayes = lanes_that_posted(warp, 1), answers = 0;
    EACH_LANE_IN(lane, mask) {
        uint32_t voters = warp->members[lane] & warp->exchanging, ballot = ayes & voters;
        bool all = ballot == voters, any = ballot != 0;
        answers |= (uint32_t)(insn->mode == VOTE_ALL ? all : insn->mode == VOTE_ANY ? any : all || !any) << lane;
        if (insn->mode == VOTE_BALLOT)
            row32(warp, insn->op[0])[lane] = ballot;
    }
    if (insn->mode != VOTE_BALLOT)
        set_predicate(warp, insn->op[0], answers, mask);
    return insn + 1;
}

const Insn *finish_match_any(Warp *warp, const Insn *insn, uint32_t mask) {
    EACH_LANE_IN(lane, mask)
        row32(warp, insn->op[0])[lane] =
            lanes_that_posted(warp, warp->posted[lane]) & warp->members[lane] & warp->exchanging;
    return insn + 1;
}

const Insn *finish_match_all(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t agreed = 0;
    EACH_LANE_IN(lane, mask) {
        uint32_t voters = warp->members[lane] & warp->exchanging;
        bool same = !(voters & ~lanes_that_posted(warp, warp->posted[lane]));
        row32(warp, insn->op[0])[lane] = same ? voters : 0;
        agreed |= (uint32_t)same << lane;
    }
    set_predicate(warp, insn->op[4], agreed, mask);
    return insn + 1;
}

static uint32_t reduced(const Insn *insn, uint32_t a, uint32_t b) {
    bool less = insn->type == PTX_s32 ? (int32_t)a < (int32_t)b : a < b;
    switch (insn->mode) {
    case REDUCE_ADD: return a + b;
    case REDUCE_MIN: return less ? a : b;
    case REDUCE_MAX: return less ? b : a;
    case REDUCE_AND: return a & b;
    case REDUCE_OR: return a | b;
    default: return a ^ b;
    }
}

const Insn *finish_reduction(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t group = 0, total = 0;
    EACH_LANE_IN(lane, mask) {
        uint32_t members = (warp->members[lane] & warp->exchanging) | 1U << lane;
        if (members != group) {
            total = (uint32_t)warp->posted[__builtin_ctz(members)];
            EACH_LANE_IN(other, members & (members - 1))
                total = reduced(insn, total, (uint32_t)warp->posted[other]);
        }
        group = members;
        row32(warp, insn->op[0])[lane] = total;
    }
    return insn + 1;
}

const Insn *finish_election(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t leaders = 0;
    EACH_LANE_IN(lane, mask) {
        uint32_t leader = (uint32_t)__builtin_ctz((warp->members[lane] & warp->exchanging) | 1U << lane);
        row32(warp, insn->op[0])[lane] = leader;
        leaders |= 1U << leader;
    }
    set_predicate(warp, insn->op[4], leaders, mask);
    return insn + 1;
}
