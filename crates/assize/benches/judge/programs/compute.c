// About a tenth of a second of arithmetic, with no system call.
int main(void) {
    volatile unsigned long state = 1;
    for (long i = 0; i < 60000000; i++) state = state * 6364136223846793005 + 1;
    return 0;
}
