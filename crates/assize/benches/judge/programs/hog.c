// Touches up to 1 GiB as quickly as it can.
static volatile char memory[1 << 30];

int main(void) {
    for (unsigned long i = 0; i < sizeof memory; i += 4096) memory[i] = 1;
    return 0;
}
