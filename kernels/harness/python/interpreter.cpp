#include "interpreter.h"

namespace gpuci::harness {

Reply Interpreter::ask(const char* step, Use side, const Reply& question) const
{
    const Message asked{question.text.c_str(), question.tensors.data(), question.number, static_cast<int>(question.tensors.size())};
    Message answer;
    m_callback(step, side, &asked, &answer);
    const char* const text = answer.text != nullptr ? answer.text : "";
    switch (answer.failure) {
    case Message::Failure::None: break;
    case Message::Failure::Error: throw std::runtime_error(*text != '\0' ? text : "Python gave no answer");
    case Message::Failure::WrongOutput: throw WrongOutput(text);
    case Message::Failure::DoesNotFit: throw DoesNotFit(text);
    case Message::Failure::Tampering: throw Tampering(text);
    }
    return {text, {answer.tensors, answer.tensors + answer.tensorCount}, answer.number};
}

} // namespace gpuci::harness
