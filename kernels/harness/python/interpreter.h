#pragma once

// How the harness calls back into the interpreter that it lives in. gpuci_host/bridge.py is the other side.

#include "tensor.h"

namespace gpuci::harness {

struct Message {
    enum class Failure { None, Error, WrongOutput, DoesNotFit, Tampering };

    const char* text = nullptr;
    const Tensor* tensors = nullptr;
    std::uint64_t number = 0;
    int tensorCount = 0;
    /// If Python never gets to answer, this stays.
    Failure failure = Failure::Error;
};

struct Reply {
    std::string text;
    std::vector<Tensor> tensors;
    std::uint64_t number = 0;
};

class Interpreter {
public:
    using Callback = void(const char* step, Use side, const Message* question, Message* answer);

    explicit Interpreter(Callback* callback)
        : m_callback(callback)
    {
    }

    /// Calls the method of gpuci_host/session.py that has the step's name, and throws what that raises.
    Reply ask(const char* step, Use side = Use::Subject, const Reply& question = {}) const;

private:
    Callback* m_callback;
};

} // namespace gpuci::harness
