// Noughts and crosses behind salvo's protocol for games, which docs/your-game.md describes.
//
//   cc -O2 -o tictactoe tictactoe.c
//   salvo train exec:./tictactoe --steps 1M
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEATS = 2, CELLS = 9, MOST_GAMES = 1 << 20 };
enum { RESET, STEP };
enum { WAITING, TO_MOVE, OUT };

typedef struct { uint32_t game, command, seed; int32_t actions[SEATS]; } Request;
typedef struct { uint16_t marks[SEATS]; uint8_t mover, over, won; } Game;

static Game games[MOST_GAMES];
static Request requests[MOST_GAMES];

static void play(Game *game, int cell) {
    static const uint16_t lines[] = {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124};
    uint16_t marks = game->marks[game->mover] |= 1 << cell;
    for (int i = 0; i < 8; i++) game->won |= (marks & lines[i]) == lines[i];
    game->over = game->won || (game->marks[0] | game->marks[1]) == 0777;
    game->mover ^= 1;
}

static void write_statuses(const Game *game) {
    for (int seat = 0; seat < SEATS; seat++) putchar(game->over ? OUT : seat == game->mover ? TO_MOVE : WAITING);
}

static void write_rewards(const Game *game) {
    float rewards[SEATS] = {0};
    if (game->won) rewards[game->mover] = -1, rewards[!game->mover] = 1;
    fwrite(rewards, sizeof rewards, 1, stdout);
}

static void write_observation(const Game *game) {
    float seen[SEATS * CELLS];  // the mover's marks, and then the other's
    for (int i = 0; i < SEATS * CELLS; i++) seen[i] = game->marks[game->mover ^ i / CELLS] >> i % CELLS & 1;
    if (!game->over) fwrite(seen, sizeof seen, 1, stdout);
}

static void write_mask(const Game *game) {
    uint8_t legal[CELLS];
    for (int cell = 0; cell < CELLS; cell++) legal[cell] = !((game->marks[0] | game->marks[1]) >> cell & 1);
    if (!game->over) fwrite(legal, sizeof legal, 1, stdout);
}

int main(void) {
    void (*arrays[])(const Game *) = {write_statuses, write_rewards, write_observation, write_mask};
    puts("{\"protocol\": 1, \"name\": \"tictactoe\", \"seats\": 2, \"actions\": 9, \"shape\": [18], \"max_turns\": 9, \"hidden\": false}");
    for (uint32_t count; fflush(stdout), fread(&count, sizeof count, 1, stdin);) {
        if (count > MOST_GAMES || fread(requests, sizeof *requests, count, stdin) != count) return EXIT_FAILURE;
        for (Request *asked = requests; asked < requests + count; asked++) {
            Game *game = &games[asked->game];
            if (asked->command == RESET) *game = (Game){0};
            else play(game, asked->actions[game->mover]);
        }
        fwrite(&count, sizeof count, 1, stdout);
        for (int array = 0; array < 4; array++)
            for (uint32_t i = 0; i < count; i++) arrays[array](&games[requests[i].game]);
    }
}
