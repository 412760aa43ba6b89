// Touches 100 MiB.
static volatile char memory[100 << 20];

int main(void) {
    for (unsigned i = 0; i < sizeof memory; i += 4096) memory[i] = 1;
}
