// fails as technique
#include <stdio.h>
#include <stdlib.h>

// TODO: say where each of these two functions may run.
int head_count(int teams, int team_size) {
    return teams * team_size;
}

void answer(int team, int place, int teams, int team_size) {
    if (place == 0)
        printf("here: captain of team %d\n", team);
    else
        printf("here: player %d of team %d\n", place, team);
    if (team == teams - 1 && place == team_size - 1)
        printf("heads: %d\n", head_count(teams, team_size));
}

__global__ void nothing() {}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s GRID BLOCK\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]);

    printf("start of the roll call\n");
    nothing<<<grid, block>>>(); cudaDeviceSynchronize();
    for (int team = 0; team < grid; team++)
        for (int place = 0; place < block; place++)
            answer(team, place, grid, block);
    printf("end of the roll call, %d in all\n", head_count(grid, block));
    return 0;
}
