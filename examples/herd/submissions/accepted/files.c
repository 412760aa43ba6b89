#include <stdio.h>

int main(void) {
    FILE *in = fopen("herd.in", "r"), *out = fopen("herd.out", "w");
    int cows, weight, heaviest = 0, number = 0;
    fscanf(in, "%d", &cows);
    for (int cow = 1; cow <= cows && fscanf(in, "%d", &weight) == 1; cow++) {
        if (weight > heaviest) heaviest = weight, number = cow;
    }
    fprintf(out, "%d\n", number);
}
