#include "commands.h"

#include <cstdio>
#include <unistd.h>

int main(int argc, char** argv)
{
    gpuci::harness::Runtime runtime;
    const std::vector<std::string> words(argv + 1, argv + argc);
    const int status = gpuci::harness::runCommand(words, runtime);
    if (status != 0 || words.at(0) == "once")
        return status; // the tool that watches it has yet to finish
    std::fflush(nullptr);
    _exit(0); // skips the driver's slow tear-down
}
