// Gives the bench one record of operands.bin on each cycle, and writes its results to results.bin.
#include <cstdio>
#include <cstdlib>

#include "Vbench.h"

int main(int, char** arguments) {
    const size_t operand_bytes = atoi(arguments[1]), result_bytes = atoi(arguments[2]);
    FILE* operands = fopen("operands.bin", "rb");
    FILE* results = fopen("results.bin", "wb");
    if (!operands || !results) return 1;
    Vbench bench;
    while (fread(&bench.operands, operand_bytes, 1, operands) == 1) {
        bench.aclk = 0;
        bench.eval();
        bench.aclk = 1;
        bench.eval();
        fwrite(&bench.results, result_bytes, 1, results);
    }
    return fclose(results);
}
