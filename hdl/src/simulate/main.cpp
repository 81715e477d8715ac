// Drives the bench's clock, which is quicker to build and to run than delays in Verilog.
#include <memory>

#include "Vbench.h"

int main(int argc, char** argv) {
    const auto context = std::make_unique<VerilatedContext>();
    context->commandArgs(argc, argv);
    const auto bench = std::make_unique<Vbench>(context.get());
    for (bench->aclk = 0; !context->gotFinish(); bench->aclk ^= 1) bench->eval();
    bench->final();
}
