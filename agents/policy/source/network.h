// A network that salvo has trained, for C99 or C++. Link with -lm, and call it from one thread.
#ifndef SALVO_NETWORK_H
#define SALVO_NETWORK_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SALVO_ROWS, SALVO_BOARD, SALVO_CELL_UNITS, SALVO_CELL_ACTIONS };
enum { SALVO_DENSE_OP, SALVO_PATCHES_OP, SALVO_POOL_OP, SALVO_FLATTEN_OP, SALVO_MEAN_OP, SALVO_ATTENTION_OP, SALVO_MEMORY_OP };
typedef struct { int op, inputs, cols, relu, bits; double unit; } salvo_step;
typedef struct { int rows, cols; double *at, *weights; } salvo_matrix;

// salvo writes from here
#error "this is the runtime alone: salvo export adds a network"
// to here

enum { SALVO_CELLS = SALVO_HEIGHT * SALVO_WIDTH, SALVO_FEATURES = SALVO_CELLS * SALVO_CHANNELS };
enum { SALVO_STEPS = sizeof salvo_steps / sizeof *salvo_steps };
static salvo_matrix salvo_made[2 + SALVO_STEPS];  // the features, the scalars, and each step's result
static double salvo_shares[SALVO_CELLS];

static double *salvo_room(int count) {
    double *room = (double *)calloc(count + 1, sizeof *room);
    if (!room) abort();
    return room;
}

static int salvo_bit(void) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static long at, digit;
    if (at % 6 == 0) digit = strchr(digits, salvo_packed[at / 6]) - digits;
    return digit >> (5 - at++ % 6) & 1;
}

static void salvo_prepare(void) {
    salvo_matrix features = {SALVO_CELLS, SALVO_CHANNELS, salvo_room(SALVO_FEATURES), 0}, scalars = {1, SALVO_SCALARS, salvo_room(SALVO_SCALARS), 0};
    const int *input = salvo_inputs;
    salvo_made[0] = features, salvo_made[1] = scalars;
    for (int s = 0; s < SALVO_STEPS; s++) {
        salvo_step step = salvo_steps[s];
        salvo_matrix *y = &salvo_made[2 + s];
        int in = 1, keeps_rows = step.op == SALVO_DENSE_OP || step.op == SALVO_PATCHES_OP || step.op == SALVO_ATTENTION_OP;
        y->rows = 1, y->cols = step.cols;
        for (int i = 0; i < step.inputs; i++, input++) {
            in += salvo_made[*input].cols;
            if (keeps_rows && salvo_made[*input].rows > 1) y->rows = salvo_made[*input].rows;
        }
        int count = step.op == SALVO_DENSE_OP ? in * step.cols : 0;
        y->at = salvo_room(y->rows * y->cols), y->weights = salvo_room(count);
        for (int i = 0; i < count; i++) {
            long number = 0;
            while (salvo_bit()) number++;
            for (int bit = 0; bit < step.bits; bit++) number = 2 * number + salvo_bit();
            y->weights[i] = (number >> 1 ^ -(number & 1)) * step.unit;
        }
    }
}

// Weighs the rows: those of units that have a choice, or else those that show anything, or else the first.
static void salvo_weigh(const float *features, const unsigned char *mask) {
    int rows = salvo_made[1 + SALVO_STEPS].rows;
    double total = 0;
    for (int row = 0; row < rows; row++) total += salvo_shares[row] = SALVO_FORM == SALVO_CELL_ACTIONS;
    for (int unit = 0; SALVO_FORM != SALVO_CELL_ACTIONS && unit < SALVO_UNITS; unit++) {
        int legal = 0;
        for (int action = 0; action < SALVO_ACTIONS; action++) legal += !!mask[unit * SALVO_ACTIONS + action];
        salvo_shares[(long)unit * rows / SALVO_UNITS] += legal > 1, total += legal > 1;
    }
    for (int i = 0, none = !total; none && SALVO_FORM == SALVO_ROWS && i < SALVO_FEATURES; i++)
        if (features[i] && !salvo_shares[i / SALVO_CHANNELS]) total += salvo_shares[i / SALVO_CHANNELS] = 1;
    if (!total) total = salvo_shares[0] = 1;
    for (int row = 0; row < rows; row++) salvo_shares[row] /= total;
}

static void salvo_add(double *to, const double *from, int count, double weight) {
    for (int i = 0; weight && i < count; i++) to[i] += weight * from[i];
}

static void salvo_dense(double *y, const double *weights, salvo_step step, const int *inputs, int row) {
    for (int i = 0; i < step.inputs; i++) {
        salvo_matrix x = salvo_made[inputs[i]];
        for (int col = 0; col < x.cols; col++, weights += step.cols) salvo_add(y, weights, step.cols, x.at[row % x.rows * x.cols + col]);
    }
    for (int col = 0; col < step.cols; col++) y[col] = fmax(y[col] + weights[col], step.relu ? 0 : -INFINITY);
}

