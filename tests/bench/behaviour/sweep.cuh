#pragma once

// About 100 microseconds at 1980 MHz.
template <int Cycles, int Extra> __global__ void wait()
{
    const long long start = clock64();
    while (clock64() - start < Cycles + Extra) { }
}
