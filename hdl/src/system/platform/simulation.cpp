// Runs the system in Verilator, with its UART on a new pseudo-terminal whose path it prints.
// With --until-input-ends it stops when its standard input is closed.
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <string>

#include "Vsystem.h"

namespace {

constexpr unsigned BIT_CYCLES = 16;
constexpr unsigned CYCLES_BETWEEN_POLLS = 2048;
// The firmware has emptied the UART's FIFO by then, so the simulation can sleep.
constexpr unsigned QUIET_CYCLES = 20000;

[[noreturn]] void fail(const char *what) {
    std::perror(what);
    std::exit(1);
}

int open_terminal() {
    const int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (master < 0 || grantpt(master) || unlockpt(master)) fail("cannot open a pseudo-terminal");
    // The other end stays open too, so that hosts may come and go.
    const int slave = open(ptsname(master), O_RDWR | O_NOCTTY);
    termios settings;
    if (slave < 0 || tcgetattr(slave, &settings)) fail(ptsname(master));
    cfmakeraw(&settings);
    if (tcsetattr(slave, TCSANOW, &settings)) fail(ptsname(master));
    std::printf("%s\n", ptsname(master));
    std::fflush(stdout);
    return master;
}

// The host's end of the serial line.
struct Line {
    std::deque<unsigned char> to_system;
    std::string to_host;
    unsigned sent_cycles = 0, received_cycles = 0, received_bits = 0;

    bool is_idle() const { return to_system.empty() && to_host.empty() && !received_cycles; }

    bool drive() {
        if (to_system.empty()) return true;
        const bool level = (0x200 | to_system.front() << 1) >> sent_cycles / BIT_CYCLES & 1;
        if (++sent_cycles == 10 * BIT_CYCLES) {
            sent_cycles = 0;
            to_system.pop_front();
        }
        return level;
    }

    void sample(bool level) {
        if (!received_cycles && level) return;
        if (++received_cycles % BIT_CYCLES != BIT_CYCLES / 2) return;
        received_bits = received_bits >> 1 | level << 9;
        if (received_cycles / BIT_CYCLES == 9) {
            to_host += static_cast<char>(received_bits >> 1);
            received_cycles = 0;
        }
    }

    void exchange(int terminal) {
        unsigned char bytes[4096];
        const ssize_t count = read(terminal, bytes, sizeof bytes);
        if (count > 0) to_system.insert(to_system.end(), bytes, bytes + count);
        const ssize_t written = to_host.empty() ? 0 : write(terminal, to_host.data(), to_host.size());
        if (written > 0) to_host.erase(0, written);
    }
};

void tick(Vsystem &system) {
    system.aclk = 0;
    system.eval();
    system.aclk = 1;
    system.eval();
}

}  // namespace

int main(int count, char **arguments) {
    const bool watches_input = count > 1 && !std::strcmp(arguments[1], "--until-input-ends");
    Vsystem system;
    system.bit_cycles = BIT_CYCLES;
    system.uart_rx = 1;
    system.aresetn = 0;
    for (int cycle = 0; cycle < 16; cycle++) tick(system);
    system.aresetn = 1;
    // A host must not talk before the firmware listens.
    while (!system.listening && !system.trap) tick(system);

    const int terminal = open_terminal();
    Line line;
    unsigned quiet = 0;
    while (!system.trap) {
        for (unsigned cycle = 0; cycle < CYCLES_BETWEEN_POLLS; cycle++) {
            system.uart_rx = line.drive();
            tick(system);
            line.sample(system.uart_tx);
            quiet = system.listening && line.is_idle() ? quiet + 1 : 0;
        }
        pollfd watched[] = {{terminal, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        poll(watched, watches_input ? 2 : 1, quiet > QUIET_CYCLES ? -1 : 0);
        if (watched[1].revents) return 0;
        line.exchange(terminal);
    }
    std::fprintf(stderr, "the processor has trapped\n");
    return 1;
}