static void salvo_patch(double *y, salvo_matrix x, int cell) {
    for (int tap = 0; tap < 9; tap++) {
        int row = cell / SALVO_WIDTH + tap / 3 - 1, col = cell % SALVO_WIDTH + tap % 3 - 1;
        int inside = SALVO_WRAPS != 0 || (row >= 0 && row < SALVO_HEIGHT && col >= 0 && col < SALVO_WIDTH);
        int from = (row + SALVO_HEIGHT) % SALVO_HEIGHT * SALVO_WIDTH + (col + SALVO_WIDTH) % SALVO_WIDTH;
        salvo_add(y + tap * x.cols, x.at + from * x.cols, x.cols, inside);
    }
}

static void salvo_attend(double *y, salvo_matrix x, int row) {
    static double scores[SALVO_CELLS];
    int cols = x.cols / 3;
    double largest = -INFINITY, total = 0;
    for (int other = 0; other < x.rows; other++) {
        scores[other] = log(salvo_shares[other]);
        for (int col = 0; col < cols; col++) scores[other] += x.at[row * x.cols + col] * x.at[other * x.cols + cols + col] / sqrt(cols);
        largest = fmax(largest, scores[other]);
    }
    for (int other = 0; other < x.rows; other++) total += scores[other] = exp(scores[other] - largest);
    for (int other = 0; other < x.rows; other++) salvo_add(y, x.at + other * x.cols + 2 * cols, cols, scores[other] / total);
}

static void salvo_remember(double *y, const double *gates, int cols, float *memory) {
    for (int col = 0; col < cols; col++) {
        double open = (gates[col] / (1 + fabs(gates[col])) + 1) / 2, fresh = gates[cols + col] / (1 + fabs(gates[cols + col]));
        memory[col] = (float)(y[col] = memory[col] + open * open * (fresh - memory[col]));
    }
}

// Writes SALVO_UNITS x SALVO_ACTIONS logits, in the order of the mask, and returns the value. It reads and then
// overwrites SALVO_MEMORY floats of memory, which are zeros as a game starts.
static inline float salvo_forward(const float *features, const float *scalars, const unsigned char *mask, float *memory, float *logits) {
    const int *inputs = salvo_inputs;
    if (!salvo_made[0].at) salvo_prepare();
    for (int i = 0; i < SALVO_FEATURES; i++) salvo_made[0].at[i] = features[i];
    for (int i = 0; i < SALVO_SCALARS; i++) salvo_made[1].at[i] = scalars[i];
    salvo_weigh(features, mask);
    for (int s = 0; s < SALVO_STEPS; inputs += salvo_steps[s++].inputs) {
        salvo_step step = salvo_steps[s];
        salvo_matrix x = salvo_made[*inputs], y = salvo_made[2 + s];
        memset(y.at, 0, sizeof *y.at * y.rows * y.cols);
        for (int row = 0; row < y.rows; row++) {
            if (step.op == SALVO_DENSE_OP) salvo_dense(y.at + row * y.cols, y.weights, step, inputs, row);
            if (step.op == SALVO_PATCHES_OP) salvo_patch(y.at + row * y.cols, x, row);
            if (step.op == SALVO_ATTENTION_OP) salvo_attend(y.at + row * y.cols, x, row);
        }
        for (int row = 0; (step.op == SALVO_POOL_OP || step.op == SALVO_MEAN_OP) && row < x.rows; row++)
            salvo_add(y.at, x.at + row * x.cols, y.cols, step.op == SALVO_MEAN_OP ? salvo_shares[row] : 1.0 / x.rows);
        if (step.op == SALVO_FLATTEN_OP) salvo_add(y.at, x.at, y.cols, 1);
        if (step.op == SALVO_MEMORY_OP) salvo_remember(y.at, x.at, y.cols, memory), memory += y.cols;
    }
    salvo_matrix head = salvo_made[1 + SALVO_STEPS];
    int last = head.cols - 1, kinds = last / SALVO_UNITS;
    double value = 0;
    for (int i = 0; i < SALVO_UNITS * SALVO_ACTIONS; i++) {
        int unit = i / SALVO_ACTIONS, action = i % SALVO_ACTIONS;
        int at = SALVO_FORM == SALVO_CELL_ACTIONS ? action / kinds * head.cols + unit * kinds + action % kinds : i + i / last;
        logits[i] = mask[i] ? (float)(head.at[at] / SALVO_TEMPERATURE) : -1e9f;
    }
    for (int row = 0; row < head.rows; row++) value += salvo_shares[row] * head.at[row * head.cols + last];
    return (float)value;
}

// Draws an action from one unit's logits, given a random number from 0 up to 1.
static inline int salvo_sample(const float *logits, double random) {
    int action = 0;
    double total = 0;
    for (int i = 0; i < SALVO_ACTIONS; i++) action = logits[i] > logits[action] ? i : action;
    for (int i = 0; i < SALVO_ACTIONS; i++) total += exp(logits[i] - logits[action]);
    for (int i = 0; i < SALVO_ACTIONS; i++)
        if ((random -= exp(logits[i] - logits[action]) / total) < 0) return i;
    return action;
}

#endif
