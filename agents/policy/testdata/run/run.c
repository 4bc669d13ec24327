// Runs the C export in the working folder on the raw arrays beside it.
#include <stdio.h>

#include "network.h"

int main(void) {
    static float features[SALVO_FEATURES], scalars[SALVO_SCALARS + 1], memory[SALVO_MEMORY + 1], logits[SALVO_UNITS * SALVO_ACTIONS];
    static unsigned char mask[SALVO_UNITS * SALVO_ACTIONS];
    FILE *in[] = {fopen("features", "rb"), fopen("scalars", "rb"), fopen("memory", "rb"), fopen("mask", "rb")}, *out = fopen("c", "wb");
    while (fread(mask, sizeof mask, 1, in[3])) {
        size_t read = fread(features, 4, SALVO_FEATURES, in[0]) + fread(scalars, 4, SALVO_SCALARS, in[1]) + fread(memory, 4, SALVO_MEMORY, in[2]);
        float value = salvo_forward(features, scalars, mask, memory, logits);
        if (!read || !mask[salvo_sample(logits, rand() / (RAND_MAX + 1.0))]) return 1;
        fwrite(logits, sizeof logits, 1, out), fwrite(&value, 4, 1, out), fwrite(memory, 4, SALVO_MEMORY, out);
    }
    return fclose(out);
}
