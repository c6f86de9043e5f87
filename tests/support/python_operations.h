#pragma once

#include "tests/support/python_project.h"

namespace gpuci::testing {

inline constexpr auto operations = R"(import numpy as np
from helpers import TWO

def make_inputs(N):
    return {"x": np.random.default_rng(7).normal(size=(N, 8)).astype(np.float32)}

def plain(x): return x + x
def doubled(x): return TWO * x
def strided(x): return np.asfortranarray(2 * x)
def into(x, y): np.multiply(x, 2, out=y)
def last_row_wrong(x): return np.concatenate([2 * x[:-1], x[-1:]])
def too_short(x): return 2 * x[1:]
def nothing(x): 2 * x
def coarse(x): return (2 * x).astype(np.float16)
def spoils_input(x): x[:] = 0; return x + x
def raises(x):
    return x.no_such_thing
def needs_package(x): import no_such_package
def crashes(x): import os; os.abort()
def hangs(x): import time; time.sleep(600)
)";

/// One benchmark, whose variants are these functions of ops.py.
inline QString benchmarkOf(const QString& keys, const QStringList& functions)
{
    QStringList variants;
    for (const QString& name : functions)
        variants << text("{0}: {{call: {0}}}", name);
    return text("benchmarks:\n- {{name: f, source: ops.py, check: {{against: plain}}, {}, variants: {{{}}}}}", keys, variants.join(", "));
}

/// Right and wrong ways to double an array.
struct Operations : PythonProject {
    Operations(const QString& keys, const QStringList& functions)
    {
        write("ops.py", operations);
        write("helpers.py", "TWO = 2\n");
        define(benchmarkOf(keys, functions));
    }
};

} // namespace gpuci::testing
